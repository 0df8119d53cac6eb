# libspkernels_mpi, spk-mpi and their tests. See docs/mpi.md.

.PHONY: check-mpi spk-mpi test-mpi

# These alone need MPI's headers.
MPI_FOLDERS := lib/mpi cli/mpi tests/mpi examples/mpi bench/mpi
MPI_SOURCES := $(call find,$(MPI_FOLDERS),%.c %.f90)

MPI_FORTRAN_OBJ := $(FORTRAN_OBJ:.o=_mpi.o)
MPI_OBJS := $(call objects,$(call find,lib/mpi,%.c)) $(MPI_FORTRAN_OBJ)
MPI_STATIC_LIB := $(LIB_DIR)/libspkernels_mpi.a
MPI_SHARED_LIB := $(LIB_DIR)/libspkernels_mpi.so.$(VERSION)
MPI_SONAME := $(subst libspkernels,libspkernels_mpi,$(SONAME))
link_mpi_names = ln -sf $(notdir $(MPI_SHARED_LIB)) $1/$(MPI_SONAME) && \
                 ln -sf $(MPI_SONAME) $1/libspkernels_mpi.so

MPI_CLI_OBJS := $(call objects,$(call find,cli/mpi,%.c))
SPK_MPI_OBJS := $(MPI_CLI_OBJS) $(filter-out $(OBJ)/cli/main.o,$(SPK_OBJS))
SPK_MPI := $(if $(wildcard cli/mpi/main.c),$(BUILD)/bin/spk-mpi)
MPI_TEST_RUNNER := $(BUILD)/bin/test-mpi
MPI_TEST_OBJS := $(call objects,tests/harness.c $(call find,tests/mpi,%.c))

ifeq ($(call found,mpi),)

UNLINTED_SOURCES += $(MPI_SOURCES)

check-mpi spk-mpi test-mpi:
	$(error This build has no MPI: run ./configure --with-mpi)

else

MPI_INSTALLED := $(MPI_SHARED_LIB) $(MPI_STATIC_LIB)
MPI_LINK_VALUES := $(LINK_VALUES) $(VALUES)/MPI_LIBS
PEER_CFLAGS += $(if $(filter $(MPI_SOURCES),$<),$(MPI_CFLAGS))

$(call objects,$(filter %.c,$(MPI_SOURCES))): $(OBJ)/%.o: %.c $(VALUES)/COMPILE $(VALUES)/MPI_CFLAGS
	$(call step,CC) $(COMPILE) $(MPI_CFLAGS) -MMD -MP -c $< -o $@

# Also writes $(MOD_DIR)/spkernels_mpi.mod.
$(MPI_FORTRAN_OBJ): include/spkernels_mpi.f90 $(FORTRAN_OBJ)
	$(call step,FC) $(COMPILE_FORTRAN) -c $< -o $@

MPI_FORTRAN_STAMPS := $(patsubst %,$(BUILD)/lint/%.analysed,$(filter %.f90,$(MPI_SOURCES)))
$(MPI_FORTRAN_STAMPS): private FC = $(MPIFC)
$(MPI_FORTRAN_STAMPS): $(MPI_FORTRAN_OBJ)

all: $(SPK_MPI)
lib: $(MPI_STATIC_LIB) $(MPI_SHARED_LIB)
$(OBJ)/exports.map: $(MPI_OBJS) $(MPI_CLI_OBJS)
CORE_CLIENTS += $(MPI_OBJS) $(MPI_CLI_OBJS)

$(MPI_STATIC_LIB): $(MPI_OBJS) $(VALUES)/MPI_OBJS
	$(call step,AR) rm -f $@ && $(AR) qcsD $@ $(inputs)

$(OBJ)/exports_mpi.map: mk/exports.awk $(MPI_OBJS) $(SPK_MPI_OBJS) $(VALUES)/MPI_OBJS
	$(call step,GEN) $(call list_exports,$(SPK_MPI_OBJS),$(MPI_OBJS))

$(MPI_SHARED_LIB): $(OBJ)/exports_mpi.map $(MPI_OBJS) $(SHARED_LIB) $(MPI_LINK_VALUES)
	$(call step,LINK) $(LINK_SHARED) -Wl,-soname,$(MPI_SONAME),--version-script=$< $(inputs) \
	    $(MPI_LIBS) $(LIBS) $(call rpath,$(@D),$(@D)) -o $@ && $(call link_mpi_names,$(@D))

spk-mpi: $(SPK_MPI) ## build the spk-mpi program, as BUILD/bin/spk-mpi

$(BUILD)/bin/spk-mpi: $(SPK_MPI_OBJS) $(MPI_SHARED_LIB) $(SHARED_LIB)
	$(call step,LINK) $(LINK) $(inputs) $(MPI_LIBS) $(LIBS) $(call rpath,$(@D),$(LIB_DIR)) -o $@

# Whatever the other tests share is here for these too.
TEST_AID_OBJS := $(call objects,$(foreach source, \
    $(filter-out tests/cuda/% tests/fuzz/% tests/mpi/%,$(wildcard tests/*/*.c)), \
    $(if $(filter test_%,$(notdir $(source))),,$(source))))

$(OBJ)/tests/aids.a: $(TEST_AID_OBJS) $(TUNER_OBJS) $(VALUES)/TEST_AID_OBJS
	$(call step,AR) rm -f $@ && $(AR) qcsD $@ $(inputs)

test-mpi: $(MPI_TEST_RUNNER)

$(MPI_TEST_RUNNER): $(MPI_TEST_OBJS) $(OBJ)/tests/aids.a $(MPI_STATIC_LIB) $(STATIC_LIB) \
                    $(VALUES)/MPI_TEST_OBJS $(MPI_LINK_VALUES)
	$(call step,LINK) $(LINK) -Wl,--wrap=posix_memalign,--wrap=omp_get_num_procs \
	    -Wl,--start-group $(inputs) -Wl,--end-group $(CUNIT_LIBS) $(MPI_LIBS) $(LIBS) -ldl -o $@

# These are built as a user would. They run on three ranks.
MPI_PROGRAMS := $(patsubst %,$(BUILD)/bin/%.out,$(call find,examples/mpi,%.c) \
                  $(if $(FORTRAN_OBJ),$(filter %.f90,$(MPI_SOURCES))))
$(MPI_PROGRAMS): $(MPI_SHARED_LIB)
$(MPI_PROGRAMS): private CC = $(MPICC)
$(MPI_PROGRAMS): private FC = $(MPIFC)
$(MPI_PROGRAMS): private USER_LIBS = -lspkernels_mpi

# Open MPI must be told to run as root, with more ranks than cores, and in shared memory alone.
# MPICH needs no telling, and ignores these.
LOCAL_MPI := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
RANKS := 1 2 3 7
MPI_SECONDS := 120
TEST_MPIRUN = timeout -k 5 $(MPI_SECONDS) $(MPIRUN) --bind-to none
MPI_SCRIPT_ENV = $(LOCAL_MPI) OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0 \
    SPK_MPI=$(call quote,$(abspath $(SPK_MPI))) MPIRUN=$(call quote,$(TEST_MPIRUN)) \
    MPICC=$(call quote,$(MPICC)) MPIFC=$(call quote,$(MPIFC)) MPI_CFLAGS=$(call quote,$(MPI_CFLAGS))

MPI_TESTS = $(if $(call found,cunit),$(MPI_TEST_RUNNER),cunit-is-missing) \
            $(if $(TESTS),,$(SPK) $(SPK_MPI) $(MPI_PROGRAMS))
run_mpi_programs = for test in $(MPI_PROGRAMS); do \
        echo "== $$test" && $(TEST_MPIRUN) -n 3 $$test </dev/null || exit; \
    done && $(call run_each,$(call find,tests/mpi,%.sh))
run_mpi_tests = export $(MPI_SCRIPT_ENV) && $(if $(TESTS),,$(run_mpi_programs) &&) \
    for ranks in $(RANKS); do \
        echo "== $(MPI_TEST_RUNNER) on $$ranks ranks" && \
        $(TEST_MPIRUN) -n $$ranks $(MPI_TEST_RUNNER) $(TESTS) </dev/null || exit; \
    done

check-mpi: $(MPI_TESTS) ## run the tests across ranks, or the CUnit tests in TESTS; RANKS="1 2 3 7"
	@$(run_mpi_tests)

bench-programs: $(BENCH)-mpi_solve $(BENCH)-mpi_wave
$(BENCH)-mpi_solve: $(call objects,bench/mpi/solve.c bench/runners/runner.c)
$(BENCH)-mpi_wave: $(call objects,bench/mpi/wave.c bench/runners/wave_ours.c)
$(BENCH)-mpi_solve $(BENCH)-mpi_wave: $(OBJ)/bench/common/ours.o $(RUNNER_OBJS) $(MPI_STATIC_LIB) \
                                      $(STATIC_LIB) $(MPI_LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(MPI_LIBS) $(LIBS) -o $@

endif

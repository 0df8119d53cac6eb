# The tests.

.PHONY: check check-unit check-programs check-directives check-scripts check-build test-runner

TEST_RUNNER := $(BUILD)/bin/test-runner
TEST_OBJS := $(call objects,$(filter-out tests/cuda/% tests/fuzz/% tests/mpi/%,$(call find,tests,%.c))) $(TUNER_OBJS)
BUILD_SCRIPTS := $(call find,tests/build,%.sh)
TEST_SCRIPTS := $(filter-out $(BUILD_SCRIPTS) tests/cuda/replay/% tests/mpi/%,$(call find,tests,%.sh))

# These are built as a user would: with the public interface, and -lspkernels alone.
PROGRAM_SOURCES := $(call find,examples,%.c) $(if $(call found,c++),$(call find,tests,%.cpp)) \
                   $(if $(FORTRAN_OBJ),$(call find,examples tests,%.f90))
MARKED_SOURCES := $(call find,examples/directives,%.c $(if $(FORTRAN_OBJ),%.f90 %.f))
PROGRAMS := $(patsubst %,$(BUILD)/bin/%.out,$(filter-out $(MARKED_SOURCES) $(MPI_SOURCES),$(PROGRAM_SOURCES)))
PROGRAM_INPUTS := $(SHARED_LIB) $(wildcard include/spkernels.h include/spkernels/*.h)
AS_USER = $(WARNINGS) $< $(LDFLAGS) -L$(LIB_DIR) $(USER_LIBS) -lspkernels \
          $(call rpath,$(@D),$(LIB_DIR)) -o $@
COMPILE_CXX = $(CXX) -std=c++11 -Iinclude $(CPPFLAGS) $(CXXFLAGS)

$(BUILD)/bin/%.c.out: %.c $(PROGRAM_INPUTS)
	$(call step,CC) $(CC) -Iinclude $(CPPFLAGS) $(CFLAGS) $(AS_USER)

$(BUILD)/bin/%.cpp.out: %.cpp $(PROGRAM_INPUTS) $(VALUES)/COMPILE_CXX
	$(call step,CXX) $(COMPILE_CXX) $(AS_USER)

$(BUILD)/bin/%.f90.out: %.f90 $(PROGRAM_INPUTS)
	$(call step,FC) $(FC) -I$(MOD_DIR) -J$(@D) -fcheck=bounds $(FCFLAGS) $(AS_USER)

# An example with directives is built twice: from its translation, and as it is.
MARKED := $(BUILD)/bin/examples/directives
MARKED_PROGRAMS := $(foreach kind,plain tuned,$(MARKED_SOURCES:examples/directives/%=$(MARKED)/%.$(kind)))
build_marked = $(if $(filter %.c,$<), \
                 $(call step,CC) $(CC) -Iinclude -O2 $(CPPFLAGS) $(CFLAGS) $(AS_USER) -lm $1, \
                 $(call step,FC) mkdir -p $@.mod && $(FC) -Iinclude -I$(MOD_DIR) -J$@.mod -O2 $(FCFLAGS) $(AS_USER)) \
               -fopenmp -Werror

.PRECIOUS: $(MARKED)/translated/%
$(MARKED)/translated/%: examples/directives/% $(SPK)
	$(call step,SPK) $(SPK) translate $< -o $@

$(MARKED)/%.tuned: $(MARKED)/translated/% $(PROGRAM_INPUTS)
	$(call build_marked,-iquote examples/directives)

$(MARKED)/%.plain: examples/directives/% $(PROGRAM_INPUTS)
	$(call build_marked,-Wno-unknown-pragmas)

# They save results and captures, so each starts in an empty folder.
run_marked = for test in $(notdir $(MARKED_PROGRAMS)); do \
                 echo "== $(MARKED)/$$test" && rm -rf $(MARKED)/run && mkdir $(MARKED)/run && \
                 (cd $(MARKED)/run && ../$$test) || exit; \
             done

test-runner: $(TEST_RUNNER)

$(TEST_RUNNER): $(TEST_OBJS) $(STATIC_LIB) $(VALUES)/TEST_OBJS $(LINK_VALUES)
	$(call step,LINK) $(LINK) -Wl,--wrap=posix_memalign,--wrap=omp_get_num_procs $(inputs) \
	    $(CUNIT_LIBS) $(LIBS) -ldl -o $@

# What scripts may rely on. CXX and FC are empty in a build without that language.
SCRIPT_ENV = SPK=$(call quote,$(abspath $(SPK))) BUILD=$(call quote,$(BUILD)) CC=$(call quote,$(CC)) \
             CXX=$(call quote,$(if $(call found,c++),$(CXX))) \
             FC=$(call quote,$(if $(FORTRAN_OBJ),$(FC))) \
             SPK_LIBS=$(call quote,$(LDFLAGS) -L$(abspath $(LIB_DIR)) -lspkernels -Xlinker -rpath=$(abspath $(LIB_DIR)))

# Runs each executable file in $1, and stops at the first that fails.
run_each = for test in $1; do \
               [ ! -x $$test ] || { echo "== $$test" && $(SCRIPT_ENV) $$test; } || exit; \
           done

need_cunit = $(if $(call found,cunit),$(TEST_RUNNER),cunit-is-missing)
cunit-is-missing:
	$(error The tests need CUnit. Install $(CUNIT_PACKAGE), or run ./configure --install-deps)

# One after another even under -j, since each uses every core. CUnit's summary comes last.
check: $(need_cunit) $(PROGRAMS) $(MARKED_PROGRAMS) $(SPK) $(GPU_RUNNERS) $(MPI_TESTS) ## run the examples and every test of the library and spk
	@$(run_marked)
	@$(run_mpi_tests)
	@$(call run_each,$(PROGRAMS) $(TEST_SCRIPTS) $(GPU_RUNNERS) $(TEST_RUNNER))

check-unit: $(need_cunit) ## run the CUnit tests, or those in TESTS="SUITE SUITE/TEST"
	@$(TEST_RUNNER) $(TESTS)

check-programs: $(PROGRAMS) ## run the examples, and the C++ and Fortran tests
	@$(call run_each,$(PROGRAMS))

check-directives: $(MARKED_PROGRAMS) ## run the examples with directives, translated and not
	@$(run_marked)

check-scripts: $(SPK) ## run the tests written in shell
	@$(call run_each,$(TEST_SCRIPTS))

check-build: all ## test configure, rebuilding and the installed tree; needs cmake
	@$(if $(MPI_INSTALLED),export $(MPI_SCRIPT_ENV) &&) $(call run_each,$(filter-out $(RELEASE_SCRIPTS),$(BUILD_SCRIPTS)))

# The tests with other compilers and on other machines. Each port has a build of its own.

ALL_PORTS := clang gcc fortran aarch64 races
PORTS := $(ALL_PORTS)
.PHONY: check-ports $(ALL_PORTS:%=port-%)

PORT_CLANG ?= clang
PORT_CLANGXX ?= clang++
PORT_GCC ?= gcc
PORT_GXX ?= g++
PORT_GFORTRAN ?= gfortran
PORT_FC ?= flang
PORT_AARCH64_CC ?= aarch64-linux-gnu-gcc
PORT_AARCH64_RUN ?= qemu-aarch64 -L /usr/aarch64-linux-gnu
PORT_AARCH64_CUNIT ?=

# One after another even under -j, since each uses every core. A failure does not stop the rest.
check-ports: ## test with other compilers, on AArch64 and for races; PORTS="A B" picks
	$(if $(filter-out $(ALL_PORTS),$(PORTS)),$(error PORTS takes some of: $(ALL_PORTS)))
	@failed=; for port in $(PORTS); do \
	    echo "=== $$port" && $(MAKE) port-$$port || failed="$$failed $$port"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed" && exit 1; }; echo 'Passed: $(PORTS)'

PORT = $(BUILD)/ports/$(@:port-%=%)
configure_port = ./configure BUILD=$(PORT) CFLAGS='-g1 -Werror $1'

# $(call need_tools,VARIABLES) stops unless each names a program.
need_tools = $(foreach name,$1,$(if $(shell command -v $(firstword $($(name)))),, \
                 $(error There is no $(firstword $($(name))). Install it, or name another with $(name)=)))

port-clang:
	$(call need_tools,PORT_CLANG PORT_CLANGXX)
	@$(configure_port) CC='$(PORT_CLANG)' CXX='$(PORT_CLANGXX)' --without-hwloc --without-papi
	@$(MAKE) BUILD=$(PORT) check

port-gcc:
	$(call need_tools,PORT_GCC PORT_GXX PORT_GFORTRAN)
	@$(configure_port) CC='$(PORT_GCC)' CXX='$(PORT_GXX)' FC='$(PORT_GFORTRAN)' --with-fortran
	@$(MAKE) BUILD=$(PORT) check

# The suite "tune" starts its own program again, which an emulated one cannot do unaided.
port-aarch64:
	$(call need_tools,PORT_AARCH64_CC PORT_AARCH64_RUN)
	@$(configure_port) CC='$(PORT_AARCH64_CC)' --with-cunit$(addprefix =,$(PORT_AARCH64_CUNIT)) \
	    --without-hwloc --without-papi --without-zlib --without-fortran
	@$(MAKE) BUILD=$(PORT) test-runner
	@$(PORT_AARCH64_RUN) $(PORT)/bin/test-runner $(or $(TESTS),-tune)

# ThreadSanitizer does not see accesses of more than 16 bytes, so it watches the baseline kernels.
# The others come from the main build. Archer, in LLVM's OpenMP runtime, tells it of the barriers.
# It misses the end of a nested region whose team is dissolved, so those teams are kept.
WIDE_KERNEL_OBJS := $(filter-out %.baseline.o %.baseline-single.o,$(KERNEL_OBJS))
WATCHED_KERNEL_OBJS = $(patsubst $(BUILD)/%,$(PORT)/%,$(filter-out $(WIDE_KERNEL_OBJS),$(KERNEL_OBJS)))
THREADED_SUITES := team callers gemm_callers wave_callers variants spmv_plans jacobi profile
TSAN_SETTINGS := ignore_noninstrumented_modules=1 allocator_may_return_null=1

port-races: $(WIDE_KERNEL_OBJS)
	$(call need_tools,PORT_CLANG)
	@$(call configure_port,-O1 -fsanitize=thread) CC='$(PORT_CLANG)' --without-papi --without-fortran
	@$(MAKE) BUILD=$(PORT) KERNEL_OBJS='$(WATCHED_KERNEL_OBJS) $^' test-runner
	@SPK_ISA=baseline KMP_HOT_TEAMS_MAX_LEVEL=2 ARCHER_OPTIONS=verbose=1 TSAN_OPTIONS='$(TSAN_SETTINGS)' \
	    $(PORT)/bin/test-runner $(or $(TESTS),$(THREADED_SUITES))

# As a user of another Fortran compiler does: the module's source, with the main build's library.
OTHER_FORTRAN := $(BUILD)/ports/fortran
OTHER_MARKED := $(call find,examples/directives,%.f90 %.f)
OTHER_PROGRAMS := $(patsubst %,$(OTHER_FORTRAN)/%.out,$(OTHER_MARKED:examples/directives/%=translated/%) \
                    $(filter-out $(OTHER_MARKED) $(MPI_SOURCES),$(call find,examples tests,%.f90)))
COMPILE_OTHER = $(PORT_FC) -O1 -Iinclude -I$(OTHER_FORTRAN)

$(OTHER_FORTRAN)/spkernels.o: include/spkernels.f90 $(VALUES)/COMPILE_OTHER
	$(call need_tools,PORT_FC)
	$(call step,FC) cd $(@D) && $(PORT_FC) -O1 -c $(abspath $<)

build_other = $(call step,FC) $(COMPILE_OTHER) -J$(@D) $(filter-out $(SHARED_LIB),$^) \
              -L$(LIB_DIR) -lspkernels $(call rpath,$(@D),$(LIB_DIR)) -o $@

$(OTHER_FORTRAN)/translated/%.out: $(MARKED)/translated/% $(OTHER_FORTRAN)/spkernels.o $(SHARED_LIB)
	$(build_other)

$(OTHER_FORTRAN)/%.out: % $(OTHER_FORTRAN)/spkernels.o $(SHARED_LIB)
	$(build_other)

# A region that was not tuned still gives the right answer, so the library's warnings fail too.
port-fortran: $(OTHER_PROGRAMS)
	@for test in $(abspath $^); do \
	    echo "== $$test" && rm -rf $(PORT)/run && mkdir $(PORT)/run && \
	    (cd $(PORT)/run && $$test 2>errors; status=$$?; cat errors; \
	     ! grep -q '^spkernels:' errors && exit $$status) || exit; \
	done

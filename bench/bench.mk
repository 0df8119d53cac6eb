# The benchmarks: a driver, and a runner for each library that it times. See docs/benchmarks.md.

.PHONY: bench bench-programs

PKG_CONFIG ?= pkg-config
MKL ?= $(or $(MKLROOT),$(CONDA_PREFIX))
BENCH := $(BUILD)/bin/bench

# $(call peer_config,QUESTION,MODULES). A peer's headers are not ours to warn about.
peer_config = $(patsubst -I%,-isystem %,$(filter-out -I/usr/include/,$(shell $(PKG_CONFIG) $1 $2)))
has_modules = $(shell $(PKG_CONFIG) --exists $1 2>/dev/null && echo yes)

PEERS := loop.c petsc.c eigen.cpp rsb.c mkl.c
FOUND_PEERS := loop.c $(if $(call has_modules,PETSc mpi),petsc.c) $(if $(call has_modules,librsb),rsb.c) \
               $(if $(and $(call found,c++),$(call has_modules,eigen3)),eigen.cpp) \
               $(if $(and $(MKL),$(wildcard $(MKL)/include/mkl_spblas.h)),mkl.c)
ABSENT_PEER_SOURCES := $(addprefix bench/runners/,$(filter-out $(FOUND_PEERS),$(PEERS)))

# Vectorising the plain loop's sum in order only slows it.
loop_CFLAGS = -fno-tree-vectorize
petsc_CFLAGS = $(call peer_config,--cflags-only-I,PETSc mpi)
petsc_LIBS = $(call peer_config,--libs,PETSc mpi)
rsb_CFLAGS = $(call peer_config,--cflags,librsb)
rsb_LIBS = $(call peer_config,--libs,librsb)
eigen_CFLAGS = $(call peer_config,--cflags,eigen3) -DNDEBUG
eigen_LIBS = -lstdc++
mkl_CFLAGS = -isystem $(MKL)/include
mkl_LIBS = -L$(MKL)/lib -Wl,-rpath,$(MKL)/lib -Wl,--no-as-needed -lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core

# The flags for the peer whose source is being compiled or linted.
PEER_CFLAGS = $(if $(filter bench/runners/%,$<),$($(basename $(<F))_CFLAGS))
COMPILE_PEER = $(SPK_CPPFLAGS) -fopenmp -O3 -march=native -ffp-contract=fast

$(call objects,$(addprefix bench/runners/,$(filter %.c,$(PEERS)))): $(OBJ)/%.o: %.c $(VALUES)/COMPILE_PEER
	$(call step,CC) $(CC) $(COMPILE_PEER) $(PEER_CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/bench/runners/%.o: bench/runners/%.cpp $(VALUES)/COMPILE_PEER
	$(call step,CXX) $(CXX) $(COMPILE_PEER) $(PEER_CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/bench/runners/mkl.o: $(VALUES)/MKL

runner = $(patsubst %,$(BENCH)-%,$(basename $(notdir $1)))
RUNNER_OBJS := $(call objects,bench/runners/runner.c bench/common/exchange.c bench/common/timing.c)
BENCH_OBJS := $(call objects,$(call find,bench/common bench/driver bench/sections,%.c)) $(TUNER_OBJS)

$(call runner,$(PEERS)): $(BENCH)-%: $(OBJ)/bench/runners/%.o $(RUNNER_OBJS)
	$(call step,LINK) $(LINK) $(inputs) $($*_LIBS) -lm -o $@

$(BENCH)-spkernels: $(call objects,bench/runners/spkernels.c bench/common/ours.c) $(RUNNER_OBJS)
$(BENCH): $(BENCH_OBJS) $(VALUES)/BENCH_OBJS
$(BENCH) $(BENCH)-spkernels: $(STATIC_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) -o $@

bench-programs: $(BENCH) $(call runner,spkernels $(FOUND_PEERS)) ## build the benchmarks, as BUILD/bin/bench
	@rm -f $(call runner,$(ABSENT_PEER_SOURCES))

bench: bench-programs ## time the library beside its peers; MATRICES=DIR, MKL=DIR, ARGS=--help
	@OMP_PROC_BIND=true $(BENCH) $(if $(MATRICES),--matrices $(call quote,$(MATRICES))) $(ARGS)

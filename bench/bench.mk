# The benchmarks: a driver, and a runner for each library that it times. See docs/benchmarks.md.

.PHONY: bench bench-programs bench-devito

PKG_CONFIG ?= pkg-config
MKL ?= $(or $(MKLROOT),$(CONDA_PREFIX))
PYTHON ?= python3
BLAS ?= $(CONDA_PREFIX)
BENCH := $(BUILD)/bin/bench

# $(call peer_config,QUESTION,MODULES). A peer's headers are not ours to warn about.
peer_config = $(patsubst -I%,-isystem %,$(filter-out -I/usr/include/,$(shell $(PKG_CONFIG) $1 $2)))
has_modules = $(shell $(PKG_CONFIG) --exists $1 2>/dev/null && echo yes)
has_file = $(and $1,$(wildcard $1/$2))
from_folder = -L$1/lib -Wl,-rpath,$1/lib

SPARSE_PEERS := loop.c petsc.c eigen.cpp rsb.c mkl.c
BLAS_PEERS := gemm_openblas.c gemm_blis.c gemm_mkl.c
DENSE_PEERS := $(BLAS_PEERS) gemm_xsmm.c
PEERS := $(SPARSE_PEERS) $(DENSE_PEERS) wave_passes.c
FOUND_PEERS := loop.c wave_passes.c \
               $(if $(call has_modules,PETSc mpi),petsc.c) $(if $(call has_modules,librsb),rsb.c) \
               $(if $(and $(call found,c++),$(call has_modules,eigen3)),eigen.cpp) \
               $(if $(call has_file,$(MKL),include/mkl_spblas.h),mkl.c gemm_mkl.c) \
               $(if $(call has_file,$(BLAS),lib/libopenblas.so),gemm_openblas.c) \
               $(if $(call has_file,$(BLAS),include/blis/blis.h),gemm_blis.c) \
               $(if $(call has_file,$(BLAS),lib/libxsmm.so.2),gemm_xsmm.c)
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
mkl_LIBS = $(call from_folder,$(MKL)) -Wl,--no-as-needed -lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core
gemm_mkl_CFLAGS = $(mkl_CFLAGS)
gemm_mkl_LIBS = $(mkl_LIBS) -ldl
gemm_openblas_LIBS = $(call from_folder,$(BLAS)) -lopenblas
# The folder may have an omp.h that is not this compiler's.
gemm_blis_CFLAGS = -idirafter $(BLAS)/include
gemm_blis_LIBS = $(call from_folder,$(BLAS)) -lblis
gemm_xsmm_CFLAGS = $(gemm_blis_CFLAGS)
gemm_xsmm_LIBS = $(call from_folder,$(BLAS)) -lxsmm

# The flags for the peer whose source is being compiled or linted.
PEER_CFLAGS = $(if $(filter bench/runners/%,$<),$($(basename $(<F))_CFLAGS))
COMPILE_PEER = $(SPK_CPPFLAGS) -fopenmp -O3 -march=native -ffp-contract=fast

$(call objects,$(addprefix bench/runners/,$(filter %.c,$(PEERS)) himeno.c)): $(OBJ)/%.o: %.c $(VALUES)/COMPILE_PEER
	$(call step,CC) $(CC) $(COMPILE_PEER) $(PEER_CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/bench/runners/%.o: bench/runners/%.cpp $(VALUES)/COMPILE_PEER
	$(call step,CXX) $(CXX) $(COMPILE_PEER) $(PEER_CFLAGS) -MMD -MP -c $< -o $@

$(call objects,bench/runners/mkl.c bench/runners/gemm_mkl.c): $(VALUES)/MKL
$(call objects,$(addprefix bench/runners/,$(DENSE_PEERS))): $(VALUES)/BLAS

runner = $(patsubst %,$(BENCH)-%,$(basename $(notdir $1)))
RUNNER_OBJS := $(call objects,bench/common/exchange.c bench/common/timing.c)
BENCH_OBJS := $(call objects,$(call find,bench/calls bench/common bench/driver bench/gemm bench/searches bench/sections,%.c)) $(TUNER_OBJS)

$(call runner,spkernels $(SPARSE_PEERS)): $(OBJ)/bench/runners/runner.o
$(call runner,gemm_spkernels $(DENSE_PEERS)): $(OBJ)/bench/runners/gemm_runner.o
$(call runner,$(BLAS_PEERS)): $(OBJ)/bench/runners/gemm_blas.o
$(call runner,wave_spkernels wave_passes): $(OBJ)/bench/runners/wave_runner.o
$(call runner,wave_spkernels): $(OBJ)/bench/runners/wave_ours.o

$(call runner,$(PEERS)): $(BENCH)-%: $(OBJ)/bench/runners/%.o $(RUNNER_OBJS)
	$(call step,LINK) $(LINK) $(inputs) $($*_LIBS) -lm -o $@

$(call runner,spkernels wave_spkernels): $(BENCH)-%: $(call objects,bench/runners/%.c bench/common/ours.c) $(RUNNER_OBJS)
$(BENCH): $(BENCH_OBJS) $(OBJ)/bench/runners/himeno.o $(VALUES)/BENCH_OBJS
$(BENCH) $(call runner,spkernels wave_spkernels): $(STATIC_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) -o $@

$(BENCH)-gemm_spkernels: $(call objects,bench/runners/gemm_spkernels.c bench/common/ours.c) \
                         $(RUNNER_OBJS) $(SHARED_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) -lm $(call rpath,$(@D),$(LIB_DIR)) -o $@

$(BENCH)-region_c: $(OBJ)/bench/runners/region_c.o $(SHARED_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) -lm $(call rpath,$(@D),$(LIB_DIR)) -o $@

$(BENCH)-region_fortran: bench/runners/region_fortran.f90 $(SHARED_LIB)
	$(call step,FC) $(FC) -O2 -I$(MOD_DIR) $(FCFLAGS) $(AS_USER)

$(OBJ)/bench/calls/fortran.o: bench/calls/fortran.f90 $(FORTRAN_OBJ)
	$(call step,FC) $(FC) -O2 -fPIC -I$(MOD_DIR) -J$(@D) $(WARNINGS) $(FCFLAGS) -c $< -o $@

$(BENCH)-calls_shared: $(SHARED_LIB)
$(BENCH)-calls_static: $(STATIC_LIB)
$(call runner,calls_shared calls_static): $(OBJ)/bench/runners/calls.o $(LINK_VALUES) $(TUNER_OBJS) \
        $(filter-out %/main.o %/plan_race.o,$(call objects,$(call find,bench/calls bench/common bench/driver,%.c))) \
        $(if $(FORTRAN_OBJ),$(OBJ)/bench/calls/fortran.o) | $(SPK)
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) $(call rpath,$(@D),$(LIB_DIR)) -o $@

bench-programs: $(call runner,calls_shared calls_static region_c $(if $(FORTRAN_OBJ),region_fortran))

# The runner is the script, headed by its interpreter.
bench-devito: $(BENCH)
	@rm -f $<-wave_devito
	@if python=$$($(PYTHON) -c 'import importlib.util as u, sys; assert u.find_spec("devito"); print(sys.executable)' 2>/dev/null); then \
	    { echo "#!$$python" && cat bench/runners/wave_devito.py; } >$<-wave_devito && chmod +x $<-wave_devito; fi

bench-programs: bench-devito $(call runner,spkernels gemm_spkernels wave_spkernels $(FOUND_PEERS)) ## build the benchmarks, as BUILD/bin/bench
	@rm -f $(call runner,$(ABSENT_PEER_SOURCES))

bench: bench-programs spk ## time the library beside its peers; MATRICES=DIR, MKL=DIR, BLAS=DIR, PYTHON=PROGRAM, ARGS=--help
	@OMP_PROC_BIND=true MPIRUN=$(call quote,$(MPIRUN)) $(SCRIPT_ENV) $(BENCH) $(if $(MATRICES),--matrices $(call quote,$(MATRICES))) $(ARGS)

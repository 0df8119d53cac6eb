# libspkernels_cuda, its tests and its benchmark. See docs/gpu.md.

.PHONY: check-gpu bench-gpu gpu-programs

CUDA_OBJS := $(call objects,$(call find,lib/cuda,%.c) $(call find,kernels/cuda,%.cu)) \
             $(OBJ)/kernels/cuda/passes.single.o
CUDA_STATIC_LIB := $(LIB_DIR)/libspkernels_cuda.a
CUDA_SHARED_LIB := $(LIB_DIR)/libspkernels_cuda.so.$(VERSION)
CUDA_SONAME := $(subst libspkernels,libspkernels_cuda,$(SONAME))
link_cuda_names = ln -sf $(notdir $(CUDA_SHARED_LIB)) $1/$(CUDA_SONAME) && \
                  ln -sf $(CUDA_SONAME) $1/libspkernels_cuda.so

# These alone need the toolkit's headers.
TOOLKIT_SOURCES := lib/cuda/runtime.c $(call find,tests/cuda/real bench/gpu,%.c)

# The same tests run on a GPU, and everywhere on a stand-in that does each thread's work in a loop.
GPU_TEST_OBJS := $(call objects,tests/harness.c tests/main.c tests/fdm/waves.c \
                   $(wildcard tests/cuda/*.c))
GPU_TEST_RUNNER := $(BUILD)/bin/test-gpu
STAND_IN_RUNNER := $(BUILD)/bin/test-gpu-stand-in
STAND_IN_OBJS := $(call objects,$(call find,tests/cuda/stand_in,%.c) \
                   $(filter-out $(TOOLKIT_SOURCES),$(call find,lib/cuda,%.c))) \
                 $(OBJ)/tests/cuda/stand_in/passes.single.o
GPU_TUNER_OBJS := $(call objects,$(call find,tuner/gpu,%.c))
GPU_BENCH := $(BUILD)/bin/bench-gpu

$(OBJ)/tests/%.single.o: tests/%.c $(VALUES)/COMPILE
	$(call step,CC) $(COMPILE) -DSPKI_SINGLE -MMD -MP -c $< -o $@

$(STAND_IN_RUNNER): $(STAND_IN_OBJS)
$(GPU_TEST_RUNNER): $(call objects,$(call find,tests/cuda/real,%.c)) $(CUDA_STATIC_LIB)
$(GPU_TEST_RUNNER): TOOLKIT_LIBS = $(CUDA_LIBS)
$(STAND_IN_RUNNER) $(GPU_TEST_RUNNER): $(GPU_TEST_OBJS) $(GPU_TUNER_OBJS) $(TUNER_OBJS) \
                                       $(STATIC_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) -Wl,--start-group $(inputs) -Wl,--end-group \
	    -Wl,--wrap=main,--wrap=posix_memalign,--wrap=spki_cuda_alloc,--wrap=spki_cuda_free \
	    $(TOOLKIT_LIBS) $(CUNIT_LIBS) $(LIBS) -o $@

ifeq ($(call found,cuda),)

GPU_RUNNERS := $(STAND_IN_RUNNER)
UNLINTED_SOURCES += $(TOOLKIT_SOURCES)

check-gpu bench-gpu gpu-programs:
	$(error This build has no CUDA: run ./configure --with-cuda)

else

GPU_RUNNERS := $(STAND_IN_RUNNER) $(GPU_TEST_RUNNER)
CUDA_INSTALLED := $(CUDA_SHARED_LIB) $(CUDA_STATIC_LIB)

# Machine code for each architecture, and for newer ones PTX. The host code needs no C++ runtime.
# The toolkit's headers are the system's, so that a node without them finds nothing out of date.
COMPILE_CUDA = $(NVCC) -std=c++17 -O3 -lineinfo -I. -Iinclude -isystem $(CUDA_LIB_DIR)/../include \
    $(foreach arch,$(CUDA_ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
    $(foreach arch,$(lastword $(CUDA_ARCHS)),-gencode=arch=compute_$(arch),code=compute_$(arch)) \
    -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra $(NVCCFLAGS)

# Every variant of the wave must round alike. It flushes subnormals, as on the CPU.
$(OBJ)/kernels/cuda/wave.o: ROUNDING = -fmad=false -ftz=true

$(OBJ)/%.o: %.cu $(VALUES)/COMPILE_CUDA
	$(call step,NVCC) $(COMPILE_CUDA) $(ROUNDING) -MMD -MP -c $< -o $@

$(OBJ)/%.single.o: %.cu $(VALUES)/COMPILE_CUDA
	$(call step,NVCC) $(COMPILE_CUDA) -DSPKI_SINGLE -MMD -MP -c $< -o $@

lib: $(CUDA_STATIC_LIB) $(CUDA_SHARED_LIB)
$(foreach dir,bin install,$(BUILD)/$(dir)/spk $(BUILD)/$(dir)/spk-mpi): $(CUDA_SHARED_LIB)
$(OBJ)/exports.map: $(CUDA_OBJS)
CORE_CLIENTS += $(CUDA_OBJS)

$(CUDA_STATIC_LIB): $(CUDA_OBJS) $(VALUES)/CUDA_OBJS
	$(call step,AR) rm -f $@ && $(AR) qcsD $@ $(inputs)

# The runtime is linked statically, and loads the driver when first called. So a program starts on
# a machine that has neither.
$(CUDA_SHARED_LIB): mk/cuda.map $(CUDA_OBJS) $(SHARED_LIB) $(VALUES)/CUDA_OBJS $(LINK_VALUES)
	$(call step,LINK) $(LINK_SHARED) -Wl,-soname,$(CUDA_SONAME),--version-script=$<,-z,defs \
	    $(inputs) $(CUDA_LIBS) -lm $(call rpath,$(@D),$(@D)) -o $@ && $(call link_cuda_names,$(@D))

$(TUNER): $(GPU_TUNER_OBJS) $(CUDA_STATIC_LIB)
$(TUNER): TOOLKIT_LIBS = $(STATIC_LIB) $(CUDA_LIBS)

$(GPU_BENCH): $(call objects,$(call find,bench/gpu,%.c %.cu) bench/common/ours.c \
                bench/driver/problems.c bench/driver/settings.c) $(TUNER_OBJS) $(GPU_TUNER_OBJS) \
              $(CUDA_STATIC_LIB) $(STATIC_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(CUDA_LIBS) -Wl,-rpath,$(CUDA_LIB_DIR) -lcusparse -lcublas \
	    $(LIBS) -o $@

# An example with directives is translated, and then built as a user would.
GPU_EXAMPLES := $(patsubst examples/directives/%,$(BUILD)/bin/examples/directives/%.gpu, \
                  $(call find,examples/directives,%.cu))

$(BUILD)/bin/examples/directives/%.gpu: $(BUILD)/bin/examples/directives/translated/% $(SHARED_LIB) \
                                        $(wildcard include/spkernels/*)
	$(call step,NVCC) $(NVCC) -Iinclude -arch=sm_$(firstword $(CUDA_ARCHS)) $(NVCCFLAGS) $< \
	    -L$(LIB_DIR) -lspkernels -Xlinker -rpath=$(abspath $(LIB_DIR)) -o $@

gpu-programs: $(GPU_TEST_RUNNER) $(GPU_BENCH) $(GPU_EXAMPLES) ## build the programs of the next two targets

# A tree that is built on a node with the toolkit can then be run on one with just a driver.
all: $(if $(call found,cunit),$(GPU_TEST_RUNNER)) \
     $(if $(word 2,$(wildcard $(CUDA_LIB_DIR)/libcusparse.so $(CUDA_LIB_DIR)/libcublas.so)),$(GPU_BENCH))

check-gpu: $(if $(call found,cunit),$(GPU_TEST_RUNNER),cunit-is-missing) $(GPU_EXAMPLES) ## run the GPU's tests on a GPU
	@for example in $(abspath $(GPU_EXAMPLES)); do \
	    echo "== $$example" && (cd $(BUILD)/bin && $$example) || exit; \
	done
	@$(if $(TESTS),,$(SCRIPT_ENV) NVCC=$(call quote,$(NVCC)) tests/cuda/replay/replay.sh)
	@$(if $(TESTS),,$(SCRIPT_ENV) NVCC=$(call quote,$(NVCC)) tests/cuda/profile.sh)
	@$(GPU_TEST_RUNNER) $(TESTS)

bench-gpu: $(GPU_BENCH) ## time the GPU's variants beside cuSPARSE; MATRICES=DIR, ARGS=--help
	@OMP_PROC_BIND=true $(GPU_BENCH) $(if $(MATRICES),--matrices $(call quote,$(MATRICES))) $(ARGS)

endif

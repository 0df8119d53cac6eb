# Flags, and how each kind of source becomes an object under $(OBJ).

OBJ := $(BUILD)/obj

# $(call find,FOLDERS,PATTERN) searches at any depth. $(call objects,SOURCES) names their objects.
find = $(sort $(foreach entry,$(wildcard $(addsuffix /*,$1)),$(filter $2,$(entry)) $(call find,$(entry),$2)))
objects = $(patsubst %,$(OBJ)/%.o,$(basename $1))
found = $(filter $1,$(FOUND))
quote = '$(subst ','\'',$1)'

# Starts a recipe line: makes the target's folder, and prints a short line in place of the command.
step = @mkdir -p $(@D)$(if $(V),; set -x;, && printf '  %-6s %s\n' $1 $@ &&)

# $(VALUES)/NAME is a file that changes whenever the variable NAME does. Depending on it rebuilds
# a target after a change of flags, or the removal of a source.
VALUES := $(BUILD)/values
same = $(and $(findstring <$1>,<$2>),$(findstring <$2>,<$1>))
.SECONDEXPANSION:
.PRECIOUS: $(VALUES)/%
$(VALUES)/%: $$(if $$(call same,$$(strip $$(file <$$@)),$$(strip $$($$*))),,FORCE)
	@mkdir -p $(@D) && printf '%s\n' $(call quote,$($*)) >$@

WARNINGS := -Wall -Wextra
FEATURES := $(if $(call found,hwloc),-DSPKI_HAVE_HWLOC) $(if $(call found,papi),-DSPKI_HAVE_PAPI) \
            $(if $(call found,zlib),-DSPKI_HAVE_ZLIB) $(if $(call found,cuda),-DSPKI_HAVE_CUDA)
SPK_CPPFLAGS = -I. -Iinclude -D_GNU_SOURCE $(FEATURES) $(DEP_CFLAGS) $(CUNIT_CFLAGS) $(CPPFLAGS)

# Keeps this folder's name out of the objects. The shell expands it, so a move rebuilds nothing.
ANY_FOLDER = -ffile-prefix-map="$$PWD"=.

# Callers may trap floating-point exceptions, which clang otherwise feels free to raise. A
# sanitizer keeps it from vectorising, which is no fault of the loop.
clang_CFLAGS := -ffp-exception-behavior=maytrap -Wno-pass-failed
SPK_CFLAGS = -std=c11 -g -fPIC -fno-semantic-interposition -fopenmp -fno-math-errno \
             $($(CC_FAMILY)_CFLAGS) $(ANY_FOLDER) $(WARNINGS)

# Only kernels may fuse a multiply with an add: all else rounds the same way on every machine.
COMPILE = $(CC) $(SPK_CPPFLAGS) $(SPK_CFLAGS) -O2 -ffp-contract=off $(CFLAGS)
COMPILE_KERNEL = $(CC) $(SPK_CPPFLAGS) $(SPK_CFLAGS) -O3 -ffp-contract=fast $(CFLAGS) $(KERNEL_CFLAGS)

$(OBJ)/%.o: %.c $(VALUES)/COMPILE
	$(call step,CC) $(COMPILE) -MMD -MP -c $< -o $@

# These lists agree with SPKI_EACH_ISA in kernels/isa.h.
ISAS := baseline $(if $(filter x86_64-%,$(TARGET)),avx2 avx512) $(if $(filter aarch64-%,$(TARGET)),neon)
avx2_FLAGS := -mavx2 -mfma
avx512_FLAGS := $(avx2_FLAGS) -mavx512f -mavx512vl -mavx512bw -mavx512dq

# A flavour is an instruction set, with "-single" for single precision.
FLAVOURS := $(ISAS) $(ISAS:=-single)
flavour_flags = -DSPKI_ISA=$(1:-single=) $($(1:-single=)_FLAGS) $(if $(filter %-single,$1),-DSPKI_SINGLE)
SINGLE_ONLY := kernels/fdm kernels/jacobi
flavour_sources = $(if $(filter %-single,$1),$(call find,kernels/iccg kernels/gemm $(SINGLE_ONLY),%.c), \
                    $(filter-out $(SINGLE_ONLY:=/%),$(call find,kernels,%.c)))

define kernel_rule
KERNEL_OBJS += $(patsubst %.c,$(OBJ)/%.$1.o,$(call flavour_sources,$1))
COMPILE_$1 = $$(COMPILE_KERNEL) $(call flavour_flags,$1)
$(OBJ)/kernels/%.$1.o: kernels/%.c $(VALUES)/COMPILE_$1
	$$(call step,CC) $$(COMPILE_$1) -MMD -MP -c $$< -o $$@
endef
KERNEL_OBJS :=
$(foreach flavour,$(FLAVOURS),$(eval $(call kernel_rule,$(flavour))))

MOD_DIR := $(BUILD)/mod
FORTRAN_OBJ := $(if $(call found,fortran),$(OBJ)/include/spkernels.o)
COMPILE_FORTRAN = $(FC) -std=f2018 -g -O2 -fPIC -frecursive $(ANY_FOLDER) $(WARNINGS) -J$(MOD_DIR) $(FCFLAGS)

# Also writes $(MOD_DIR)/spkernels.mod.
$(FORTRAN_OBJ): include/spkernels.f90 $(VALUES)/COMPILE_FORTRAN
	$(call step,FC) mkdir -p $(MOD_DIR) && $(COMPILE_FORTRAN) -c $< -o $@

# Neither the compiler's list of headers nor a compiler cache notices a header that has appeared.
ifneq ($(wildcard include/spkernels_tuned.h),)
$(OBJ)/lib/autotune/compiled.o: include/spkernels_tuned.h
$(OBJ)/lib/autotune/compiled.o: private SPK_CPPFLAGS += -DSPKI_TUNED
endif

include $(call find,$(OBJ),%.d)

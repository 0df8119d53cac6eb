# "make tune-flags": compiler options for each folder of kernels. See docs/tuning.md.

.PHONY: tune-flags untune-flags compare-flags

gcc_OPTION_SETS := inline unroll prefetch
gcc_inline_OPTIONS := -finline-limit=5000
gcc_unroll_OPTIONS := -funroll-loops
gcc_prefetch_OPTIONS := -fprefetch-loop-arrays
clang_OPTION_SETS := inline roll
clang_inline_OPTIONS := -mllvm -inline-threshold=2000
clang_roll_OPTIONS := -fno-unroll-loops
OPTION_SETS ?= $($(CC_FAMILY)_OPTION_SETS)
options = $($(CC_FAMILY)_$1_OPTIONS)

# The operations that time each folder.
spmv_TIMED_BY := spmv
iccg_TIMED_BY := iccg
gemm_TIMED_BY := dgemm,sgemm
fdm_TIMED_BY := wave,stress
jacobi_TIMED_BY := jacobi
KERNEL_FAMILIES := $(notdir $(wildcard $(addprefix kernels/,spmv iccg gemm fdm jacobi)))
FAMILIES ?= $(KERNEL_FAMILIES)

# $(call family_objects,FAMILY,ISA)
family_objects = $(filter $(OBJ)/kernels/$1/%.$2.o $(OBJ)/kernels/$1/%.$2-single.o,$(KERNEL_OBJS))

# The fragment sets COMPILER_ISA_FAMILY_FLAGS, so options act only where they were verified.
FLAGS_FRAGMENT := $(BUILD)/tuned-flags.mk
include $(wildcard $(FLAGS_FRAGMENT))

# $(call use_flags,FAMILY,ISA,VARIABLE). The value is tracked from when it is first set.
define use_flags
$(call family_objects,$1,$2): private override KERNEL_CFLAGS += $$($3)
$(call family_objects,$1,$2): $(if $($3)$(wildcard $(VALUES)/$3),$(VALUES)/$3)
endef
flags_variable = $(CC_FAMILY)_$2_$1_FLAGS
$(foreach family,$(KERNEL_FAMILIES),$(foreach isa,$(ISAS), \
    $(eval $(call use_flags,$(family),$(isa),$(call flags_variable,$(family),$(isa))))))

tune-flags: all ## compare compiler options for each family of kernels, and rebuild with clear winners
	@$(MAKE) compare-flags TRIAL_ISA="$$($(SPK) info --json | sed -n 's/.*"isa": "\([^"]*\)".*/\1/p')"
	@$(MAKE) all

untune-flags: ## forget those options, and rebuild
	rm -f $(FLAGS_FRAGMENT)
	@$(MAKE) all

ifdef TRIAL_ISA

# A trial is the tuner with one family's objects compiled again, and linked ahead of the library's.
# $(call trial_rules,SET); the set "plain" has no options.
trials = $(foreach set,plain $(OPTION_SETS),$(BUILD)/bin/flags/$1-$(set))
define trial_object_rule
$(OBJ)/flags/$1/%.$2.o: kernels/%.c $(VALUES)/COMPILE_$2 $(VALUES)/$(CC_FAMILY)_$1_OPTIONS
	$$(call step,CC) $$(COMPILE_$2) $$(call options,$1) -MMD -MP -c $$< -o $$@
endef
define trial_program_rule
$(BUILD)/bin/flags/$2-$1: $(patsubst $(OBJ)/kernels/%,$(OBJ)/flags/$1/%,$(call family_objects,$2,$(TRIAL_ISA))) \
                          $(OBJ)/tuner/flags_main.o $(TUNER_OBJS) $(STATIC_LIB) $(LINK_VALUES)
	$$(call step,LINK) $$(LINK) $$(inputs) $$(LIBS) -o $$@
endef
$(foreach set,plain $(OPTION_SETS), \
    $(foreach flavour,$(TRIAL_ISA) $(TRIAL_ISA)-single,$(eval $(call trial_object_rule,$(set),$(flavour)))) \
    $(foreach family,$(FAMILIES),$(eval $(call trial_program_rule,$(set),$(family)))))

# $(call compare_family,FAMILY) replaces the family's line in the fragment, once it has a verdict.
define compare_family
@echo 'Comparing options for kernels/$1 with $(TRIAL_ISA):'
@winner=$$($(firstword $(call trials,$1)) $($1_TIMED_BY) $(firstword $(call trials,$1)) '' \
    $(foreach set,$(OPTION_SETS),$(BUILD)/bin/flags/$1-$(set) $(call quote,$(call options,$(set))))) && \
    name=$(call flags_variable,$1,$(TRIAL_ISA)) && echo "    kept: $${winner:-no options}" && \
    { [ ! -e $(FLAGS_FRAGMENT) ] || sed "/^$$name /d" $(FLAGS_FRAGMENT); } >$(FLAGS_FRAGMENT).new && \
    { [ -z "$$winner" ] || echo "$$name := $$winner"; } >>$(FLAGS_FRAGMENT).new && \
    mv $(FLAGS_FRAGMENT).new $(FLAGS_FRAGMENT)

endef

compare-flags: $(foreach family,$(FAMILIES),$(call trials,$(family)))
	$(if $(filter-out $(KERNEL_FAMILIES),$(FAMILIES)),$(error FAMILIES must be among: $(KERNEL_FAMILIES)))
	$(foreach family,$(FAMILIES),$(call compare_family,$(family)))

endif

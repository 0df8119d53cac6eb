# Static checks. Each leaves a stamp in $(LINT), so that only what changed is checked again.

.PHONY: lint lint-stamps format

CLANG_FORMAT := clang-format
CLANG_TIDY := clang-tidy
LINT := $(BUILD)/lint

FILES := $(filter-out include/spkernels_tuned.h include/OAT.h,configure $(wildcard .ci/*) \
           $(call find,bench cli examples include kernels lib packaging tests tuner,%.c %.h %.cpp %.cu %.cuh %.f90 %.sh %.py))
C_FAMILY := $(filter %.c %.h %.cpp %.cu %.cuh,$(FILES))

STRICT := $(WARNINGS) -Werror -Wpedantic -Wshadow -Wundef -Wformat=2 -Wvla -Wcast-qual \
          -Wwrite-strings -Wpointer-arith -Wfloat-conversion -Wimplicit-fallthrough
LINT_C = $(SPK_CPPFLAGS) -std=c11 -fopenmp $(STRICT) -Wstrict-prototypes -Wmissing-prototypes
LINT_CXX = $(SPK_CPPFLAGS) -std=c++11 $(STRICT) -Wold-style-cast

# How far the analyser follows the paths of one function. Its own default, 225000, takes six times
# as long.
ANALYSER_NODES := 25000
TIDY_FLAGS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_NODES)

# $(call analyse,COMPILER,FLAGS). clang-tidy reports clang's warnings along with its own.
analyse = $(call step,LINT) $1 $2 -fsyntax-only -MMD -MP -MT $@ -MF $@.d $< && \
          $(CLANG_TIDY) --quiet $< -- $2 $(TIDY_FLAGS) && touch $@

$(LINT)/%.c.analysed: %.c .clang-tidy $(VALUES)/LINT_C $(VALUES)/TIDY_FLAGS
	$(call analyse,$(CC),$(LINT_C) $(PEER_CFLAGS))

# Only the translator knows these examples' pragmas.
$(LINT)/examples/directives/%.c.analysed: examples/directives/%.c .clang-tidy $(VALUES)/LINT_C $(VALUES)/TIDY_FLAGS
	$(call analyse,$(CC),$(LINT_C) -Wno-unknown-pragmas)

$(LINT)/%.cpp.analysed: %.cpp .clang-tidy $(VALUES)/LINT_CXX $(VALUES)/TIDY_FLAGS
	$(call analyse,$(CXX),$(LINT_CXX) $(PEER_CFLAGS))

define kernel_lint_rule
STAMPS += $(patsubst %,$(LINT)/%.$1,$(filter $(FILES),$(call flavour_sources,$1)))
$(LINT)/kernels/%.c.$1: kernels/%.c .clang-tidy $(VALUES)/LINT_C $(VALUES)/TIDY_FLAGS
	$$(call analyse,$$(CC),$$(LINT_C) $(call flavour_flags,$1))
endef
STAMPS := $(C_FAMILY:%=$(LINT)/%.formatted)
$(foreach flavour,$(FLAVOURS),$(eval $(call kernel_lint_rule,$(flavour))))

$(LINT)/%.formatted: % .clang-format
	@mkdir -p $(@D) && $(CLANG_FORMAT) --dry-run --Werror $< && touch $@

# A callback must declare arguments that it has no use for, and tests compare reals exactly.
$(LINT)/%.f90.analysed: %.f90 $(FORTRAN_OBJ)
	$(call step,LINT) $(FC) -std=f2018 $(WARNINGS) -Werror -Wpedantic -Wimplicit-interface \
	    -Wno-unused-dummy-argument -Wno-compare-reals -ffree-line-length-100 \
	    -I$(MOD_DIR) -J$(@D) -fsyntax-only $< && touch $@

$(LINT)/%.shellchecked: %
	$(call step,LINT) shellcheck --external-sources $< && touch $@

# The peers need not be installed.
$(LINT)/%.py.analysed: %.py
	$(call step,LINT) flake8 --max-line-length=100 $< && \
	    mypy --strict --ignore-missing-imports --no-site-packages --no-error-summary \
	    --cache-dir=$(LINT)/mypy $< && touch $@

STAMPS += $(patsubst %,$(LINT)/%.analysed,$(filter-out kernels/% $(ABSENT_PEER_SOURCES) $(UNLINTED_SOURCES),$(filter %.c %.cpp %.f90 %.py,$(FILES))))
STAMPS += $(patsubst %,$(LINT)/%.shellchecked,$(filter configure .ci/% %.sh,$(FILES)))

lint: ## check format, warnings and static analysis; FILES="A B" checks only those
	@$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --keep-going --output-sync lint-stamps

lint-stamps: $(STAMPS)
	@echo "lint: $(words $(FILES)) files are clean"

format: ## reformat the C and C++ sources
	@$(CLANG_FORMAT) -i $(C_FAMILY)

include $(call find,$(LINT),%.d)

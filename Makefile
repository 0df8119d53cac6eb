# libspkernels. Sources are found by wildcard, so a new file needs no entry here.
# A target's "##" comment is its line in "make help".

BUILD := build
VERSION := $(shell sed -n 's/^.define SPK_VERSION "\(.*\)"/\1/p' include/spkernels/status.h)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all lib spk demo clean distclean help FORCE

all: lib spk ## build the libraries and the spk program

ifneq ($(filter-out help clean distclean dist,$(or $(MAKECMDGOALS),all)),)
include $(BUILD)/config.mk
endif

$(BUILD)/config.mk:
	./configure BUILD=$(BUILD)

include mk/compile.mk mk/link.mk
include tuner/tune.mk bench/bench.mk mk/cuda.mk mk/mpi.mk
include mk/check.mk mk/fuzz.mk mk/install.mk mk/lint.mk mk/ports.mk

demo: $(SPK) ## solve the 100^3 model problem
	$(SPK) poisson 100

clean: ## remove what was built; keep the configuration and the tuning results
	rm -rf $(addprefix $(BUILD)/,obj bin lib mod install values lint) $(LIB_DIR)/libspkernels*.*

distclean: clean ## also remove the configuration
	rm -f $(BUILD)/config.mk $(BUILD)/config.log

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo 'V=1 shows each command. BUILD=DIR uses the build that ./configure BUILD=DIR set up.'

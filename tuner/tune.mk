# Install-time tuning. Neither the results nor the header is removed by "make clean".

.PHONY: tune tuner untune

TUNE_SECONDS ?= 300
TUNE_DIR ?= tuning
TUNED_HEADER := include/spkernels_tuned.h
TUNER := $(BUILD)/bin/spk-tuner

tuner: $(TUNER) ## build the tuner alone, as BUILD/bin/spk-tuner

$(TUNER): $(OBJ)/tuner/main.o $(TUNER_OBJS) $(STATIC_LIB) $(VALUES)/TUNER_OBJS $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(TOOLKIT_LIBS) $(LIBS) -o $@

# Depending on "all" keeps a parallel make from compiling while the tuner times.
tune: all $(TUNER) ## time the variants for TUNE_SECONDS (300), and rebuild with the winners
	@$(TUNER) $(call quote,$(TUNE_SECONDS)) $(call quote,$(TUNE_DIR)) $(TUNED_HEADER) $(if $(V),--verbose)
	@$(MAKE) all

untune: ## rebuild with the defaults; "make tune TUNE_SECONDS=0" brings the results back
	rm -f $(TUNED_HEADER)
	@$(MAKE) all

include tuner/flags.mk

# Fuzzing the Matrix Market reader. Not part of "make check".

.PHONY: fuzz fuzz-run

FUZZ_SECONDS := 60
FUZZ_BUILD := build-fuzz
FUZZER := $(BUILD)/bin/fuzz-market

fuzz: ## fuzz the Matrix Market reader for FUZZ_SECONDS=N; needs clang and its libFuzzer
	@./configure BUILD=$(FUZZ_BUILD) CC=clang --without-fortran >/dev/null \
	    CFLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@$(MAKE) BUILD=$(FUZZ_BUILD) fuzz-run

$(FUZZER): $(call objects,tests/fuzz/market.c) $(STATIC_LIB) $(LINK_VALUES)
	$(call step,LINK) $(LINK) -fsanitize=fuzzer $(inputs) $(LIBS) -o $@

fuzz-run: $(FUZZER)
	@mkdir -p $(BUILD)/corpus
	OMP_NUM_THREADS=1 $< -dict=tests/fuzz/market.dict -max_len=2048 -artifact_prefix=$(BUILD)/ \
	    -max_total_time=$(FUZZ_SECONDS) $(BUILD)/corpus

# Fuzzing the Matrix Market reader and the translator. Not part of "make check".

.PHONY: fuzz fuzz-run fuzz-translator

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

# Only the translator is instrumented, so this needs no configuration of its own.
TRANSLATOR_FUZZER := $(FUZZ_BUILD)/bin/fuzz-translator
TRANSLATOR_FUZZER_OBJS := $(patsubst %.c,$(FUZZ_BUILD)/translator/%.o,tests/fuzz/translator.c \
                            $(call find,tuner/directives,%.c))
FUZZ_CC := clang -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(FUZZ_BUILD)/translator/%.o: %.c $(call find,tuner/directives,%.h)
	$(call step,CC) $(FUZZ_CC) -std=c11 -I. -Iinclude -D_GNU_SOURCE -DBLOCK_BYTES=0 -c $< -o $@

$(TRANSLATOR_FUZZER): $(TRANSLATOR_FUZZER_OBJS) $(STATIC_LIB)
	$(call step,LINK) $(FUZZ_CC) $^ $(OPENMP_LIBS) $(LIBS) -o $@

fuzz-translator: $(TRANSLATOR_FUZZER) ## fuzz the translator likewise
	@mkdir -p $(FUZZ_BUILD)/sources
	$< -dict=tests/fuzz/translator.dict -max_len=4096 -timeout=10 -artifact_prefix=$(FUZZ_BUILD)/ \
	    -max_total_time=$(FUZZ_SECONDS) $(FUZZ_BUILD)/sources examples/directives

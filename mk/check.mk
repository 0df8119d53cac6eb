# The tests.

.PHONY: check check-unit check-scripts test-runner

TEST_RUNNER := $(BUILD)/bin/test-runner
TEST_OBJS := $(call objects,$(call find,tests,%.c)) $(TUNER_OBJS)
TEST_SCRIPTS := $(call find,tests,%.sh)

check: check-unit check-scripts ## run every test

test-runner: $(TEST_RUNNER)

$(TEST_RUNNER): $(TEST_OBJS) $(STATIC_LIB) $(VALUES)/TEST_OBJS $(LINK_VALUES)
	$(call step,LINK) $(LINK) -Wl,--wrap=posix_memalign $(inputs) $(CUNIT_LIBS) $(LIBS) -o $@

check-unit: $(if $(call found,cunit),$(TEST_RUNNER)) ## run the CUnit tests, or those in TESTS="SUITE SUITE/TEST"
	$(if $(call found,cunit),,$(error The tests need CUnit: install $(CUNIT_PACKAGE), or run ./configure --install-deps))
	@$(TEST_RUNNER) $(TESTS)

check-scripts: $(if $(TEST_SCRIPTS),$(SPK))
	@for script in $(TEST_SCRIPTS); do \
	    [ ! -x $$script ] || { echo $$script && SPK=$(call quote,$(abspath $(SPK))) $$script; } || exit; \
	done

# The libraries and the spk program.

LIB_DIR := $(if $(filter build,$(BUILD)),lib,$(BUILD)/lib)
STATIC_LIB := $(LIB_DIR)/libspkernels.a
SPK := $(BUILD)/bin/spk

LIB_OBJS := $(call objects,$(call find,lib,%.c)) $(KERNEL_OBJS)
TUNER_OBJS := $(call objects,$(filter-out tuner/main.c,$(call find,tuner,%.c)))
SPK_OBJS := $(call objects,$(call find,cli,%.c)) $(TUNER_OBJS)

LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS)
LIBS = $(DEP_LIBS) -lm
LINK_VALUES := $(VALUES)/LINK $(VALUES)/LIBS
inputs = $(filter %.o,$^) $(filter %.a,$^)

lib: $(STATIC_LIB) ## build the libraries alone
spk: $(SPK) ## build the spk program, as BUILD/bin/spk

$(STATIC_LIB): $(LIB_OBJS) $(VALUES)/LIB_OBJS
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $(inputs)

$(SPK): $(SPK_OBJS) $(STATIC_LIB) $(VALUES)/SPK_OBJS $(LINK_VALUES)
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) -o $@

# The libraries and the spk program.

# Raised only by a release that breaks programs linked with an earlier one.
SONAME := libspkernels.so.0

LIB_DIR := $(if $(filter build,$(BUILD)),lib,$(BUILD)/lib)
STATIC_LIB := $(LIB_DIR)/libspkernels.a
SHARED_LIB := $(LIB_DIR)/libspkernels.so.$(VERSION)
SPK := $(BUILD)/bin/spk

LIB_OBJS := $(call objects,$(filter-out lib/cuda/% lib/mpi/%,$(call find,lib,%.c))) $(KERNEL_OBJS) $(FORTRAN_OBJ)
TUNER_OBJS := $(call objects,$(filter-out tuner/%main.c tuner/gpu/%,$(call find,tuner,%.c)))
SPK_OBJS := $(call objects,$(filter-out cli/mpi/%,$(call find,cli,%.c))) $(TUNER_OBJS)

LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS)
# A library's calls to itself stay in it, whatever names a program defines.
LINK_SHARED = $(LINK) -shared -Wl,-Bsymbolic-functions
LIBS = $(DEP_LIBS) -lm
LINK_VALUES := $(VALUES)/LINK_SHARED $(VALUES)/LIBS
inputs = $(filter %.o,$^) $(filter %.a %.so.$(VERSION),$^)

# $(call relative,FROM,TO) is the path from one folder to another. $(call rpath,FROM,TO) lets a
# program in FROM find the library in TO, ahead of any other copy on LD_LIBRARY_PATH.
relative = $(shell realpath -m --relative-to=$(call quote,$1) $(call quote,$2))
rpath = -Wl,--disable-new-dtags,-rpath,$(call quote,$$ORIGIN/$(call relative,$1,$2))

# $(call link_shared_names,FOLDER) adds the names that the linker and the loader look for.
link_shared_names = ln -sf $(notdir $(SHARED_LIB)) $1/$(SONAME) && ln -sf $(SONAME) $1/libspkernels.so

lib: $(STATIC_LIB) $(SHARED_LIB) ## build the libraries alone
spk: $(SPK) ## build the spk program, as BUILD/bin/spk

$(STATIC_LIB): $(LIB_OBJS) $(VALUES)/LIB_OBJS
	$(call step,AR) rm -f $@ && $(AR) qcsD $@ $(inputs)

# $(call list_exports,CLIENTS,OBJECTS), in a rule whose first input is mk/exports.awk.
list_exports = { nm -P -u $1 && nm -P -g --defined-only $2; } | awk -v version=$(VERSION) -f $< >$@

$(OBJ)/exports.map: mk/exports.awk $(LIB_OBJS) $(SPK_OBJS) $(VALUES)/LIB_OBJS $(VALUES)/SPK_OBJS
	$(call step,GEN) $(call list_exports,$(SPK_OBJS) $(CORE_CLIENTS),$(LIB_OBJS))

$(SHARED_LIB): $(OBJ)/exports.map $(LIB_OBJS) $(LINK_VALUES)
	$(call step,LINK) $(LINK_SHARED) -Wl,-soname,$(SONAME),--version-script=$< $(inputs) $(LIBS) \
	    -o $@ && $(call link_shared_names,$(@D))

$(SPK): $(SPK_OBJS) $(SHARED_LIB)
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) $(call rpath,$(@D),$(LIB_DIR)) -o $@

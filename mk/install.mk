# Installing, and the source archive.

.PHONY: install uninstall dist check-dist check-minimal

bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
LDCONFIG := /sbin/ldconfig

# "make" prepares these, so that "sudo make install" only copies.
STAGE := $(BUILD)/install
CMAKE_FILES := $(STAGE)/spkernelsConfig.cmake $(STAGE)/spkernelsConfigVersion.cmake
PC_FILES := $(STAGE)/spkernels.pc $(if $(CUDA_INSTALLED),$(STAGE)/spkernels_cuda.pc) \
            $(if $(MPI_INSTALLED),$(STAGE)/spkernels_mpi.pc)
STAGED_PROGRAMS := $(STAGE)/spk $(if $(and $(MPI_INSTALLED),$(SPK_MPI)),$(STAGE)/spk-mpi)
OTHER_LIBS := $(CUDA_INSTALLED) $(MPI_INSTALLED)
MODULES := spkernels $(if $(MPI_INSTALLED),spkernels_mpi)
all: $(STAGED_PROGRAMS) $(PC_FILES) $(CMAKE_FILES)

FOLDERS = $(prefix):$(bindir):$(libdir):$(includedir)

$(STAGE)/spk: $(SPK_OBJS) $(SHARED_LIB) $(VALUES)/FOLDERS
	$(call step,LINK) $(LINK) $(inputs) $(LIBS) $(call rpath,$(bindir),$(libdir)) -o $@

$(STAGE)/spk-mpi: $(SPK_MPI_OBJS) $(MPI_SHARED_LIB) $(SHARED_LIB) $(VALUES)/FOLDERS
	$(call step,LINK) $(LINK) $(inputs) $(MPI_LIBS) $(LIBS) $(call rpath,$(bindir),$(libdir)) -o $@

# The @NAME@ fields of mk/*.in.
space := $() $()
comma := ,
pc_path = $(subst $(space),\ ,$1)
PC_PREFIX = $(call pc_path,$(prefix))
PC_LIBDIR = $(subst $(PC_PREFIX)/,$${prefix}/,$(call pc_path,$(libdir)))
PC_INCLUDEDIR = $(subst $(PC_PREFIX)/,$${prefix}/,$(call pc_path,$(includedir)))
PC_BINDIR = $(subst $(PC_PREFIX)/,$${prefix}/,$(call pc_path,$(bindir)))
PC_RPATH = $(if $(filter /usr,$(prefix)),,-Wl$(comma)-rpath$(comma)$${libdir})
STATIC_LIBS = $(strip $(OPENMP_LIBS) $(LIBS))
INCLUDE_FROM_LIB = $(call relative,$(libdir),$(includedir))
BIN_FROM_LIB = $(call relative,$(libdir),$(bindir))
FIELDS := VERSION SONAME STATIC_LIBS INCLUDE_FROM_LIB PC_PREFIX PC_LIBDIR PC_INCLUDEDIR PC_RPATH \
          BIN_FROM_LIB PC_BINDIR CUDA_LIBS MPICC MPI_CFLAGS MPI_LIBS
sed_text = $(subst &,\&,$(subst |,\|,$(subst \,\\,$1)))
FILL_IN = sed $(foreach field,$(FIELDS),-e $(call quote,s|@$(field)@|$(call sed_text,$($(field)))|g))

$(STAGE)/%: mk/%.in $(VALUES)/FILL_IN
	$(call step,GEN) $(FILL_IN) $< >$@

# Calls $1 with the mode, the folder and the files of everything that is installed.
define for_each_installed
$(call $1,755,$(bindir),$(STAGED_PROGRAMS))
$(call $1,644,$(mandir)/man1,$(STAGED_PROGRAMS:$(STAGE)/%=man/%.1))
$(call $1,755,$(libdir),$(SHARED_LIB) $(filter-out %.a,$(OTHER_LIBS)))
$(call $1,644,$(libdir),$(STATIC_LIB) $(filter %.a,$(OTHER_LIBS)))
$(call $1,644,$(libdir)/pkgconfig,$(PC_FILES))
$(call $1,644,$(libdir)/cmake/spkernels,$(CMAKE_FILES))
$(call $1,644,$(includedir),include/spkernels.h include/OAT.h $(MODULES:%=include/%.f90) $(if $(FORTRAN_OBJ),$(MODULES:%=$(MOD_DIR)/%.mod)))
$(call $1,644,$(includedir)/spkernels,$(wildcard include/spkernels/*.h include/spkernels/*.cuh))
endef
RESULTS_FOLDER = $(call destination,$(datadir)/spkernels/tuning)
destination = $(call quote,$(DESTDIR)$1)
copy_files = umask 022 && mkdir -p $(call destination,$2) && install -m $1 $3 $(call destination,$2)
remove_files = rm -f $(foreach name,$(notdir $3),$(call destination,$2/$(name)))
refresh_loader = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || $(LDCONFIG) || true)

install: all ## install under the configured prefix, or prefix=DIR; DESTDIR=DIR stages a package
	$(call for_each_installed,copy_files)
	for results in $(call quote,$(TUNE_DIR))/*.tune; do [ ! -e "$$results" ] || \
	    { $(call copy_files,644,$(datadir)/spkernels/tuning,"$$results"); } || exit; done
	$(call link_shared_names,$(call destination,$(libdir)))
	$(if $(CUDA_INSTALLED),$(call link_cuda_names,$(call destination,$(libdir))))
	$(if $(MPI_INSTALLED),$(call link_mpi_names,$(call destination,$(libdir))))
	@$(refresh_loader)

uninstall: ## remove what install copied
	$(call for_each_installed,remove_files)
	$(call remove_files,,$(libdir),$(SONAME) libspkernels.so $(CUDA_SONAME) libspkernels_cuda.so \
	    $(MPI_SONAME) libspkernels_mpi.so)
	for results in $(call quote,$(TUNE_DIR))/*.tune; do rm -f $(RESULTS_FOLDER)/"$${results##*/}"; done
	[ ! -d $(RESULTS_FOLDER) ] || rmdir $(RESULTS_FOLDER) $(call destination,$(datadir)/spkernels) || true
	rmdir $(call destination,$(includedir)/spkernels) $(call destination,$(libdir)/cmake/spkernels) || true
	@$(refresh_loader)

DIST := libspkernels-$(VERSION)
ARCHIVE := $(DIST).tar.gz
DIST_FILES := $(wildcard *.md CITATION.cff LICENSE Makefile configure .ci .clang-* .gitignore \
                         bench cli docs examples include kernels lib man mk packaging tests tuner)

# With one time, owner and order for all files, the same sources give the same archive anywhere.
SOURCE_DATE_EPOCH ?= 946684800

dist: ## write the source archive, libspkernels-VERSION.tar.gz
	tar -c -I 'gzip -n' -f $(call quote,$(ARCHIVE)) --format=gnu --transform 's|^|$(DIST)/|' --sort=name \
	    --mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX,a-s \
	    --exclude='lib/libspkernels*.*' --exclude='include/spkernels_tuned.h*' \
	    --exclude=__pycache__ $(DIST_FILES)

# Each takes minutes, so CI leaves them out.
RELEASE_SCRIPTS := tests/build/dist.sh tests/build/minimal.sh

check-dist: ## build, tune, install and use the last commit, as an archive and as a clone
	@$(SCRIPT_ENV) tests/build/dist.sh

check-minimal: ## run the README's commands in a new Debian root; needs root and debootstrap
	@MAKEFLAGS= tests/build/minimal.sh

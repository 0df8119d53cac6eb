#!/bin/sh
# configure's errors, and what make rebuilds, on the source archive cut down to a few files.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BUILD MAKEFLAGS MAKELEVEL

fail() {
    echo "failed: $*" >&2
    exit 1
}

# refuses TEXT OPTION...: configure fails, with TEXT in its message.
refuses() {
    text=$1
    shift
    ! ./configure "$@" >log 2>&1 || fail "configure accepted $*"
    grep -q -- "$text" log || fail "configure $* did not say $text"
}

# rebuilds NAMES [VARIABLE=VALUE]...: the objects that make compiles are these.
rebuilds() {
    expected=$1
    shift
    make lib/libspkernels.a "$@" >log
    made=$(sed -n 's|^  CC .*/\(.*\)\.o$|\1|p' log | sort | xargs)
    [ "$made" = "$expected" ] || fail "compiled '$made', not '$expected'"
    make -q lib/libspkernels.a "$@" || fail 'a second make has work to do'
}

make -s dist ARCHIVE="$work/source.tar.gz"
cd "$work"
tar -xzf source.tar.gz --strip-components=1
touch Makefile
chmod go= README.md
make -s dist ARCHIVE=again.tar.gz
cmp source.tar.gz again.tar.gz || fail 'the archive depends on times or permissions'
find kernels lib -name '*.c' ! -path lib/core/memory.c ! -path lib/core/status.c \
    ! -path lib/autotune/compiled.c -delete

refuses 'unknown option --with-magic' --with-magic
refuses 'absolute path' --prefix=here
refuses 'no /nowhere/include/hwloc.h' --with-hwloc=/nowhere
refuses 'no /nowhere/bin/mpicc' --with-mpi=/nowhere MPICC=
refuses 'cannot build without: mpi' --with-mpi MPICC=false
refuses 'cannot build without: cc' CC=false

./configure --without-cunit --without-fortran --prefix="/opt/\$a" >log
rebuilds 'compiled memory status'
touch lib/core/memory.h
make lib/libspkernels.a >log
grep -q memory.o log || fail 'a changed header was missed'
echo '#define SPK_TUNED_RECORDS' >include/spkernels_tuned.h
rebuilds compiled
rm include/spkernels_tuned.h
rebuilds compiled
rebuilds 'compiled memory status' CFLAGS=-O1
rm lib/core/memory.c
rebuilds '' CFLAGS=-O1
! ar t lib/libspkernels.a | grep memory || fail 'a removed source is still in the library'

make check 2>&1 | grep -q 'need CUnit' || fail 'make check did not name CUnit'
make build/install/spkernels.pc >log
grep -qF "/opt/\$a" build/install/spkernels.pc || fail 'the prefix was read as make syntax'
echo passed

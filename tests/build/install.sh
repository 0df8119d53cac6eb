#!/bin/sh
# Installs into a temporary folder, and uses the result in each documented way.
set -eu
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH
prefix="$work/a prefix" lib="$work/a prefix/lib64"

fail() {
    echo "failed: $*" >&2
    exit 1
}

run_make() {
    MAKEFLAGS='' make -s -C "$root" BUILD="$BUILD" STAGE="$work/stage" prefix="$prefix" \
        libdir="$lib" LDCONFIG=true "$@" >/dev/null
}

# A package is staged under DESTDIR, and then moved into place.
run_make install DESTDIR="$work/package"
[ ! -e "$prefix" ] || fail 'DESTDIR was ignored'
mv "$work/package$prefix" "$prefix"
cd "$work"

"$prefix/bin/spk" poisson 8 >/dev/null
cmp "$root/man/spk.1" "$prefix/share/man/man1/spk.1"
ldd "$prefix/bin/spk" | grep -q "libspkernels.so.0 => $prefix/" || fail 'spk loads another library'
! ldd "$lib/libspkernels.so" | grep fortran || fail 'C programs would need a Fortran runtime'
! nm -D --defined-only "$lib/libspkernels.so" |
    grep -vE ' (SPKERNELS_|(spk_|iccg_|OAT_|oat_|__spkernels_MOD_).*@SPKERNELS_0|spki_.*@SPKERNELS_PRIVATE)' ||
    fail 'internal names are exported'

echo '-lspkernels alone'
$CC -I"$prefix/include" "$root/examples/solve.c" -L"$lib" -lspkernels -o plain
LD_LIBRARY_PATH=$lib ./plain
if [ -n "$FC" ]; then
    $FC -I"$prefix/include" "$root/examples/solve.f90" -L"$lib" -lspkernels -o fortran
    LD_LIBRARY_PATH=$lib ./fortran
    echo 'the installed Fortran source'
    $FC "$prefix/include/spkernels.f90" "$root/examples/solve.f90" -L"$lib" -lspkernels -o source
    LD_LIBRARY_PATH=$lib ./source
fi

# A marked source, which includes a header beside itself.
mkdir src
echo '#define NOT_RUN 1' >src/local.h
cat >src/marked.c <<'END'
#include "local.h"
int main(void)
{
    int status = NOT_RUN;
#pragma exprof begin work
    status -= NOT_RUN;
#pragma exprof end work
    return status;
}
END

echo 'CMake'
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(user C)
find_package(spkernels $(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --modversion spkernels) REQUIRED)
foreach(kind spkernels static)
  add_executable(\${kind} "$root/examples/solve.c")
  target_link_libraries(\${kind} spkernels::\${kind})
endforeach()
spkernels_translate(translated src/marked.c TARGET marked OPTIONS --language c)
add_executable(marked \${translated})
target_compile_options(marked PRIVATE -Werror=unknown-pragmas)
target_link_libraries(marked spkernels::spkernels)
END
cmake -B cmake -Dspkernels_DIR="$lib/cmake/spkernels" >/dev/null
MAKEFLAGS='' cmake --build cmake >/dev/null
cmake/spkernels
cmake/static
cmake/marked

# eval reads the escapes that pkg-config puts in a path with a space.
echo 'pkg-config'
export PKG_CONFIG_PATH="$lib/pkgconfig"
eval "$CC \"\$root/examples/solve.c\" $(pkg-config --cflags --libs spkernels) -o shared"
./shared
eval "$CC \"\$root/examples/solve.c\" \"\$lib/libspkernels.a\" -Wl,--as-needed \
    $(pkg-config --cflags --libs --static spkernels) -o static"

echo 'the Make rule of the manual'
sed -n '/^SPK :=/,/^-include/p' "$root/docs/directives.md" >Makefile
MAKEFLAGS='' make -s CFLAGS=-Werror=unknown-pragmas translated/src/marked.o
eval "$CC translated/src/marked.o $(pkg-config --libs spkernels) -o marked"
./marked

if [ -n "${MPIRUN-}" ]; then
    echo 'MPI'
    $MPIRUN -n 2 "$prefix/bin/spk-mpi" poisson 8 >/dev/null
    eval "$CC \"\$root/examples/mpi/solve.c\" $(pkg-config --cflags --libs spkernels_mpi) -o ranks"
    $MPIRUN -n 2 ./ranks
    eval "$CC \"\$root/examples/mpi/solve.c\" \"\$lib/libspkernels_mpi.a\" \"\$lib/libspkernels.a\" \
        -Wl,--as-needed $(pkg-config --cflags --libs --static spkernels_mpi) -o ranks"
    $MPIRUN -n 2 ./ranks
    echo "add_executable(ranks \"$root/examples/mpi/solve.c\")
        target_link_libraries(ranks spkernels::mpi)" >>CMakeLists.txt
    MAKEFLAGS='' cmake --build cmake >/dev/null
    $MPIRUN -n 2 cmake/ranks
    if [ -n "$FC" ]; then
        $MPIFC "$prefix/include/spkernels_mpi.f90" -I"$prefix/include" \
            "$root/examples/mpi/solve.f90" -L"$lib" -lspkernels_mpi -lspkernels -o ranks
        LD_LIBRARY_PATH=$lib $MPIRUN -n 2 ./ranks
    fi
fi

run_make uninstall
[ -z "$(find "$prefix" ! -type d)" ] || fail 'uninstall left files'
./static

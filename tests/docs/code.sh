#!/bin/sh
# The manual's C, C++ and Fortran compile against the real headers and module, and its directives
# translate. The variables that a page's fragments take for granted are declared in context/.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The pkg-config modules of the other libraries that a source uses.
modules() {
    sed -n -e 's|^#include <spkernels/mpi.h>.*|mpi|p' -e 's|^#include <petsc.*|PETSc mpi|p' \
        -e 's|^#include <Eigen/.*|eigen3|p' "$1" | sort -u
}

# shellcheck disable=SC2086 # Commands, flags and modules are lists of words.
compile() {
    case $1 in
    *.c) command=${CC:+$CC -std=c11 -pedantic-errors -Werror} ;;
    *.cpp) command=${CXX:+$CXX -std=c++14} ;;
    *.f90) command=${FC:+$FC -I$BUILD/mod -J$scratch} ;;
    esac
    needs=$(modules "$1")
    if [ -z "$command" ] || { [ -n "$needs" ] && ! pkg-config --exists $needs; }; then
        echo "SKIPPED: ${1##*/} needs ${needs:-its compiler}"
        return
    fi
    flags=$([ -z "$needs" ] || pkg-config --cflags-only-I $needs | sed 's/\(^\| \)-I/ -idirafter /g')
    $command -Iinclude $flags -fsyntax-only "$1"
    compiled=$((compiled + 1))
}

for page in README.md docs/*.md; do
    name=$(basename "$page" .md)
    awk -v out="$scratch/$name" -v context="tests/docs/context/$name" -f tests/docs/blocks.awk "$page"
done

compiled=0
for source in "$scratch"/*; do
    if grep -q -i -E '^(#pragma (oat|exexec|exprof)|!OAT\$) ' "$source"; then
        "$SPK" translate "$source" -o "$scratch/translation" >/dev/null
        mv "$scratch/translation" "$source"
    fi
    compile "$source"
done
echo "$compiled blocks compile"

#!/bin/sh
# The patch in CONTRIBUTING.md applies to a copy of its one file, which then compiles.
set -eu
command -v git >/dev/null || {
    echo "SKIPPED: applying the patch needs git"
    exit
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

source=kernels/spmv/spmv.c
mkdir -p "$scratch/${source%/*}"
cp $source "$scratch/$source"
git -C "$scratch" --git-dir=none apply <CONTRIBUTING.md
grep -q '"crs-dot"' "$scratch/$source"
$CC -std=c11 -I. -DSPKI_ISA=baseline -Wall -Wextra -Werror -fsyntax-only "$scratch/$source"
echo "the example of a variant applies and compiles"

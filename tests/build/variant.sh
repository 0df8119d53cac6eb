#!/bin/sh
# The patch in CONTRIBUTING.md changes one file, and the library then lists and runs its variant.
set -eu
command -v git >/dev/null || {
    echo "SKIPPED: applying the patch needs git"
    exit
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

kernel=kernels/spmv/spmv.c
mkdir -p "$work/${kernel%/*}"
cp $kernel "$work/$kernel"
git -C "$work" --git-dir=none apply <CONTRIBUTING.md

cat >"$work/user.c" <<'END'
#include <spkernels.h>
#include <string.h>

int main(void)
{
    const int row_ptr[] = {0, 5, 6}, col[] = {0, 1, 2, 3, 4, 1};
    const double val[] = {1, 2, 3, 4, 5, 6}, x[] = {5, 4, 3, 2, 1};
    double y[] = {1, 2};
    spk_matrix *a;
    spk_spmv_plan plan;
    return strcmp(spk_variant_name("spmv", 0), "crs-dot") != 0 ||
           spk_matrix_from_crs(2, 5, row_ptr, col, val, &a) != SPK_OK ||
           spk_spmv_prepare(a, &plan) != SPK_OK || strcmp(plan.variant, "crs-dot") != 0 ||
           spk_spmv(a, 2, x, 3, y) != SPK_OK || y[0] != 73 || y[1] != 54;
}
END

# The patched file takes the place of the archive's baseline kernels.
folder=$BUILD/lib
[ "$BUILD" != build ] || folder=lib
# shellcheck disable=SC2046 # The libraries are a list of words.
$CC -std=c11 -I. -Iinclude -DSPKI_ISA=baseline -Wall -Wextra -Werror -fopenmp -o "$work/user" \
    "$work/user.c" "$work/$kernel" "$folder/libspkernels.a" \
    $(sed -n 's/^\(LDFLAGS\|DEP_LIBS\) *[:?]*= //p' "$BUILD/config.mk") -lm
SPK_ISA=baseline SPK_PIN=spmv=crs-dot "$work/user"
echo "the example of a variant applies and works"

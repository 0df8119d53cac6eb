#!/bin/sh
# From a results file to a solve's plan, through `make tune`. Nothing is timed.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
built=$(realpath "$BUILD")
unset BUILD MAKEFLAGS SPK_PIN SPK_TUNE_PATH
export SPK_ISA=baseline OMP_NUM_THREADS=2

# plans ORDERING N: the model problem on N^3 cells is solved in this ordering.
plans() {
    build/bin/spk poisson "$2" --json | grep -q "\"ordering\": \"$1\"" && return
    echo "failed: poisson $2 did not get the ordering $1" >&2
    exit 1
}

# results FOLDER ORDERING: a record that serves 20^3 cells and not 30^3.
results() {
    mkdir "$1"
    printf 'spkernels-tuning 1\n%s baseline iccg grid 2 50000 25000 100000 90 ordering=%s\n' \
        "$cpu" "$2" >"$1/written.tune"
}

make -s dist ARCHIVE="$work/source.tar.gz"
cd "$work"
tar -xzf source.tar.gz --strip-components=1
# The archive's files are dated early, so the objects that "all" built serve, but for the tuned one.
mkdir build
cp -a "$built/config.mk" "$built/values" "$built/obj" build
[ ! -d "$built/mod" ] || cp -a "$built/mod" build
rm -f build/obj/lib/autotune/compiled.o build/obj/tuner/main.o
make -j"$(nproc)" >log
cpu=$(build/bin/spk info --json | sed 's/.*"cpu": "\([^"]*\)".*/\1/')
default=$(build/bin/spk poisson 30 --json | sed 's/.*"ordering": "\([^"]*\)".*/\1/')

results tuning mc
results mine cm
printf 'spkernels-tuning 1\n%s baseline region loop 2 64 64 64 50 mb=3\n' "$cpu" >tuning/loop.tune
make tune TUNE_SECONDS=0 >log
plans mc 20
plans "$default" 30
(export SPK_TUNE_PATH=mine && plans cm 20)

# A user's region gets its compiled record too.
cat >region.c <<'END'
#include <spkernels.h>
int main(void)
{
    spk_region *region;
    spk_run run;
    return spk_region_create("loop", SPK_MOMENT_INSTALL, 0, &region) ||
           spk_region_add_range(region, "mb", 1, 8, 1) || spk_region_begin(region, 999, &run) ||
           run.value[0] != 3;
}
END
$CC -Iinclude region.c -Llib -lspkernels -o region
LD_LIBRARY_PATH=lib ./region

# Another type of node's file joins the header, and a job on one core still gets this type's.
printf 'spkernels-tuning 1\nother-cpu baseline iccg grid 2 50000 25000 100000 90 ordering=cm\n' \
    >tuning/other.tune
pids=
for job in 1 2 3 4; do
    build/bin/spk-tuner 0 tuning shared.h >"log.$job" &
    pids="$pids $!"
done
for pid in $pids; do wait "$pid"; done
grep -q other-cpu shared.h
grep -q "$cpu" shared.h
(export OMP_NUM_THREADS=1 && plans mc 20)

make install prefix="$work/prefix" LDCONFIG=true >log
prefix/bin/spk poisson 20 --json | grep -q '"ordering": "mc"'
cmp tuning/written.tune prefix/share/spkernels/tuning/written.tune
make uninstall prefix="$work/prefix" LDCONFIG=true >log
[ -z "$(find prefix ! -type d)" ]

# Kept options reach their own family and instruction set, and no other.
family=$(sed -n 's/^CC_FAMILY *:*= *//p' build/config.mk)
echo "${family}_baseline_spmv_FLAGS := -DKEPT" >build/tuned-flags.mk
[ "$(make -n V=1 | grep -e '-DKEPT.* -c ' | sed 's/.* -o //')" = build/obj/kernels/spmv/spmv.baseline.o ]
rm build/tuned-flags.mk

echo damage >>tuning/written.tune
make tune >log 2>&1 && exit 1
grep -q 'written.tune:3:' log
make >log
plans mc 20

make untune >log
build/bin/spk info --json | grep -q '"tuned": false'

build/bin/spk-tuner 0 mine include/spkernels_tuned.h >log
make clean >log
[ -s mine/written.tune ]
[ -s include/spkernels_tuned.h ]

#!/bin/sh
# spk-mpi wave says and writes what spk wave does.
# shellcheck source=tests/mpi/common.sh
. "$(dirname "$0")/common.sh"

# What is left of the output without timings and ranks.
words() {
    sed -E '/^(ran|ranks) |are idle$/d; s/spk-mpi/spk/
        s/"(ranks_per_axis": [^]]*]|(ranks|variant|threads|bytes|seconds|updates_per_second)": [^,]*), //g' out err
}

# both CODE RANKS PER_AXIS ARGUMENT... runs each program, with the file "input" as standard input.
both() {
    code=$1 ranks=$2 per_axis=$3
    shift 3
    rm -rf r alone
    mkdir r
    spk "$code" wave -o r "$@" <input
    words >said
    mv r alone
    mkdir r
    across "$ranks" "$code" wave -o r --ranks "$per_axis" "$@" <input
    words | diff said - || fail 'the output differs'
    diff -r alone r || fail 'the files differ'
}

# volume FILE LOW HIGH: float32 that varies along every axis, from those two leading bytes up.
volume() {
    awk -v low="$2" -v high="$3" 'BEGIN { for (n = 0; n < 48 * 30 * 16; n++)
        printf "%c%c%c%c", 1, 1 + n % 251, low + n % 37, high }' >"$1"
}

# A receiver lies in every plane of cells along each axis, and so beside every cut.
awk 'BEGIN { for (i = 0; i < 47; i++) print 50 * i + 25 * (i % 2), 50 * (i % 30), 50 * (i % 16) }' \
    >stations
printf 'thickness vp vs rho q\n130 3000 1700 2200 20\n260 1500 0 1000 90\n0 4096 2048 2048 80\n' >input
printf '0.01 0\n0.03 1\n0.05 -1\n0.07 0\n' >pulse
volume vp 128 69
volume vs 1 69
volume q 1 66
grid='--grid 48,30,16 --spacing 50 --sponge 3 --steps 45 --snapshots 2 --receivers stations'
sources='--source 800,750,400 --fault 30,60,90,1e15 --source 1575,425,0 --force 1,2,3e12 --wavelet pulse'
layered="$grid $sources --layers -"
gridded="$grid $sources --vp vp --vs vs --density vs --q q"

# shellcheck disable=SC2086
{
    both 0 1 0,0,0 $layered
    both 0 2 1,1,2 $layered --json
    has out '"ranks_per_axis": [1, 1, 2]'
    both 0 3 3,1,1 $gridded --absorbing-top
    both 0 7 0,0,0 $layered
    both 0 7 1,2,3 $gridded --slice-time 0.03
    has err 'among 6 of the 7 ranks'

    # Of two bad cells, the first in the file is in the second rank's block.
    for cell in $((48 * 29 + 5)) $((48 * 30)); do
        printf '\1\1\200\305' | dd of=vp bs=4 seek=$cell conv=notrunc 2>/dev/null
    done
    both 2 2 1,2,1 $gridded
    has err 'cell (5, 29, 0)'
    both 3 3 0,0,0 $layered --receivers missing --json
}

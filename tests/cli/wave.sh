#!/bin/sh
# spk wave: its readers, its warnings and its files.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

# small CODE ARGUMENT... runs on a small grid, with a source in its middle.
small() {
    code=$1
    shift
    spk "$code" wave --grid 16,14,12 --spacing 50 --sponge 3 --steps 28 --dt 0.005 --kupper 0.25 \
        --source 400,350,250 -o r "$@"
}

blast() {
    code=$1
    shift
    small "$code" --explosion 1e12 --receiver A,500,450,100 "$@"
}

# same_as FILE compares the seismograms, to a part in 10^4 of the largest value.
same_as() {
    paste -d, "$1" r/seismograms.csv | awk -F, 'NR > 1 {
        for (i = 2; i <= NF / 2; i++) {
            if ($i ^ 2 > peak) peak = $i ^ 2
            if (($i - $(i + NF / 2)) ^ 2 > error) error = ($i - $(i + NF / 2)) ^ 2
        } } END { exit !(peak > 0 && error < 1e-8 * peak) }' || fail "the seismograms are not $1"
}

# word TYPE FILE INDEX VALUE checks a number of four bytes, to a part in 10^5.
word() {
    od -An -t"$1" -j$((4 * $3)) -N4 "$2" |
        awk -v x="$4" '{ near = ($1 - x) ^ 2 <= 1e-10 * x ^ 2 } END { exit !near }' ||
        fail "word $3 of $2 is not $4"
}

# raw FILE BYTES repeats them for each cell of the small grid.
raw() {
    # shellcheck disable=SC2046,SC2059
    printf "$2%.0s" $(seq $((16 * 14 * 12))) >"$1"
}

spk 0 wave --steps 2
has out 'demonstration'
has out 'wave-output/wave.svg'
[ -s wave-output/R006.Z.sac ] || fail 'the demonstration has no seismograms'

# An explosion first moves the ground away from itself: here north, east and up.
blast 0 --vp 4096 --vs 2048 --density 2048 --snapshots 2 --json
is_json
has out '"warnings": []'
has out '"r/snapshot_0002.vtk"'
has r/seismograms.csv 'time,north_A,east_A,up_A'
awk -F, 'NR == 20 { exit !($1 == 0.0925 && $2 > 0 && $3 > 0 && $4 > 0) }' r/seismograms.csv ||
    fail 'the first motion is wrong'
cp r/seismograms.csv uniform
word f4 r/A.Z.sac 0 0.005
word f4 r/A.Z.sac 5 0.0025
word f4 r/A.Z.sac 51 45
word f4 r/A.Z.sac 58 0
word f4 r/A.E.sac 57 90
word d4 r/A.Z.sac 79 28
word f4 r/A.Z.sac $((158 + 27)) "$(tail -n 1 uniform | cut -d, -f4)"
has r/snapshot_0001.vtk 'at 0.0675 s'
has r/snapshot_0002.vtk 'DIMENSIONS 16 14 12'
has r/wave.svg '</svg>'

# Raw files, of 4096 and 2048 in little-endian order.
raw vp '\0\0\200\105'
raw vs '\0\0\0\105'
raw swapped '\105\200\0\0'
raw negative '\0\0\200\305'
cat vp vp >double
blast 0 --vp vp --vs vs --density vs
same_as uniform
blast 2 --vp double --vs vs --density vs
has err 'has 21504 bytes, but 16 x 14 x 12 values of float32 take 10752; it looks like float64'
blast 3 --vp swapped --vs vs --density vs
has err 'bytes swapped'
blast 2 --vp negative --vs vs --density vs
has err 'vp is -4096'
blast 2 --vp vs --vs vp --density vs
has err 'exchanged'

# One model, however it is written.
blast 0 --layer 0,3000,1700,2200,20 --layer '130 4096 2048 2048 80'
cp r/seismograms.csv layered
for text in '0\t3000\t1700\t2200\t20\r\n\r\n1.3D+02\t4096\t2048\t2048\t80 # rock' \
    '\357\273\277"Depth (m)";Vp;Vs;Rho;Qs;\n0;3000;1700;2200;20;\n130;4096;2048;2048;80;\n;;;;;' \
    '# A basin\n# thickness (m) vs vp rho qs qp\n130 1700 3000 2200 20 40\n0 2048 4096 2048 80 160'; do
    # shellcheck disable=SC2059
    printf "$text" >layers
    blast 0 --layers layers
    same_as layered
done

# refused TEXT CAUSE
refused() {
    # shellcheck disable=SC2059
    printf "$1" >layers
    blast 3 --layers layers
    has err "$2"
}
refused '0 3000,5 1700 2200\n' 'decimals with a point'
refused '\377\3760\0' 'UTF-16'
refused '0\0 \0' 'UTF-16'
refused 'depth_km vp vs rho\n0 3000 1700 2200\n' 'km'
refused '0 3000 1700 2200 20\n130 4096 2048 2048\n' 'line 2: the lines above have 5 fields'
refused '0,3000,1700,2200\n#REF!,4096,2048,2048\n' '"#REF!" is not'
refused '# nothing\n' 'no rows'
blast 2 --layer 130,3000,1700,2200
has err '--thickness'

# A thrust that strikes north has its tension vertical, and its pressure east and west.
rock='--layer=0,4096,2048,2048'
small 0 $rock --receiver 500,450,100 --moment 0,-1e12,1e12,0,0,0
cp r/seismograms.csv thrust
small 0 $rock --receiver 500,450,100 --fault 0,45,90,1e12
same_as thrust
small 0 $rock --receiver 500,450,100 --moment 0,0,0,0,0,-1e12 --moment 0,0,0,1e12,0,0
cp r/seismograms.csv slips
small 0 $rock --receiver 500,450,100 --fault 0,90,90,1e12 --source 400,350,250 --fault 0,90,0,1e12
same_as slips

awk 'BEGIN { pi = atan2(0, -1); print "time,value"
    for (i = 0; i <= 400; i++) print i / 1600 "," 3 * pi * sin(pi * i / 400) ^ 3 }' >pulse
blast 0 $rock --wavelet pulse
same_as uniform
printf '0 0\n0.1 1\n0.3 0\n' >uneven
blast 3 $rock --wavelet uneven
has err 'line 3'
printf '0 0\n0.1 0\n' >silent
blast 3 $rock --wavelet silent
has err 'every sample is zero'

blast 0 --layer 0,4.1,2.0,2.2 --source 0,0,0 --force 0,0,1 --ricker 1 --receiver 750,0,0
for warning in km/s g/cm3 'too coarse' 'source 2 is inside the sponge' 'half over' '"R002"'; do
    has err "$warning"
done

# Names stay text.
blast 0 $rock --receiver '"../=a,""<b>&",300,300,0'
has r/seismograms.csv ',"up_../=a,""<b>&"'
has r/wave.svg '../=a,&#34;&#60;b&#62;&#38;'
[ -s 'r/%2E.%2F%3Da%2C%22%3Cb%3E%26.Z.sac' ] || fail 'the name was not encoded'
printf 'Mt Fuji\t300\t300\t0\n007 300 350 0\n' >stations
blast 0 $rock --receivers stations
has r/seismograms.csv 'up_Mt Fuji,north_007'
blast 2 $rock --receiver a,300,300,0
has err 'two receivers'

# The GPU is started only if asked for, and "auto" runs with or without one.
blast 0 $rock --device auto
blast 0 $rock --device cpu --json
has out '"cpu"'
blast 2 $rock --device tpu
has err 'no device "tpu"'

# Nothing is written or lost by a run that cannot finish.
echo 'B 300 300 0' | tee stations >r/seismograms.csv
blast 2 $rock --receivers r/seismograms.csv
has err 'is an input'
cmp stations r/seismograms.csv
mkdir -p blocked/wave.svg
blast 3 $rock -o blocked
[ "$(ls -A blocked)" = wave.svg ] || fail 'files were left behind'
blast 2 $rock --dt 0.1 -o unmade --json
is_json
blast 2 $rock --receiver FAR,9999,0,0 -o unmade
has err 'receiver "FAR"'
[ ! -e unmade ] || fail 'a refused run made its folder'
blast 5 $rock --grid 100000x100000x100000
small 2 $rock
has err '--explosion'

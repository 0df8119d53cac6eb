#!/bin/sh
# spk tune and spk report. The limits are far away and the problems tiny, so no tune is cut short.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
export OMP_NUM_THREADS=1

# choose OPERATION CHOICES rewrites what won, so that a run that takes the record shows it.
choose() {
    sed -i "/ $1 /s/[^ ]*\$/$2/" "$folder"/*.tune
}

mtx spd.mtx 'coordinate real symmetric' '3 3 5' '1 1 4' '2 1 -1' '2 2 4' '3 2 -1' '3 3 4'
mtx wide.mtx 'coordinate real general' '2 3 2' '1 1 1' '2 3 1'
folder="it's mine"
spk 0 tune spd.mtx wide.mtx --wave 12,10,8 --himeno 6,6,8,2 -o "$folder" --seconds 600
has out 'not tuned: '
[ "$(grep -c ' spmv \| iccg \| wave \| jacobi ' "$folder"/*.tune)" = 5 ] || fail 'expected five records'
has "$folder/report.html" 'Roofline'
has "$folder/report.html" 'spmv=crs'

eval "$(grep 'export SPK_TUNE_PATH' out)"
choose iccg ordering=mc
choose wave wave=fused
spk 0 solve spd.mtx --json
has out '"ordering": "mc"'
spk 0 wave --grid 12,10,8 --spacing 10 --steps 1 --sponge 0 --vp 3000 --vs 1700 --density 2200 \
    --source 50,50,40 --explosion 1 --json
has out '"variant": "fused"'

choose iccg ordering=best,speed=2,threads=1
spk 0 info
has out 'skipped: ordering=best, since this build has no such variant'
has out 'skipped: speed=2, since this build has no such parameter'
spk 0 info --json
is_json
has out '"skipped": ["ordering", "speed"]'
spk 0 solve spd.mtx

# With no folder named, both commands take SPK_TUNE_PATH's. A bad matrix stops no other problem.
echo rubbish >bad.mtx
spk 3 tune --stress 8,8,8 bad.mtx --threads 2 --seconds 600 --json
is_json
has out '"on_path": true'
has err bad.mtx
grep -q ' stress [a-z-]* *2 *512 ' "$folder"/*.tune || fail 'no record for two threads'
spk 0 report --json
is_json
between records 6 6
rm "$folder"/*.tunelog
spk 0 report "$folder" -o -
has out 'have no log'
has out 'speed=2'
unset SPK_TUNE_PATH

# How far so short a tune gets depends on the machine.
"$SPK" tune -o whole --seconds 0.5 --json >out 2>err || [ $? = 1 ] || fail 'the whole tune failed'
is_json
has whole/*.tunelog 'machine '

spk 2 tune spd.mtx
has err SPK_TUNE_PATH
spk 2 tune -o a:b
spk 2 tune -o new --seconds 0
spk 2 tune -o new --wave 8,8
spk 2 tune -o new --stress 8,8,0
spk 2 tune -o new --dgemm 200,200,200,TX
spk 2 tune -o new --sgemm 8,8,8
has err 'small product'
spk 3 tune -o new missing.mtx
spk 3 report new
[ ! -e new ] || fail 'a refused command made its folder'
spk 1 tune -o new --wave 12,10,8 --seconds 1e-9
echo damage >>new/"$(cd new && echo *.tune)"
spk 3 tune -o new spd.mtx
has err '.tune:3:'

#!/bin/sh
# exprof on CUDA's launches, with a mock of the runtime and the host's C++ compiler.
root=$PWD
. tests/cli/common.sh

printf '%s\n' 'void f() {' '#pragma exprof begin r' 'a = 1, k<<<1, 1>>>();' '#pragma exprof end r' \
    'k<<<1, 1>>>();' '}' >untimed.cu
spk 0 translate untimed.cu -o timed.cu
has err 'untimed.cu:3:9: warning: this launch is not timed'
! grep -q spk_profile_cuda timed.cu || fail 'a launch outside the region is timed'

[ -n "$CXX" ] || { echo 'SKIPPED: this build has no C++' && exit; }
for test in forms mock/logic; do
    source=$root/tests/cuda/profile/$test.cu
    spk 0 translate "$source" -o timed.cu
    sed 's/^\(.*\)<<<\(.*\)>>>/mock_launch(\2), \1/' timed.cu >timed.cpp
    # shellcheck disable=SC2086 # several words
    $CXX -std=c++14 -Wall -Wextra -Wshadow -Werror -I"$root/include" \
        -I"$root/tests/cuda/profile/mock" -iquote "${source%/*}" timed.cpp $SPK_LIBS -o program
    ./program >out 2>err || fail "$test failed"
done
has err 'alert: one: device_seconds is 0.5, which is > 0.3'
has exit.csv '"last_call","launches","device_seconds","registers","static_shared_bytes",'
grep -q ',1,0.001,[0-9]*,[0-9]*,0,0.125$' exit.csv || fail 'the last launch is lost at exit'
has one.json '"launches": 2, "device_seconds": 0.5, "registers": '
has one.json '"dynamic_shared_bytes": 0, "occupancy": 0.125, "counters"'
grep -q '^outer .* 5  *0.750000 .* 100  *0.06$' outer.txt || fail 'the table lacks the figures'

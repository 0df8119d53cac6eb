#!/bin/sh
# A launch, captured and replayed as a user would: on a stand-in for CUDA's runtime, and then on the
# GPU if there is one. make check-gpu runs this.
root=$(pwd)
# shellcheck source=tests/cuda/nvcc.sh
. "$root/tests/cuda/nvcc.sh"
# shellcheck source=tests/cli/common.sh
. "$root/tests/cli/common.sh"
unset SPK_CAPTURE_CALL
export ASAN_OPTIONS=detect_leaks=0:protect_shadow_gap=0

compile() {
    "$NVCC" -I"$include" -Werror=all-warnings -c "$@"
}

# check_replays DRIVER
check_replays() {
    spk 0 replay product.capture
    has out 'launch   grid 782, block 128, shared 0'
    has out 'double val[299998]'
    spk 0 replay product.capture --json
    is_json
    has out '"grid": [782, 1, 1], "block": [128, 1, 1], "shared": 0'
    spk 0 replay product.capture "$1"
    has out 'y: matches exactly'
    spk 0 replay product.capture "$1" --json -- --block 32,1000 --shared 8/thread
    is_json
    has out '"grid": [101, 1, 1], "block": [1000, 1, 1], "shared": 8000, "matches": true'
    spk 1 replay product.capture "$1" -- --grid 700
    has out 'y: MISMATCH'
    spk 2 replay product.capture "$1" -- --set n=100001
    spk 5 replay product.capture "$1" -- --block 2048,64
    has out 'FAILED: the launch failed: invalid'
    has out 'the fastest that matches: grid 1564, block 64'
}

spk 0 translate "$root/tests/cuda/replay/forms.cu" -o forms.cu
[ "$(grep -c warning err)" = 0 ] || fail 'a warning'
# One compilation takes the translation and both of its drivers.
sed 's/^int main(/int other_main(/; s/spk_\(allow\|run_kernel\|arrays_suffice\)\b/other_\1/g' \
    forms_replay_fill.cu >other.cu
printf '#include "%s.cu"\n' other forms_replay_scale >drivers.cu
compile drivers.cu -DSPK_REPLAY_SOURCE='"forms.cu"'

spk 0 translate "$root/examples/directives/product.cu" -o out.cu
compile out.cu -o program.o
compile out_replay_product.cu -o driver.o
compile -x c++ "$root/tests/cuda/replay/runtime.cu" -o runtime.o
for name in program driver; do
    # shellcheck disable=SC2086 # These are lists of words.
    $CC $name.o runtime.o $SPK_LIBS -lstdc++ -o stand_in_$name
    build_cuda $name $name.o
done

./stand_in_program >result
check_replays stand_in_driver
./program >gpu_result
if grep SKIPPED gpu_result; then
    spk 5 replay product.capture driver
    has err 'there is no usable GPU: '
else
    rm product.capture
    ./program | cmp - result
    check_replays driver
fi

#!/bin/sh
# exprof on CUDA's launches, built by nvcc. With no GPU, it checks that the figures are absent.
folder=$PWD/tests/cuda/profile
. tests/cuda/nvcc.sh
. tests/cli/common.sh

spk 0 translate "$folder/forms.cu" -o timed.cu
build_cuda timed -I"$folder" timed.cu
./timed >out 2>err || fail 'the program failed'
cat out
has exit.csv '"launches","device_seconds"'
if grep -q SKIPPED out; then
    has exit.csv ',,,,,,'
elif grep -q ',,' exit.csv; then
    fail 'the last launch is lost at exit'
fi

#!/bin/sh
# spk poisson, against the reference values for 20^3 cells.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

spk 0 poisson 20
has out 'phi(1,1,1) = 5.026928e+03, phi(20,20,20) = 3.684462e+02'
has out 'ordering='
has out 'set-up'

spk 0 poisson 20 --json --ordering cmrcm --colors 20 --factor ic0 --precision double
is_json
between iterations 51 55
between residual 0 1e-8
between phi_first 5026.927 5026.929
between phi_last 368.4461 368.4463
has out '"ordering": "cmrcm"'
has out '"status": "ok", "error": null}'

spk 0 poisson 20 --json --rtol 1e-3 --monitor
between residual 1e-6 1e-3
has err 'iteration 1 '

spk 1 poisson 20 --json --max-iterations 3
is_json
between iterations 3 3
has out '"status": "not converged"'

spk 0 poisson 20 --reproducible --threads 1 -o one.mtx
spk 0 poisson 20 --reproducible --threads 3 -o three.mtx
cmp one.mtx three.mtx

# With no GPU to be seen, only a demand for one fails.
export CUDA_VISIBLE_DEVICES=-1
spk 0 poisson 5 --device auto
has out 'device=cpu'
spk 3 poisson 5 --device gpu
has err 'no GPU can be used'
spk 2 poisson 5 --device tpu

spk 0 poisson 1 -o x.mtx
holds x.mtx 1.5
spk 2 poisson 0
spk 2 poisson 2.5
spk 5 poisson 100000 --json
is_json

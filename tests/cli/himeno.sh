#!/bin/sh
# spk himeno, against the reference value for XS.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

spk 0 himeno xs --sweeps 3
has out '32 x 32 x 64 points'
spk 0 himeno 32 32 64 --sweeps 3 --threads 1 --json
is_json
between gosa 6.20e-3 6.26e-3
between threads 1 1

spk 0 himeno 5 6 7 --device auto
has out 'device=cpu'
spk 2 himeno XS --device tpu
spk 2 himeno XXL
spk 2 himeno 32 32
spk 2 himeno 32 32 2
spk 5 himeno 9000 9000 9000 --json
is_json

export SPK_PIN=jacobi=pointer
spk 0 himeno 5 6 7
has out 'jacobi=pointer'

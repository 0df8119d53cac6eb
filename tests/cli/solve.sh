#!/bin/sh
# spk solve: its files, its answers and its refusals.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

symmetric='coordinate real symmetric' general='coordinate real general' array='array real general'
mtx A.mtx "$symmetric" '3 3 5' '1 1 2' '2 1 -1' '2 2 2' '3 2 -1' '3 3 2'
mtx b.mtx "$array" '3 1' 0 0 4

spk 0 solve A.mtx -o x.mtx
has out 'A times ones'
has x.mtx "%%MatrixMarket matrix $array"
holds x.mtx 1 1 1

spk 0 solve - b.mtx -o - <A.mtx
holds out 1 2 3
has err converged

mtx B.mtx "$array" '3 3' 0 0 4 0 0 0 1 0 1
spk 0 solve A.mtx B.mtx -o X.mtx --json
is_json
between residual 0 1e-8
holds X.mtx 1 2 3 0 0 0 1 1 1

mtx bad.mtx "$array" '3 2' 1 1 1 1 1 inf
spk 4 solve A.mtx bad.mtx
has err 'right-hand side 2'
has err 'row 3'

mtx row.mtx "$array" '1 3' 1 2 3
spk 0 solve A.mtx b.mtx --initial-guess row.mtx --json
between iterations 0 0

# A singular matrix, and a b outside its range.
mtx N.mtx "$symmetric" '2 2 3' '1 1 1' '2 1 -1' '2 2 1'
mtx c.mtx "$array" '2 1' 3 1
mtx ones.mtx "$array" '2 1' 1 1
spk 1 solve N.mtx c.mtx -o x.mtx --json
has out '"status": "inconsistent"'
holds x.mtx 1 1 1
spk 1 solve N.mtx c.mtx -o x.mtx --write-unsolved
holds x.mtx 0.5 -0.5
spk 0 solve N.mtx c.mtx --null-constants
spk 0 solve N.mtx c.mtx --null-space ones.mtx -o y.mtx
holds y.mtx 0.5 -0.5

# refused CODE TEXT ARGUMENT...
refused() {
    status=$1 text=$2
    shift 2
    spk "$status" solve --json -o never.mtx "$@"
    is_json
    has out "$text"
    has err "$text"
    [ ! -e never.mtx ] || fail 'a failure left an output file'
}

refused 3 'absent.mtx: cannot open' absent.mtx
refused 3 'absent/x.mtx: cannot write' A.mtx -o absent/x.mtx
refused 2 'cannot share standard output' A.mtx -o -
refused 2 'only one file' - -
refused 2 'c.mtx: this is 2 x 1' A.mtx c.mtx
refused 2 'must be square' b.mtx
refused 2 'but b has 3' A.mtx B.mtx --initial-guess b.mtx
mtx M.mtx "$general" '2 2 1' '3 1 1'
refused 3 'M.mtx: line 3' M.mtx
mtx M.mtx "$general" '900000000 900000000 1' '1 1 1'
refused 5 'too large' M.mtx
mtx M.mtx "$symmetric" '3 3 3' '1 1 1' '2 2 1' '3 2 0.5'
refused 2 'row 3' M.mtx
mtx M.mtx "$symmetric" '2 2 2' '1 1 1' '2 2 nan'
refused 4 'row 2' M.mtx
mtx M.mtx "$general" '2 2 3' '1 1 2' '2 1 -1' '2 2 2'
refused 4 'it has entry (2, 1) but not (1, 2)' M.mtx
mtx M.mtx "$general" '2 2 4' '1 1 2' '1 2 -0.5' '2 1 -1' '2 2 2'
refused 4 'not symmetric' M.mtx
mtx M.mtx "$symmetric" '2 2 3' '1 1 1' '2 1 2' '2 2 1'
mtx c.mtx "$array" '2 1' 1 -1
refused 4 'not positive definite' M.mtx c.mtx

#!/bin/sh
# spk-mpi solve and poisson say what spk does, once, and every rank has its exit code.
# shellcheck source=tests/mpi/common.sh
. "$(dirname "$0")/common.sh"

# refused RANKS CODE ARGUMENT...
refused() {
    ranks=$1
    shift
    spk "$@"
    mv err said
    across "$ranks" "$@" </dev/null
    sed 's/spk-mpi/spk/g; s/ rank [0-9]*://' err | diff said - || fail 'the message differs'
}

keys() {
    grep -o '"[a-z_]*":' out | grep -v ranks
}

mtx A 'coordinate real symmetric' '4 4 7' '1 1 2' '2 1 -1' '2 2 2' '3 2 -1' '3 3 2' '4 3 -1' '4 4 2'
mtx b 'array real general' '4 2' 0 0 0 5 1 0 0 1
mtx zero 'coordinate real general' '4 2 0'
sed '$s/2$/2,5/' A >comma
sed '$s/2$/nan/' A >nan
sed 's/symmetric/general/' A >triangle

across 7 0 solve A b --initial-guess zero -o x </dev/null
holds x 1 2 3 4 1 1 1 1
across 3 0 solve - -o - <A
holds out 1 1 1 1
[ "$(grep -c '^matrix .* 4 rows, 10 entries' err)" = 1 ] || fail 'the matrix is not described once'

spk 0 poisson 12 --rtol 1e-12 --json -o whole
keys >expected
across 2 0 poisson 12 --rtol 1e-12 --json -o x </dev/null
is_json
keys | diff expected - || fail 'the keys differ'
between ranks 2 2
between entries 11232 11232
has out "\"phi_last\": $(tail -n 1 x),"
# shellcheck disable=SC2046
holds x $(sed 1,2d whole)

refused 3 3 solve comma
refused 2 4 solve triangle
refused 2 4 solve nan
refused 2 3 poisson 3 -o no/folder

# Without mpirun it is one rank.
SPK=$SPK_MPI
spk 1 poisson 12 --max-iterations 1 -o unsolved
[ ! -e unsolved ] || fail 'an unsolved x was written'

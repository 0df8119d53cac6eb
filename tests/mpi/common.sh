# shellcheck shell=sh
# Sourced by the tests of spk-mpi, which $SPK_MPI names and $MPIRUN starts.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"
export OMP_NUM_THREADS=1 LC_ALL=C

# across RANKS CODE ARGUMENT... is spk() under mpirun.
across() {
    ranks=$1 code=$2
    shift 2
    last="$* (on $ranks ranks)"
    rm -f codes
    # shellcheck disable=SC2016
    $MPIRUN -n "$ranks" sh -c '"$@"; echo $? >>codes' sh "$SPK_MPI" "$@" >out 2>err ||
        fail 'mpirun failed'
    [ "$(grep -cx "$code" codes)" = "$ranks" ] || fail "not every rank's exit code is $code"
}

#!/bin/sh
# Random nests, with every candidate forced in turn, must leave the bits that the untranslated
# program leaves. SEEDS lists the seeds, NESTS is the number in each program, and OPTIMISE
# replaces -O0.
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
modules=$(cd "$BUILD" && pwd)/mod
# shellcheck source=tests/cli/common.sh
. "$root/tests/cli/common.sh"
export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
flags="${OPTIMISE:--O0} -fopenmp -ffp-contract=off -Wall -Wextra -Werror -I$here"
openacc='-fopenacc -foffload=disable'
c_openacc=$openacc
if $CC -dM -E - </dev/null | grep -q __clang__; then
    echo 'skipped: the OpenACC copies in C, which need GCC'
    c_openacc=
fi

# Logs the run-time checks' verdicts, to show that the candidates do run.
cat >verdicts.c <<'END'
#include <stdio.h>
int __real_spk_footprint_end(void *footprint);
int __wrap_spk_footprint_end(void *footprint)
{
    const int safe = __real_spk_footprint_end(footprint);
    fputs(safe ? "apart\n" : "overlapping\n", stderr);
    return safe;
}
END
$CC -c verdicts.c
[ -z "$FC" ] || $FC -c -ffree-form -x f95 "$here/driver_f90.inc" -o driver.o

# shellcheck disable=SC2086 # the flags are lists
build() {
    case $1 in
    *.c) compile="$CC $flags $c_openacc -Wno-unknown-pragmas -Wno-unused-parameter -I$root/include" ;;
    *) compile="$FC $flags $openacc -Wno-unused-dummy-argument -fcheck=bounds -I$modules driver.o" ;;
    esac
    $compile "$1" verdicts.o $SPK_LIBS -Wl,--wrap=spk_footprint_end -o "$2" 2>err ||
        fail "$1 does not compile cleanly"
}

# Pins each region's parameters, as far as the region has them.
pins() {
    awk -v wanted="$*" '
        / name nest/ { name = $NF }
        name && /varied|SplitPoint / {
            count = split(wanted, pin, " ")
            for (p = 1; p <= count; p++)
                if (/varied/ ? $0 ~ "[( ]" substr(pin[p], 1, 1) "[,)]" : pin[p] ~ /^loops/)
                    printf "%s%s.%s", (printed++ ? "," : ""), name, pin[p]
        }' "$source"
}

# The regions that have an OpenACC copy, as pins that follow others.
device_pins() {
    tr -d '\n &/'"'" <"translated.$1" | sed 's/name=/\n/g' |
        sed -n 's/^\(nest[0-9]*\)moment.*choose\.device=.*/,\1.device=gpu/p' | tr -d '\n'
}

# agrees PINS
agrees() {
    SPK_PIN=$1 ./translated >result 2>log || fail "it crashed"
    diff expected result >out || fail "$1 changed the answer"
}

compare() {
    source=nests.$1
    awk -v form="$1" -v seed="$2" -v wild="$3" -v count="${NESTS:-10}" \
        -v optimised="${OPTIMISE:-}" -f "$here/nests.awk" >"$source"
    spk 0 translate "$source" -o "translated.$1"
    last="translate, form $1, seed $2, wild $3"
    [ "$3" = 1 ] || ! grep warning: err | grep -qv -e 'on the CPU' || fail "a safe nest lost candidates"
    build "$source" original
    build "translated.$1" translated
    ./original >expected
    on_device=$(device_pins "$1")
    echo "$on_device" >>verdicts
    set -- collapse_2 collapse_all split_i split_j split_k split_i_collapse_2 split_i_collapse_all \
        split_k_collapse_2 original
    for i in 1 2 3; do for j in 1 2 3; do
        for k in 1 2 3; do
            pinned=$(pins i=$i j=$j k=$k loops="$1")
            agrees "$pinned$on_device"
            agrees "$pinned"
        done
        shift
    done; done
    cat log >>verdicts
}

for seed in ${SEEDS:-1}; do
    for form in c ${FC:+f90 f}; do
        compare "$form" "$seed" 0
        compare "$form" "$seed" 1
    done
done
has verdicts device=gpu
has verdicts apart
has verdicts overlapping

#!/bin/sh
# Times marked source, translated and tuned, against the same source untranslated.
# `make bench ARGS=directives` sets SPK, BUILD, CC, FC and SPK_LIBS. ONLY is a pattern for the rows' names.
set -eu
root=$PWD
modules=$(cd "$BUILD" && pwd)/mod
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset SPK_PIN SPK_TUNE_PATH
export OMP_NUM_THREADS=1
$CC -O2 -fopenmp -I. -c bench/directives/clock.c -o "$work/clock.o"
cd "$work"

# Puts the file's first region in a loop, which the clock ends.
repeated() {
    awk -v c="$(case $1 in *.c) echo 1 ;; esac)" '
        NR == 1 && c { print "#include \"bench/directives/clock.h\"" }
        { outer = tolower($0) ~ /(install|static|dynamic) .*region/ }
        outer && /start/ && !seen++ {
            print c ? "while (bench_lap_()) {" : "      block\n      integer, external :: bench_lap\n      do while (bench_lap() /= 0)"
        }
        { print }
        outer && /region end/ && !closed++ { print c ? "}" : "      end do\n      end block" }' "$1"
}

# shellcheck disable=SC2086 # the compilers and flags are lists
build() {
    case $1 in *.c) compile="$CC -I$root -I$root/include" ;; *) compile="$FC -I$modules -I$root/include" ;; esac
    $compile -O3 -fopenmp "$1" clock.o $SPK_LIBS -lm -o "$2"
}

# row NAME FILE SIZE...
row() {
    name=$1 suffix=${2##*.}
    # shellcheck disable=SC2254 # it is a pattern
    case $name in ${ONLY:-*}) ;; *) return ;; esac
    [ "$suffix" = c ] || [ -n "$FC" ] || return 0
    repeated "$2" >"plain.$suffix"
    "$SPK" translate "plain.$suffix" -o "tuned.$suffix"
    build "plain.$suffix" plain
    build "tuned.$suffix" tuned
    printf '%-32s' "$name"
    shift 2
    for size; do
        # In turns, so that a change in the machine's load meets both alike.
        for _ in 1 2 3; do
            echo "$(./plain "$size" | tail -n 1) $(./tuned "$size" | tail -n 1)"
        done | awk 'NR == 1 || $1 < a { a = $1 } NR == 1 || $2 < b { b = $2 }
                    END { printf "%11.2f%11.2f%7.2f", 1e6 * a, 1e6 * b, a / b }'
    done
    echo
}

# c_product ARRAYS INDICES NEST
c_product() {
    cat <<END
#include <stdlib.h>
void multiply(int n, double $(echo "$1" | sed 's/@/a/'), double $(echo "$1" | sed 's/@/b/'), double $(echo "$1" | sed 's/@/c/'))
{
#pragma oat call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
#pragma oat install unroll ($2) region start
#pragma oat varied ($2) from 1 to 8
    $3
#pragma oat install unroll ($2) region end
}
int main(int count, char **arguments)
{
    const int n = atoi(arguments[count - 1]);
    double *all = malloc(3 * sizeof(double) * n * n);
    for (int i = 0; i < 3 * n * n; i++)
        all[i] = i % 7;
    void (*volatile call)(int, void *, void *, void *) = (void (*)(int, void *, void *, void *))multiply;
    call(n, all, all + n * n, all + 2 * n * n);
}
END
}

# fortran_product INDICES NEST
fortran_product() {
    cat <<END
subroutine multiply(n, a, b, c)
    real(8) :: a(n, n), b(n, n), c(n, n), s
!OAT\$ call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
!OAT\$ install unroll ($1) region start
!OAT\$ varied ($1) from 1 to 8
    $2
!OAT\$ install unroll ($1) region end
end
character(16) :: argument
real(8), allocatable :: all(:, :)
call get_command_argument(1, argument)
read (argument, *) n
allocate (all(n * n, 3))
call random_number(all)
call multiply(n, all(:, 1), all(:, 2), all(:, 3))
end
END
}

# product NAME COMMAND...
product() {
    title=$1 file=product.c
    [ "$2" = c_product ] || file=product.f90
    shift
    "$@" >$file
    # shellcheck disable=SC2086 # a list
    row "$title" $file $sizes
}

sizes=${SIZES:-97 210}
i='for (int i = 0; i < n; i++)' j='for (int j = 0; j < n; j++)' k='for (int k = 0; k < n; k++)'
flat='c[i * n + j] += a[i * n + k] * b[k * n + j];'
term='c(i, j) = c(i, j) + a(i, k) * b(k, j)'
echo "For n = $sizes: microseconds as written, microseconds tuned, and the gain."
for on in i i,j j,k i,j,k; do
    product "c ijk $on" c_product '*@' $on "$i $j $k $flat"
    product "c ikj $on" c_product '*@' $on "$i $k $j $flat"
    product "c 2-d $on" c_product '@[n][n]' $on "$i $j $k c[i][j] += a[i][k] * b[k][j];"
    product "c scalar $on" c_product '*@' $on \
        "$i $j { double s = c[i * n + j]; $k s += a[i * n + k] * b[k * n + j]; c[i * n + j] = s; }"
    product "fortran ijk $on" fortran_product $on \
        "do i = 1, n; do j = 1, n; do k = 1, n; $term; end do; end do; end do"
    product "fortran jki $on" fortran_product $on \
        "do j = 1, n; do k = 1, n; do i = 1, n; $term; end do; end do; end do"
    product "fortran scalar $on" fortran_product $on \
        "do i = 1, n; do j = 1, n; s = c(i, j); do k = 1, n; s = s + a(i, k) * b(k, j); end do
    c(i, j) = s; end do; end do"
done

echo "The examples' regions, likewise."
for example in "$root"/examples/directives/*; do
    if grep -qi 'oat.* region start' "$example"; then row "example ${example##*/}" "$example" own; fi
done

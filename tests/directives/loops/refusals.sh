#!/bin/sh
# What is left out of a nest's candidates, and what the message says.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

# c KIND LINE... and fortran KIND LINE... write a region, where @ opens a directive.
region() {
    kind=$1
    shift
    echo "@install $kind region start"
    case $kind in unroll*) echo "@varied ${kind#unroll} from 1 to ${depth:-2}" ;; esac
    printf '%s\n' "$@" "@install $kind region end"
}
c() {
    file=nest.c
    {
        echo 'void f(int n, int m, double a[n][n], double *x, double *y, int *map, volatile int *v) {'
        echo 'int i, j, k, p = 0; double s = 0, t = 0;'
        region "$@"
        echo '}'
    } | sed 's/^@/#pragma oat /' >$file
}
fortran() {
    file=nest.f90
    {
        printf '%s\n' 'subroutine f(n, a, x)' 'use elsewhere' 'implicit none' \
            'integer :: n, i, j' 'real :: a(n, n), x(n)'
        region "$@"
        echo 'end'
    } | sed 's/^@/!OAT$ /' >$file
}
says() {
    last="translate $(cat $file)"
    "$SPK" translate $file -o "out.$file" >out 2>err || true
    has err "$1"
}
passes() {
    spk 0 translate $file -o "out.$file"
    ! grep -q 'not unrolled\|left out' err || fail "candidates were left out of $(cat $file)"
}

i='for (i = 0; i < n; i++)' j='for (j = 0; j < n; j++)'
jam() { c 'unroll (i, j)' "$i $j {" "$@" '}'; }

jam 'a[i][j] = a[i - 1][j + 1];'
says "nest.c:6:11: warning: 'i' is not unrolled: 'a[i - 1][j + 1]' may be 'a[i][j]' of an earlier iteration of 'i'"
jam 'a[i][j] = a[i - 1][j - 1] + a[i][j - 1];' && passes
jam 'x[i * m + j] = x[(i - 1) * m + j + 1];' && says "of an earlier iteration of 'i'"
jam 'x[map[j]] += a[i][j];' && says "'x[map[j]]' may be 'x[map[j]]'"
jam 'y[i] += x[map[j]];' && passes
jam 's += a[i][j];' && says "'s' carries a value from one iteration of 'i' to the next"
jam 'if (a[i][j] > 0) t = 1;' && says "'t' is set only under a condition"
jam 'if (a[i][j] > 0) break;' && says "'j' is not unrolled: this jump may leave an iteration early"
jam 'g(a[i][j]);' && says "'i' is not unrolled: what 'g' changes is not known"
jam 'a[i][j] = *v;' && says "'v' is volatile"
jam 'a[i][j] = 0; n--;' && says "the bounds of 'j' depend on 'n', which changes in the loop"
jam 'a[i][j] = 0; j++;' && says "the index 'j' is changed"
jam '*x++ = a[i][j];' && says 'this address cannot be followed'
jam 'x[j] = 0; x += n;' && says "which part of 'x' this is cannot be followed"
jam 'double u[2]; u[0] = a[i][j]; x[i] = u[0];' && says 'the nest declares an array'
jam 'if (j < m) y[i] += x[map[j]];' && says 'restrict would rule that out'
jam 'switch (j) { case 1: x[i] = 0; }' && says 'what this statement does is not known'
jam 'x[i] = t; { double t = 1; y[i] = t; }' && says "two variables are called 't'"
jam '#pragma omp atomic' 'x[i] += 1;' && says 'the loop holds this OpenMP directive'
jam '#ifdef A' 'x[i] = 1;' '#endif' && says "is not unrolled"
c 'unroll (i, j)' "$i for (j = 0; j < i; j++) a[i][j] = 0;" && says "the bounds of 'j' depend on 'i'"
c 'unroll (i)' "$i { $j a[i][j] = 0; x[i] = j; }" && says "the index 'j' is read outside its loop"
c 'unroll (i)' 'for (i = 0; i < t; i++) x[i] = 0;' && says 'does not count in integers'
c 'unroll (i)' 'for (i = 0; i != n; i += 2) x[i] = 0;' && says 'step may not lead to its limit'
c 'unroll (i)' 'for (i = 1; i < n; i *= 2) x[i] = 0;' && says 'it counts no loop of the form'
c 'unroll (i)' 'for (i = 0; i < p++; i++) x[i] = 0;' && says "is not unrolled"
c 'unroll (i)' "$i g(x[i]);" && passes
c 'unroll (i)' '#pragma omp parallel for ordered' "$i x[i] = 0;" && says "OpenMP's 'ordered'"
c 'unroll (i)' '#pragma omp parallel for firstprivate(p)' "$i x[i] = p++;" && says "'p' is firstprivate"
c 'unroll (i)' '#pragma acc parallel loop' "$i x[i] = 0;" && says 'an OpenACC directive'
c 'unroll (i)' "$i {" '#pragma omp simd' "$j a[i][j] = a[i - 1][j - 1]; }" && says 'of an earlier iteration'
c 'unroll (k)' "$i x[i] = 0;" && says "error: no loop in this region has the index 'k'"
c 'unroll (j)' "k = j; $j $i a[k][i] = a[k][i + 1];" && says "of an earlier iteration of 'j'"
c 'unroll (i)' 'for (short i = 0; i < n; i++) x[i] = sizeof(i);' && says 'index may be wider'
depth=65 c 'unroll (i)' "$i x[i] = 0;" && says 'to at most 64'
depth=64 c 'unroll (i, j)' "$i $j a[i][j] = 0;" && says 'the limits are 4096 and 150000'
depth=2

fortran 'unroll (j)' 'do j = 1, n; do i = 1, n' 'a(i, j) = table(i) * scale' 'end do; end do' && passes
says "no function or macro hides code behind 'table';"
fortran 'unroll (j)' 'do j = 1, n; u = 0; do i = 1, n' 'u = u + a(i, j)' 'end do; x(j) = u; end do'
says "the type of 'u' is not declared in this file"
fortran 'unroll (j)' 'do j = 1, n; do i = 1, n' 'a(i, j) = sum(a)' 'end do; end do' && says 'may be'

c LoopFusion "$i for (j = 0; j < i; j++) a[i][j] = 0;"
says "collapse_2 is left out: the bounds of 'j' depend on 'i'"
c LoopFusion "$i $j for (k = 0; k < j; k++) a[i][k] = 0;"
says "collapse_all is left out: the bounds of 'k' depend on 'j'"
c LoopFusion "$i { x[i] = 0; $j x[i] += a[i][j]; }" && says 'nothing is collapsed'
c LoopFusion '#pragma omp parallel for private(j)' "$i $j x[i] += a[i][j];"
says "of an earlier iteration of 'j'"
c LoopFusion '#pragma omp parallel for lastprivate(i, j)' "$i $j a[i][j] = 0;" && says 'is lastprivate'
c LoopFusion 's = 1;' && says 'error: this region has no counted loop'

split() { c LoopFusionSplit "$i $j {" "$@" '}'; }
start='@SplitPointCopyDef region start' end='@splitpointcopydef sub region end'
point='@SplitPoint (i, j)' insert='@SplitPointCopyInsert'
split "$start" 't = x[j];' "$end" 'a[i][j] = t;' "$point" "$insert" 'y[j] += t;' && passes
split 't = x[j];' "$point" 'a[i][j] = t;' && says "split_j is left out: 't' carries a value across"
split 'x[j] = y[j];' "$point" 'y[j + 1] = 0;' && says 'which the split would run later'
split 't = 1;' "$point" 'if (x[j] > 0) t = 2;' && says "the last value of 't' would change"
split "$start" 't = x[j];' "$end" 'x[j] = 0;' "$point" "$insert" 'a[i][j] = t;'
says "'x' changes before SplitPointCopyInsert"
split "$start" 'x[j] = 1;' "$end" "$point" "$insert" && says "to be copied change the array 'x'"
split 'x[j] = 0;' '@SplitPoint (k)' && says "error: no loop around this SplitPoint has the index 'k'"
split "$point" "$insert" && says 'error: no SplitPointCopyDef region comes before this'
split "$start" 't = 1;' && says "error: this has no 'SplitPointCopyDef region end'"
split "$end" && says "error: this has no 'SplitPointCopyDef region start'"
split 'if (m) {' "$point" '}' && says 'error: this directive must stand in a loop'

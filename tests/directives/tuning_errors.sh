#!/bin/sh
# What the translator says of tuning directives that are wrong, or that it cannot honour.
# shellcheck disable=SC2016 # Fortran's directives have dollars
# shellcheck source=tests/cli/common.sh
. tests/cli/common.sh

# In the lines of a case, "@" opens a directive.
# refuses_c MESSAGE LINE...
refuses_c() {
    message=$1
    shift
    printf '%s\n' '#define MACRO 4' 'int f(int n, int b, double *x) {' "$@" '}' | sed 's/^@/#pragma oat /' >in.c
    spk 3 translate in.c -o translated.c
    has err "$message"
}

# says_of_fortran STATUS MESSAGE PREFIX LINE...
says_of_fortran() {
    wanted=$1 message=$2 prefix=$3
    shift 3
    printf '%s\n' "$prefix subroutine f(n, mb, x, y, t)" 'real x(n), y(n, n)' "$@" 'end' | sed 's/^@/!OAT$ /' >in.f90
    spk "$wanted" translate in.f90 -o translated.f90
    has err "$message"
}

start='@static variable (b) region start' end='@static variable (b) region end'
varied='@varied (b) from 1 to 4' body='x[0] = b;'
refuses_c 'in.c:3:20: error: expected unroll, variable, select' '@static unrol (i) region start'
refuses_c 'has no end' "$start" "$varied" "$body"
refuses_c 'has not started' "$end"
refuses_c "expected 'static variable region end'" "$start" "$varied" "$body" '@dynamic select region end'
refuses_c 'varied (b) from 1 to 8' "$start" "$body" "$end"
refuses_c 'n is not among the names' "$start" '@varied (n) from 1 to 4'
refuses_c 'no values from 4 up to 1' "$start" '@varied (b) from 4 to 1'
refuses_c 'at most 4096 values' "$start" '@varied (b) from 1 to 2000000000'
refuses_c 'as in parameter (inout x[n])' "$start" "$varied" '@allocate (gpu)' \
    'for (int i = 0; i < n; i++) x[i] = b;' "$end"
refuses_c 'user-defined is not supported' "$start" '@fitting user-defined n * n'
refuses_c 'samples must rise' "$start" '@fitting least-squares 2 sampled (5-1)'
refuses_c 'expected a clause' "$start" '@nmae x'
refuses_c 'OAT_BPsetName is not supported' '@call OAT_BPsetName("n")'
refuses_c 'only a select region' "$start" '@select sub region start'
refuses_c 'in every sub region' '@static select region start' '@select sub region start' \
    '@according estimated n' '@select sub region end' '@select sub region start' \
    '@select sub region end' '@static select region end'
refuses_c 'MACRO is a macro or a constant' '@static variable (MACRO) region start' \
    '@varied (MACRO) from 1 to 4' 'x[0] = MACRO;' '@static variable (MACRO) region end'
refuses_c 'the region assigns it' "$start" "$varied" 'b++;' "$end"
refuses_c "'return' jumps" "$start" "$varied" 'if (b) return 0;' "$end"
refuses_c "'break' jumps" 'for (;;) {' "$start" "$varied" 'if (b) break;' "$end" '}'
refuses_c "'continue' jumps" 'for (;;) {' "$start" "$varied" 'switch (b) { case 1: continue; }' "$end" '}'
refuses_c "'goto' jumps" 'goto in;' "$start" "$varied" "in: $body" "$end"
refuses_c 'declare it before' "$start" "$varied" 'int t = b;' "$end" 'return t;'
refuses_c 'put braces' 'if (n)' '@OAT_DEBUG = 1' "$body"
refuses_c 'could choose different candidates' "$start" "$varied" '#pragma omp for' \
    "for (int i = 0; i < n; i++) $body" "$end"

start='@static variable (mb) region start' end='@static variable (mb) region end'
varied='@varied (mb) from 1 to 4'
says_of_fortran 3 'procedure that is pure' pure "$start" "$varied" 'x(1) = mb' "$end"
says_of_fortran 3 "'do concurrent' of line 3" '' 'do concurrent (i = 1:n)' 'do j = 1, n' 'end do' "$start" "$varied" 'x(i) = mb' "$end" 'end do'
says_of_fortran 3 "'exit' jumps" '' 'do concurrent (i = 1:n)' 'enddo' 'do' "$start" "$varied" 'if (mb > 1) exit' "$end" 'end do'
says_of_fortran 3 "'cycle' jumps" '' 'outer: do' "$start" "$varied" 'do i = 1, mb' 'cycle outer' 'end do' "$end" 'end do outer'
says_of_fortran 3 "'goto' jumps" '' "$start" "$varied" 'if (mb > 1) goto 10' "$end" '10 continue'
says_of_fortran 3 "'err' jumps" '' "$start" "$varied" 'read (*, *, err=10) x(mb)' "$end" '10 continue'

says_of_fortran 0 'whether t is in or out' '' "$start" "$varied" '@parameter (out x)' 'call g(x, mb, t)' "$end"
says_of_fortran 0 'whether t is in or out' '' "$start" "$varied" '@parameter (out x)' 'read *, x(mb), t' "$end"
says_of_fortran 0 'whether y is in or out' '' "$start" "$varied" '@parameter (out x)' 'where (y > mb) y = 0' "$end"
says_of_fortran 0 'keep their order' '' '@install LoopFusion region start' 'do j = 1, n' 'do i = 1, n' \
    '@RotationOrder sub region start' 'y(i, j) = t' '@RotationOrder sub region end' 'end do' 'end do' \
    '@install LoopFusion region end'
has translated.f90 collapse
echo 'the tuning directives give their errors'

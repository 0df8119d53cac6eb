#!/bin/sh
# Programs with exprof and exexec directives, translated, built and run as a user would.
root=$(pwd)
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
unset SPK_CAPTURE_CALL SPK_PROFILE

# build PROGRAM ARGUMENT...
build() {
    # shellcheck disable=SC2086 # These are lists of words.
    $CC -std=c99 -Wall -Wextra -Werror -I"$root/include" -o "$@" $SPK_LIBS
}

cp "$root/examples/directives/spmv.c" .
spk 0 translate spmv.c -o out.c
cat out err | grep -q out_replay_spmv.c || fail "the driver is not named"
build program out.c
./program >result
spk 0 replay spmv.capture
has out 'spmv, call 3'
has out 'double val[5998]'
spk 0 replay spmv.capture --json
is_json
has out '"kernel": "spmv(n, block, row_ptr, col, val, x, y)"'

build driver out_replay_spmv.c
spk 0 replay spmv.capture ./driver
has out 'y: matches exactly'
spk 0 replay spmv.capture --json --driver driver -- --set block=7 --repeat 3
is_json
has out '"matches": true, "repeat": 3'
spk 1 replay spmv.capture driver -- --set n=1999
has out 'MISMATCH in 1 of 2000 elements, first at [1999]'
spk 2 replay spmv.capture driver -- --set n=2001
has err 'overrun row_ptr'
spk 2 replay spmv.capture driver -- --set n=-1
spk 2 replay spmv.capture driver --json -- --set m=1
is_json
has err 'its scalars are: n block'
spk 3 replay spmv.capture no_such_driver
head -c 9000 spmv.capture >short.capture
spk 3 replay short.capture
has err 'truncated after 9000 bytes, in the input col'

sed 's/y\[i\] = sum;/y[i] = sum + (i == 7) * 1e-9;/' spmv.c >edited.c
build changed out_replay_spmv.c -DSPK_REPLAY_SOURCE='"edited.c"'
spk 1 replay spmv.capture changed
has out 'first at [7]'
spk 0 replay spmv.capture changed -- --tolerance 1e-9

# A capture that cannot be written changes nothing.
cp spmv.capture kept
(ulimit -f 8 && SPK_CAPTURE_CALL=1 ./program) >out 2>err
has err 'spmv is not captured in spmv.capture'
cmp out result
cmp kept spmv.capture

cat >dot.c <<'END'
double dot(unsigned long n, double scale, const double *x, const double *y, int *terms)
{
    double sum = 0;
    for (*terms = 0; (unsigned long)*terms < n; ++*terms)
        sum += scale * x[*terms] * y[*terms];
    return sum;
}
END
cat >forms.c <<'END'
#include <stdio.h>
#define SIDE 2
typedef float real;
typedef struct { int n; double *val; } vector;
double dot(unsigned long n, double scale, const double *x, const double *y, int *terms);
static real grid[SIDE][SIDE], shift;
static void lift(int side, real a[side][side]) { a[1][0] += shift; }
int main(void)
{
    double x[3] = {1, 2, 3}, s = 0, t = 0, absent = 0;
    vector v = {3, x};
    unsigned long n = 3;
    int terms = 0, calls = 7, path = 0;
    shift = 4;
#pragma exexec begin bare bare.cap
#pragma exexec args variable unsigned long n R
#pragma exexec args value double 0.5
#pragma exexec args array const double v.n v.val R
#pragma exexec args array double n x R
#pragma exexec args variable int terms RW
#pragma exexec kernel dot
#pragma exexec end bare
    s = dot(n, 0.5, v.val, x, &terms);
    if (s > 0)
#pragma exexec begin whole whole.cap
        lift(SIDE, grid);
#pragma exexec variable real shift
#pragma exexec args array real SIDE*SIDE grid RW
#pragma exexec kernel lift(SIDE, grid)
#pragma exexec end whole
    else
        return 1;
    for (int i = 0; i < 4; i++) {
#pragma exprof getval step calls calls
#pragma exprof begin step figures.csv
#pragma exprof exec if (calls == 1)
        path = 10 * path + 1;
#pragma exprof exec default
        if (i < 0) break; else do path = 10 * path + 2; while (0);
#pragma exprof exec if (calls >= 1 && calls < 3)
        { path = 10 * path + 3; }
#pragma exprof end step
    }
#pragma exprof alert step calls "> 3"
#pragma exprof alert step time (< 0)
#pragma exprof getval step t time
#pragma exprof getval step absent perf::NO-SUCH-EVENT
#pragma exprof exec if (t < 0)
    path = 0;
    printf("%g %d %g %d %d %d\n", s, terms, grid[1][0], path, t > 0, absent != absent);
    return 0;
}
END
spk 3 translate forms.c -o forms_out.c
has err 'forms.c:39:20: error: this break jumps'
sed 's/if (i < 0) break;/if (i < 0) path = 0;/' forms.c >mended.c
spk 0 translate mended.c -o m.c
build forms m.c dot.c
./forms >out 2>err
has out '7 3 4 2132 1 1'
[ "$(cat err)" = 'spkernels: alert: step: calls is 4, which is > 3' ] || fail "the alerts are wrong"
has figures.csv '"step","step",0,4,'
build bare m_replay_bare.c dot.c
spk 0 replay bare.cap bare
has out 's: matches exactly'
spk 1 replay bare.cap bare -- --set arg2=1
has out '14 for 7'
build whole m_replay_whole.c
spk 0 replay whole.cap whole
spk 1 replay whole.cap whole -- --set shift=5
spk 3 replay bare.cap whole

cat >results.c <<'END'
static double sum(int n, const double *x) { return n > 0 ? x[n - 1] + sum(n - 1, x) : 0; }
static void step(int spoil, int *n, double *all, double *tail)
{
    *n += spoil == 1;
    all[0] += spoil == 2;
    tail[0] += all[1];
}
int main(void)
{
    double x[3] = {1, 2, 3}, *tail = x + 2;
    int n = 3, spoil = 0;
#pragma exexec begin declared declared.cap
#pragma exexec args array double n x R
#pragma exexec kernel double s = sum(n, x)
    const double s = sum(n, x);
#pragma exexec end declared
#pragma exexec begin lost lost.cap
#pragma exexec args array double n x R
#pragma exexec kernel sum(n, x)
    x[0] = s - sum(n, x);
#pragma exexec end lost
#ifdef CAPTURE
#pragma exexec begin step step.cap
#pragma exexec args array double n x R
#pragma exexec args array double 1 tail RW
#pragma exexec kernel step(spoil, &n, x, tail)
#pragma exexec end step
#endif
    step(spoil, &n, x, tail);
    return x[2] != 5 || __LINE__ != 30;
}
END
spk 0 translate results.c -o r.c
has err 'results.c:20:16: warning: the value of sum will not be compared'
build results r.c
./results
[ ! -e step.cap ] || fail "the #ifdef did not turn the capture off"
build results r.c -DCAPTURE
./results
for name in declared lost step; do
    build $name r_replay_$name.c
done
spk 0 replay declared.cap declared
spk 1 replay declared.cap declared -- --set n=2
has out '3 for 6'
spk 1 replay lost.cap lost
has out 'NOT COMPARED'
spk 0 replay step.cap step
spk 1 replay step.cap step -- --set spoil=1
has out 'n: MISMATCH: it is marked R'
has out 'of 1 runs'
spk 1 replay step.cap step -- --set spoil=2
has out 'x: MISMATCH: it is marked R'

printf '%s\n' 'void f(int m, int n) {' '@begin a a.cap' '@args variable int m R' \
    '@args variable int n R' '@kernel g' 'g(n, m);' '@end a' '}' | sed 's/^@/#pragma exexec /' >odd.c
spk 0 translate odd.c -o odd_out.c
has err 'odd.c:6:3: warning: the driver will pass m here'
has err 'nothing to compare'

# launch CODE STATEMENT translates a capture around that statement. tests/cuda/replay/ compiles some.
launch() {
    printf '%s\n' 'void f(int n, int m, float *y, void (*k)(int, float *)) {' '@begin a a.cap' \
        '@variable dim3 grid' '@variable int m' '@args variable int n RW' '@args array float n y W' \
        "@kernel ${2%%<*}" "$2" '@end a' '}' | sed 's/^@/#pragma exexec /' >launch.cu
    spk "$1" translate launch.cu -o launch_out.cu
}
launch 0 'g<<<grid, 32>>>(n, y);'
has err 'm is not captured'
has launch_out.cu 'spk_capture_cuda::launch(grid, 32);'
has launch_out_replay_a.cu 'sizeof(int), SPK_ACCESS_R,'
! grep -q '"grid"' launch_out_replay_a.cu || fail 'the shape is captured twice'
launch 3 'g<<<m++, 32>>>(n, y);'
has err 'move this ++'
launch 3 'g<<<m, 32>>>(&n, y);'
has err 'keeps n on the host'
launch 3 'k<<<m, 32>>>(n, y);'
has err 'k is local'
launch 3 'g<<<m, 32>>>(n, y); g<<<m, 32>>>(n, y);'
has err 'this is a second'

# refused MESSAGE LINE... translates the lines as a function's body, with @ for "#pragma ex".
refused() {
    message=$1
    shift
    printf '%s\n' 'int f(int n, double *x, double **rows) {' "$@" '}' | sed 's/^@/#pragma ex/' >bad.c
    spk 3 translate bad.c -o bad_out.c
    has err "$message"
    [ ! -e bad_out.c ] || fail "it left an output"
}

refused 'unknown metric "tmie"' '@prof getval a n tmie'
refused 'has no end' '@prof begin a'
refused 'has no begin' '@prof end a'
refused 'expected the end of "b"' '@prof begin a' '@prof begin b' '@prof end a'
refused 'this return jumps' '@prof begin a' 'return 1;' '@prof end a'
refused 'this goto enters' 'goto in;' '@prof begin a' 'in: n++;' '@prof end a'
refused 'same block' '{' '@prof begin a' '}' '{' '@prof end a' '}'
refused 'put it in braces' 'if (n)' '@prof getval a n calls' 'n++;'
refused 'would apply to this one' '#pragma omp parallel' '@prof begin a' 'n++;' '@prof end a'
refused 'one comparison' '@prof alert a time 5'
refused 'already has a default' '@prof exec default' 'n++;' '@prof exec default' 'n--;'
refused 'after the whole choice' '#if A' '@prof exec if (n)' '#endif' 'n++;'
refused 'no kernel directive' '@exec begin a a.cap' 'g(n);' '@exec end a'
refused 'R, W or RW' '@exec args array double n x'
refused 'holds pointers' '@exec args array double n rows R'
refused 'declared with double, not float' '@exec args array float n x R'
refused 'the driver needs x' '@exec begin a a.cap' '@exec kernel g(n, x)' 'g(n, x);' '@exec end a'
refused 'describe 0' '@exec begin a a.cap' '@exec kernel g' 'g(n);' '@exec end a'
refused 'statement of its own' '@exec begin a a.cap' '@exec kernel g(n)' 'if (g(n)) n++;' '@exec end a'

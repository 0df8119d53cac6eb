#!/bin/sh
# Translated programs leave their data as it was, save what they find, and use it the next time.
root=$PWD
# shellcheck source=tests/cli/common.sh
. tests/cli/common.sh
case $BUILD in /*) ;; *) BUILD=$root/$BUILD ;; esac

# build COMPILER SOURCE FLAG... translates it, and leaves the program "tuned".
build() {
    compiler=$1 source=$2
    shift 2
    spk 0 translate "$source" -o "tuned_$source"
    # shellcheck disable=SC2086 # each may be several words
    $compiler -O1 -fopenmp -Wall -Wextra -Werror -I"$root/include" -I"$BUILD/mod" "$@" "tuned_$source" \
        $SPK_LIBS -o tuned
}

run() {
    last="translate; then ./tuned $*"
    ./tuned "$@" >out 2>err || fail 'the program failed'
}

lacks() {
    ! grep -qF -e "$2" "$1" || fail "$1 has: $2"
}

# Strict options draw no warning, even where indices are declared ahead of their loops.
cat >strict.c <<'END'
static double a[9][9];
static int fill(int n) {
    int i, j;
#pragma OAT dynamic unroll (i, j) region start
#pragma OAT varied (i, j) from 1 to 2
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            a[i][j] += i + j;
#pragma OAT dynamic unroll (i, j) region end
    return i;
}
int main(int count, char **arguments) {
    int sum = 0;
    for (int call = 0; arguments && call < 50; call++)
        sum += fill(8 + count);
    return sum != 450 || a[8][7] != 750;
}
END
build "$CC" strict.c -O3 -Wshadow -pedantic
run

cat >user.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#define CHECK(holds) if (!(holds)) return printf("line %d\n", __LINE__)
int calls, step = 7;
static void bump(double *x, int n) { calls++; for (int i = 0; i < n; i++) x[i] += 1; }
static void stride(double *x, int n) { for (int s = 0; s < step; s++) for (int i = s; i < n; i += step) x[i] += 1; }

static double scatter(int n, double *x, const int *at, int *count) {
    double sum = 1, t;
    int b = 3, i, last = -1;
#pragma OAT install variable (b) region start
#pragma OAT name Scatter
#pragma OAT varied (b) from 1 to 4
#pragma OAT debug (pp)
#pragma OAT prepro sub region start
    calls++;
#pragma OAT prepro sub region end
    for (int first = 0; first < n; first += b)
        for (i = first; i < first + b && i < n; i++) {
            t = x[at[i]] + 1;
            x[at[i]] = t;
            sum += t;
            ++*count;
            if (n < 50) last = i;
        }
#pragma OAT install variable (b) region end
    return b == 3 && last == -1 ? sum : 0;
}

static int by_size(int n) {
    int chosen;
#pragma oat static select region start
#pragma oat name BySize
#pragma oat select sub region start
#pragma oat according estimated
#pragma oat 2 * n
#pragma oat + 1
    chosen = 1;
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat according estimated 60
    chosen = 2;
#pragma oat select sub region end
#pragma oat static select region end
    return chosen;
}

static void with_calls(int n, double *x, double *y, double *z) {
#pragma oat install select region start
#pragma oat name Unseen
#pragma oat select sub region start
    bump(x, n);
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat dynamic variable (step) region start
#pragma oat varied (step) from 1 to 2
    calls++, stride(x, n);
#pragma oat dynamic variable (step) region end
#pragma oat select sub region end
#pragma oat install select region end
#pragma oat install variable (step) region start
#pragma oat parameter (out y[n])
#pragma oat varied (step) from 1 to 3
    stride(y, n);
#pragma oat install variable (step) region end
#pragma oat install select region start
#pragma oat name Wrong
#pragma oat select sub region start
    for (int i = 0; i < n; i++) z[i] += 1;
#pragma oat select sub region end
#pragma oat select sub region start
    z[0] += 1;
#pragma oat select sub region end
#pragma oat install select region end
}

void unused(int b, double *x) {
#pragma oat static variable (b) region start
#pragma oat name Unused
#pragma oat varied (b) from 1 to 2
    *x = b;
#pragma oat static variable (b) region end
}

static int depth(int levels) {
    int found;
#pragma oat dynamic select region start
#pragma oat select sub region start
    found = levels ? depth(levels - 1) + 1 : 0;
#pragma oat select sub region end
#pragma oat select sub region start
    found = levels < 2 ? levels : depth(levels - 2) + 2;
#pragma oat select sub region end
#pragma oat dynamic select region end
    return found;
}

static int in_a_team(void) {
    int wrong = depth(20) != 20;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    for (int call = 0; call < 20; call++) {
        double own[60] = {0};
#pragma oat dynamic variable (step) region start
#pragma oat varied (step) from 1 to 2
        stride(own, 60);
#pragma oat dynamic variable (step) region end
        wrong += own[59] != 1 || step != 7;
    }
    return wrong;
}

int main(int argc, char **argv) {
    static double x[4][60];
    int at[60], count = 0;
    for (int i = 0; i < 60; i++) at[i] = i * 7 % 30 * 2;
#pragma OAT call OAT_BPset("n")
    if (argc > 1) {
        OAT_STARTTUNESIZE = 20;
#pragma OAT OAT_ENDTUNESIZE = atoi(argv[1])
#pragma OAT oat_sampdist = 20
#pragma OAT call OAT_ATexec(OAT_ALL, OAT_AllRoutines, argc, x)
    }
    CHECK(scatter(60, x[0], at, &count) == 91 && count == 60 && calls == 1);
    for (int i = 0; i < 5; i++) with_calls(60, x[1], x[2], x[3]);
    for (int i = 0; i < 60; i++) CHECK(x[0][i] == (i % 2 ? 0 : 2) && x[1][i] == 5 && x[2][i] == 5 && x[3][i] == 5);
    CHECK(calls == 6 && step == 7);
    CHECK(argc == 1 || in_a_team() == 0);
    const int large = by_size(60);
    printf("chose %d %d %d\n", by_size(20), by_size(21), large);
}
END
build "$CC" user.c -std=c99 -Wpedantic
has err 'region Unseen will be tuned across'
[ "$(grep -c warning: err)" = 1 ] || fail 'one warning was due'
export SPK_TUNE_PATH="$scratch/results"
run
has out 'chose 1 1 1'
[ ! -s err ] || fail 'an unarmed program has nothing to say'
run 80
has out 'chose 1 2 2'
has err 'Scatter size=20 b=1 cost='
has err 'Scatter size=60 b=4 cost='
lacks err 'size=80'
has err 'region Wrong: select=2 is rejected'
has err 'not tuned inside a parallel region'
has err 'static region Unused was not tuned'
run
has out 'chose 1 2 2'
export SPK_PIN=BySize.select=2,Scatter.b=9,Scater.b=2
run
has out 'chose 2 2 2'
has err '9 is not among the values of Scatter.b'
has err 'Scater.b=2 had no effect: the program used no region named Scater'
lacks err 'named Scatter'
lacks err 'named BySize'
unset SPK_PIN
sed 's/estimated 60/estimated 61/' user.c >edited.c
build "$CC" edited.c
run
has out 'chose 1 1 1'

cat >old.c <<'END'
#include "OAT.h"
struct { unsigned seen : 1; } flags;
int main(void) {
    int n = 40, b = 1, j = -1, last = -1, once = 3, sum[1] = {0};
    myid = 0;
#pragma OAT call OAT_BPset("n")
#pragma OAT OAT_STARTTUNESIZE = 10
#pragma OAT OAT_ENDTUNESIZE = 10
#pragma OAT OAT_SAMPDIST = 10
#pragma OAT OAT_MAXSAMPITER = 10
#pragma OAT call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
#pragma OAT install variable (b) region start
#pragma OAT varied (b) from 1 to 2
    for (int i = 0; i < 30 - n; i++) for (j = 0; j < 2; j++) last = b;
#pragma OAT install variable (b) region end
#pragma OAT install variable (b) region start
#pragma OAT varied (b) from 1 to 2
    flags.seen = b > 0;
#pragma OAT install variable (b) region end
#pragma OAT install variable (b) region start
#pragma OAT varied (b) from 1 to 2
#pragma OAT parameter (inout sum)
    switch (b) { default: sum[0] += once; }
    once = 100;
#pragma OAT install variable (b) region end
    printf("j %d last %d seen %d sum %d\n", j, last, flags.seen + myid, sum[0]);
}
END
build "$CC" old.c
run
has out 'j -1 last -1 seen 1 sum 3'

[ -n "$FC" ] || exit 0
cat >user.f <<'END'
      program main
      include 'OAT.h'
      real*8 a(40, 40), b(40), s
      oat_myid = 0
      a = 1
      b = 1
      s = 0
!ABCLib$ call ABCLib_BPset("N")
      OAT_STARTTUNESIZE = 10
!OAT$ OAT_ENDTUNESIZE = OAT_STARTTUNESIZE + 20
!OAT$ OAT_SAMPDIST = 10
      call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
      call work(a, b, s, 40)
      if (maxval(abs(a - 4)) + maxval(abs(b - 2)) .gt. 0) stop 1
      if (abs(s - 3200) .gt. 0) stop 2
      end

      subroutine work(a, b, s, n)
      real*8 a(n, *), b(*), s, t
!OAT$ install unroll (j) region start
!OAT$ name Unrolled
!OAT$ varied (j) from 1 to 3
!OAT$ debug (pp)
!$omp parallel do private(i, t)
      do 10 j = 1, n
         do 10 i = 1, n
            t = a(i, j) + 1
            a(i, j) = t
   10 continue
!OAT$ install unroll (j) region end
!OAT$ install variable (MB) region start
!OAT$ varied (MB) from 1 to 3
      mark = 1
      do j = 1, n, MB
         last = min(j + MB - 1, n)
         s = s + sum(a(:, j:last))
         a(:, j:last) = 2 * a(:, j:last)
      end do
!OAT$ install variable (MB) region end
      if (mark .ne. 1) stop 3
!OAT$ install select region start
!OAT$ parameter (out b(n),
!OAT$&           bp n)
!OAT$ select sub region start
      call bump(b, n)
!OAT$ select sub region end
!OAT$ select sub region start
      b(1:n) = b(1:n) + 1
!OAT$ select sub region end
!OAT$ install select region end
      end

      subroutine bump(b, n)
      real*8 b(n)
      b = b + 1
      end
END
build "$FC" user.f -std=legacy
[ ! -s err ] || fail 'no warning was due'
run
has err 'Unrolled size=30 j=3 cost='
lacks err spkernels:

cat >implicit.f90 <<'END'
module hosted
contains
  subroutine work(mb)
    character :: digit = '1'
!OAT$ dynamic variable (mb) region start
!OAT$ varied (mb) from 1 to 2
    read (digit, *, iostat=ios) first
    select case (mb)
    case default
      second = 2
    end select
!OAT$ dynamic variable (mb) region end
    if (nint(first + second) + ios /= 3) stop 1
  end subroutine
end module
use hosted
use iso_c_binding
mb = 1
call work(mb)
!OAT$ dynamic variable (mb) region start
!OAT$ varied (mb) from 1 to 2
last = 3 + 0 * mb
!OAT$ dynamic variable (mb) region end
if (last /= 3) stop 2
end
END
build "$FC" implicit.f90
run
echo 'translated programs tune themselves'

#!/bin/sh
# Nests that hide things in headers' macros, in structures and behind pointers must leave what the
# untranslated ones leave.
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=tests/cli/common.sh
. "$root/tests/cli/common.sh"

mkdir -p source/parts
cat >source/parts/grid.h <<'END'
#ifndef GRID_H
#define GRID_H
#include "index.h"
typedef struct { double *u, *v, width; int n; } grid;
#define HERE AT(i, j)
#endif
END
cat >source/parts/index.h <<'END'
#include "grid.h"
#define AT(i, j) ((i) * n + (j))
END
cat >source/nests.c <<'END'
#include <stdio.h>
#include "parts/grid.h"
static double a[99], b[99];
int main(void)
{
    int i, j, n = 7;
    grid whole = {a, b, 6.5, n}, *g = &whole;
    for (i = 0; i < 99; i++)
        b[i] = i;
#pragma oat dynamic unroll (i, j) region start
#pragma oat varied (i, j) from 1 to 2
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            a[HERE] += b[AT(j, i)];
#pragma oat dynamic unroll (i, j) region end
#pragma oat dynamic unroll (i) region start
#pragma oat varied (i) from 1 to 2
    for (i = 0; i < g->n; i++) {
        int row = i * g->width;
        for (j = 0; j < 5; j++)
            g->u[i * g->n + j] += g->v[row + j];
    }
#pragma oat dynamic unroll (i) region end
#pragma oat dynamic LoopFusion region start
    for (i = 0; i < n; i++)
        for (j = 0; j < g->width; j++)
            a[HERE] += 1;
#pragma oat dynamic LoopFusion region end
    int k;
    const int *counter = &k;
#pragma oat dynamic unroll (k) region start
#pragma oat varied (k) from 1 to 2
    for (k = 0; k < n; k++)
        a[k] += *counter;
#pragma oat dynamic unroll (k) region end
    for (i = 0; i < 99; i++)
        printf("%g\n", a[i]);
}
END

# shellcheck disable=SC2086 # the flags are lists
build() {
    $CC -Wall -Wextra -Werror -Wno-unknown-pragmas -Isource -Ifar -I"$root/include" "$1" \
        $SPK_LIBS -lm -o "$2" 2>err
}

spk 0 translate source/nests.c -o translated.c
[ ! -s err ] || fail "a safe nest drew a warning"
build source/nests.c original || fail "the original does not compile cleanly"
build translated.c translated || fail "the translation does not compile cleanly"
./original >expected
SPK_PIN=region1.i=2,region1.j=2,region2.i=2,region3.loops=collapse_2,region4.k=2 \
    ./translated >result 2>err
[ ! -s err ] || fail "a pin was refused"
diff expected result >out || fail "the answer changed"

echo '#define AT(i, j) ((j) * n + (i))' >source/parts/index.h
! build translated.c translated || fail "a changed header went unnoticed"
has err redefined

echo '#define AT(i, j) 0' >source/parts/index.h
printf '%s\n' '#ifdef WIDE' '#define HERE (2 * i)' '#else' '#define HERE i' '#endif' >source/parts/grid.h
spk 0 translate source/nests.c -o translated.c
has err "'i' is not unrolled"

# In angle brackets, a header is read only with -I. Without it, the compiler objects.
mkdir far
cat >far/far.h <<'END'
#define SIDE 5
#define HERE (i * SIDE + j)
#define AT(i, j) ((i) * SIDE + (j))
END
# far SUBSCRIPT OPTION...
far() {
    cat >source/far.c <<END
#include <assert.h>
#include <far.h>
#include <math.h>
#include <stdio.h>
static double a[99];
int main(void)
{
#pragma oat dynamic unroll (j) region start
#pragma oat varied (j) from 1 to 2
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < 5; j++) {
            assert(j >= 0);
            a[$1] += sqrt(j + M_PI);
        }
#pragma oat dynamic unroll (j) region end
    for (int i = 0; i < 99; i++)
        printf("%g\\n", a[i]);
}
END
    shift
    spk 0 translate source/far.c -o translated.c "$@"
}
for subscript in HERE 'AT(i, j)'; do
    far "$subscript"
    ! build translated.c translated || fail "an unread macro went unnoticed"
    has err "did not see that ${subscript%(*} is a macro"
done
far HERE -I nowhere -Ifar --depfile translated.d
build source/far.c original || fail "the original does not compile cleanly"
build translated.c translated || fail "the translation does not compile cleanly"
./original >expected
SPK_PIN=region1.j=2 ./translated | diff expected - >out || fail "the answer changed"
has translated.d 'translated.c: far/far.h source/far.c'
far 'i * SIDE + j'
has translated.c j_depth
build translated.c translated || fail "a constant macro was refused"

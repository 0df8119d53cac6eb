/* The block size of a transposition, found by d-Spline from a few of its 32 values. */
#include <stdio.h>

enum { N = 300 };
static double a[N * N], b[N * N];

static void add_transpose(int n, const double *from, double *to)
{
    int block = 4;
#pragma oat static variable(block) region start
#pragma oat name Transpose
#pragma oat varied(block) from 4 to 128 step 4
#pragma oat fitting dspline
    for (int first = 0; first < n; first += block) {
        const int end = first + block < n ? first + block : n;
        for (int i = 0; i < n; i++)
            for (int j = first; j < end; j++)
                to[i * n + j] += from[j * n + i];
    }
#pragma oat static variable(block) region end
}

int main(void)
{
    for (int i = 0; i < N * N; i++)
        a[i] = i;
#pragma oat call OAT_ATexec(OAT_STATIC, OAT_StaticRoutines)
    add_transpose(N, a, b);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            wrong += b[i * N + j] != a[j * N + i];
    printf("%d wrong entries\n", wrong);
    return wrong != 0;
}

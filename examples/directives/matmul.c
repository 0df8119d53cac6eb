/* The naive matrix product, unrolled 1 to 8 times and tuned ahead of its first call.
 *
 *     spk translate matmul.c -o tuned.c && cc -O3 tuned.c -lspkernels
 */
#include <stdio.h>

enum { N = 101 };
static double a[N][N], b[N][N], c[N][N];

static void multiply(int n)
{
#pragma oat install unroll(i) region start
#pragma oat name MyMatMul
#pragma oat parameter(bp n)
#pragma oat varied(i) from 1 to 8
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
#pragma oat install unroll(i) region end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = i;
            b[i][j] = j;
        }
#pragma oat OAT_STARTTUNESIZE = 32
#pragma oat OAT_ENDTUNESIZE = 96
#pragma oat OAT_SAMPDIST = 32
#pragma oat call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    multiply(N);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            wrong += c[i][j] != N * i * j;
    printf("%d wrong entries\n", wrong);
    return wrong != 0;
}

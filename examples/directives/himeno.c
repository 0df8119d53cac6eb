/* The Jacobi sweep of Himeno's benchmark, with its constant coefficients, in two loop orders.
 * Untranslated, both run, and the second writes what the first did. */
#include <stdio.h>

enum { N = 33, SWEEPS = 10 };
static float p[N][N][N], next[N][N][N];

#define RELAX(i, j, k)                                                                    \
    next[i][j][k] =                                                                       \
        0.2F * p[i][j][k] + 0.8F / 6 *                                                    \
                                (p[(i) + 1][j][k] + p[i][(j) + 1][k] + p[i][j][(k) + 1] + \
                                 p[(i)-1][j][k] + p[i][(j)-1][k] + p[i][j][(k)-1])

static double sweep(int n)
{
#pragma oat static select region start
#pragma oat name Himeno
#pragma oat select sub region start
#pragma oat name by_planes
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                RELAX(i, j, k);
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat name by_strips
    for (int first = 1; first < n - 1; first += 8)
        for (int i = 1; i < n - 1; i++)
            for (int j = first; j < first + 8 && j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    RELAX(i, j, k);
#pragma oat select sub region end
#pragma oat static select region end
    double gosa = 0;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++) {
                const double residual = (next[i][j][k] - p[i][j][k]) / 0.8;
                gosa += residual * residual;
                p[i][j][k] = next[i][j][k];
            }
    return gosa;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                p[i][j][k] = (float)(i * i) / ((N - 1) * (N - 1));
#pragma oat call OAT_ATexec(OAT_STATIC, OAT_StaticRoutines)
    const double first = sweep(N);
    double gosa = first;
    for (int i = 1; i < SWEEPS; i++)
        gosa = sweep(N);
    printf("gosa %g, then %g\n", first, gosa);

    /* At first, each inner cell has the same residual. */
    const double residual = 1.0 / 3 / ((N - 1) * (N - 1));
    const double ratio = first / (residual * residual * (N - 2) * (N - 2) * (N - 2));
    return !(ratio > 0.999 && ratio < 1.001 && gosa < first);
}

/* A sparse product, captured in the middle of a power iteration so that it can be studied alone:
 *
 *     spk translate spmv.c -o out.c
 *     cc -O2 out.c -o program $(pkg-config --cflags --libs spkernels) && ./program
 *     cc -O2 out_replay_spmv.c -o driver $(pkg-config --cflags --libs spkernels)
 *     spk replay spmv.capture ./driver -- --set block=16
 */
#include <stdio.h>

enum { ROWS = 2000 };

static void spmv(int n, int block, const int *row_ptr, const int *col, const double *val,
                 const double *x, double *y)
{
    for (int first = 0; first < n; first += block) {
        for (int i = first; i < first + block && i < n; i++) {
            double sum = 0;
            for (int k = row_ptr[i]; k < row_ptr[i + 1]; k++)
                sum += val[k] * x[col[k]];
            y[i] = sum;
        }
    }
}

int main(void)
{
    static int row_ptr[ROWS + 1], col[3 * ROWS];
    static double val[3 * ROWS], x[ROWS], y[ROWS];
    const int n = ROWS, block = 64;
    for (int i = 0, k = 0; i < n; row_ptr[++i] = k) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; j++, k++) {
            col[k] = j;
            val[k] = j == i ? 2 : -1;
        }
        x[i] = (i % 2 ? -1 : 1) * (1 + 1e-3 * i);
    }
    double growth = 0;
    for (int step = 0; step < 5; step++) {
#pragma exexec begin spmv spmv.capture call 3
#pragma exexec args variable int n R
#pragma exexec args variable int block R
#pragma exexec args array int n + 1 row_ptr R
#pragma exexec args array int row_ptr[n] col R
#pragma exexec args array double row_ptr[n] val R
#pragma exexec args array double n x R
#pragma exexec args array double n y W
#pragma exexec kernel spmv
        spmv(n, block, row_ptr, col, val, x, y);
#pragma exexec end spmv
        growth = y[n / 2] / x[n / 2];
        for (int i = 0; i < n; i++)
            x[i] = y[i] / 3;
    }
    printf("the largest eigenvalue is about %.6f\n", growth);
    return !(growth > 3.99 && growth < 4.01);
}

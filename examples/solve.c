/* Solves -u'' = 1 on (0, 1) with u = 0 at both ends. The answer is u = x (1 - x) / 2.
 *
 *     cc solve.c -lspkernels
 */
#include <math.h>
#include <stdio.h>

#include <spkernels.h>

enum { N = 99 };

int main(void)
{
    const double h = 1.0 / (N + 1);
    int row_ptr[N + 1], col[2 * N];
    double val[2 * N], b[N], u[N];

    /* The lower triangle is enough. */
    int count = 0;
    for (int i = 0; i < N; i++) {
        row_ptr[i] = count;
        if (i > 0) {
            col[count] = i - 1;
            val[count++] = -1;
        }
        col[count] = i;
        val[count++] = 2;
        b[i] = h * h;
    }
    row_ptr[N] = count;

    const iccg_options options = {.rtol = 1e-10};
    iccg_result result;
    if (iccg_solve(N, row_ptr, col, val, b, u, &options, &result) != SPK_OK) {
        fprintf(stderr, "%s\n", spk_last_error());
        return 1;
    }
    printf("u(0.5) = %.6f after %d iterations, residual %.1e\n", u[N / 2], result.iterations,
           result.residual);
    return fabs(u[N / 2] - 0.125) > 1e-6;
}

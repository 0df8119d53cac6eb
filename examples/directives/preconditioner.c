/* A preconditioner chosen while the program runs: the least residual, of those that need few
 * iterations. Each step solves once. Untranslated, the last alternative has the last word. */
#include <spkernels.h>
#include <stdio.h>

enum { N = 200, STEPS = 6 };
static int row_ptr[N + 1], col[2 * N];
static double val[2 * N], b[N], x[N];

int main(void)
{
    int entries = 0;
    for (int i = 0; i < N; i++) {
        for (int j = i; j <= i + 1 && j < N; j++) {
            col[entries] = j;
            val[entries++] = j == i ? 2.01 : -1;
        }
        row_ptr[i + 1] = entries;
        b[i] = 1;
    }
    iccg_options options = {.ordering = ICCG_ORDER_NATURAL};
    iccg_result result;
    for (int step = 0; step < STEPS; step++) {
#pragma oat dynamic select region start
#pragma oat name Preconditioner
#pragma oat according min(result.residual).and.condition(result.iterations < 5)
#pragma oat select sub region start
#pragma oat name jacobi
        options.factor = ICCG_FACTOR_JACOBI;
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat name ic0
        options.factor = ICCG_FACTOR_IC0;
#pragma oat select sub region end
        const spk_status status = iccg_solve(N, row_ptr, col, val, b, x, &options, &result);
        printf("step %d: %s after %d iterations\n", step, spk_status_name(status),
               result.iterations);
#pragma oat dynamic select region end
    }
    return !(result.iterations < 5 && result.residual < 1e-8);
}

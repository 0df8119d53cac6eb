/* Diffusion on a grid, on the CPU or under OpenACC, whichever is faster with the transfers counted.
 *
 *     spk translate openacc.c -o tuned.c && cc -O3 -fopenacc tuned.c -lspkernels
 */
#include <stdio.h>

enum { N = 64, STEPS = 4 };

static void diffuse(int n, int steps, double *u, double *work)
{
#pragma oat install unroll(j) region start
#pragma oat name Diffuse
#pragma oat varied(j) from 1 to 2
#pragma oat allocate(auto)
#pragma oat parameter(bp n, inout u[n * n], out work[n * n])
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                work[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j]) / 4 +
                                  (u[i * n + j - 1] + u[i * n + j + 1]) / 4;
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i * n + j] = work[i * n + j];
    }
#pragma oat install unroll(j) region end
}

int main(void)
{
    static double u[N * N], work[N * N];
    u[N * N / 2 + N / 2] = 1;
#pragma oat call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    diffuse(N, STEPS, u, work);

    /* 36 of the 256 walks of four steps end where they began. */
    const double centre = u[N * N / 2 + N / 2];
    printf("%g is left at the centre\n", centre);
    return centre != 36.0 / 256;
}

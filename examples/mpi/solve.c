/* Solves -u'' = 1 on (0, 1) with u = 0 at both ends, each rank holding ROWS points. The answer is
 * u = x (1 - x) / 2.
 *
 *     mpicc solve.c -lspkernels_mpi -lspkernels && mpirun -n 4 ./a.out
 */
#include <math.h>
#include <stdio.h>

#include <spkernels/mpi.h>

enum { ROWS = 50 };

int main(int argc, char **argv)
{
    int level, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* This rank's rows of the lower triangle, with global columns. */
    const int64_t first = (int64_t)rank * ROWS;
    const double h = 1 / ((double)ranks * ROWS + 1);
    int64_t row_ptr[ROWS + 1], col[2 * ROWS], count = 0;
    double val[2 * ROWS], b[ROWS], u[ROWS];
    for (int i = 0; i < ROWS; i++) {
        row_ptr[i] = count;
        if (first + i > 0) {
            col[count] = first + i - 1;
            val[count++] = -1;
        }
        col[count] = first + i;
        val[count++] = 2;
        b[i] = h * h;
    }
    row_ptr[ROWS] = count;

    /* Every rank gets the same status, so all take the same branch. */
    iccg_result result;
    const spk_status status =
        iccg_mpi_solve(MPI_COMM_WORLD, ROWS, row_ptr, col, val, b, u, NULL, &result);
    if (rank == 0 && status != SPK_OK)
        fprintf(stderr, "%s\n", spk_last_error());
    else if (rank == 0)
        printf("%d iterations on %d ranks, residual %.1e\n", result.iterations, ranks,
               result.residual);
    MPI_Finalize();
    const double x = (double)(first + 1) * h;
    return status != SPK_OK || fabs(u[0] - x * (1 - x) / 2) > 1e-6;
}

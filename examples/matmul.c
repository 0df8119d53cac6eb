/* Turns the corners of a square by a quarter turn: once as BLAS would, then three more times
 * through a plan, which brings them back.
 *
 *     cc matmul.c -lspkernels
 */
#include <stdio.h>

#include <spkernels.h>

int main(void)
{
    /* By columns: the rotation is 2 x 2, and the corners are 2 x 4. */
    const double turn[] = {0, 1, -1, 0};
    double corners[2][8] = {{1, 1, 3, 1, 3, 3, 1, 3}};

    spk_status status = spk_dgemm('N', 'N', 2, 4, 2, 1, turn, 2, corners[0], 2, 0, corners[1], 2);

    spk_gemm *plan = NULL;
    if (status == SPK_OK)
        status = spk_dgemm_plan('N', 'N', 2, 4, 2, 1, 2, 2, 0, 2, &plan);
    for (int i = 1; status == SPK_OK && i < 4; i++)
        status = spk_dgemm_run(plan, turn, corners[i % 2], corners[1 - i % 2]);
    spk_gemm_destroy(plan);

    if (status != SPK_OK) {
        fprintf(stderr, "%s\n", spk_last_error());
        return 1;
    }
    printf("after four quarter turns, (3, 1) is at (%g, %g)\n", corners[0][2], corners[0][3]);
    return corners[0][2] != 3 || corners[0][3] != 1;
}

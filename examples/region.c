/* A transpose that finds its own block size while the program runs.
 *
 *     cc region.c -lspkernels
 */
#include <stdio.h>

#include <spkernels.h>

enum { N = 256 };

static double a[N][N], b[N][N];

static void transpose(int block)
{
    for (int i0 = 0; i0 < N; i0 += block)
        for (int j = 0; j < N; j++)
            for (int i = i0; i < i0 + block; i++)
                b[j][i] = a[i][j];
}

int main(void)
{
    const int blocks[] = {256, 64, 16, 8, 4};
    spk_region *region;
    spk_status status = spk_region_create("transpose", SPK_MOMENT_DYNAMIC, NULL, &region);
    if (status == SPK_OK)
        status = spk_region_add_list(region, "block", 5, blocks);

    for (int step = 1; status == SPK_OK && step <= 200; step++) {
        a[1][2] = step;
        spk_run run;
        status = spk_region_begin(region, N, &run);
        transpose(run.value[0]);
        if (status == SPK_OK)
            status = spk_region_end(region, &run);
    }

    spk_region_info info;
    if (status == SPK_OK)
        status = spk_region_get_info(region, N, &info);
    spk_region_destroy(region);
    if (status != SPK_OK) {
        fprintf(stderr, "%s\n", spk_last_error());
        return 1;
    }
    printf("blocks of %d, after %d measurements\n", info.value[0], (int)info.measurements);
    return b[2][1] != 200;
}

/* Profiles a power iteration: its own regions, with the library's products inside them, an alert,
 * and a figure read while it runs.
 *
 *     cc profile.c -lspkernels
 */
#include <stdio.h>

#include <spkernels.h>

enum { N = 1000, STEPS = 200 };

static spk_status make_laplacian(spk_matrix **a)
{
    static int row_ptr[N + 1], col[3 * N];
    static double val[3 * N];
    for (int i = 0, k = 0; i < N; row_ptr[++i] = k) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++, k++) {
            col[k] = j;
            val[k] = i == j ? 2 : -1;
        }
    }
    return spk_matrix_from_crs(N, N, row_ptr, col, val, a);
}

static spk_status step(const spk_matrix *a, double *x)
{
    static double y[N];
    spk_profile_begin("step");
    const spk_status status = spk_spmv(a, 1, x, 0, y);

    spk_profile_begin("rescale");
    double largest = 0;
    for (int i = 0; i < N; i++)
        largest = y[i] > largest ? y[i] : largest;
    for (int i = 0; i < N && largest > 0; i++)
        x[i] = y[i] / largest;
    spk_profile_end("rescale");

    spk_profile_end("step");
    return status;
}

int main(void)
{
    static double x[N] = {1};
    spk_matrix *a = NULL;
    spk_status status = spk_profile_start("PAPI_TOT_CYC,perf::PAGE-FAULTS");
    if (status == SPK_OK)
        status = spk_profile_alert("step", "last_call", ">", 0.5, NULL, NULL);
    if (status == SPK_OK)
        status = make_laplacian(&a);

    /* Stops early if the steps have taken ten seconds. */
    double seconds = 0;
    for (int done = 0; done < STEPS && seconds < 10 && status == SPK_OK; done++) {
        status = step(a, x);
        if (status == SPK_OK)
            status = spk_profile_get("step", "seconds", &seconds);
    }

    if (status == SPK_OK)
        status = spk_profile_write("-", SPK_PROFILE_TABLE, NULL);
    if (status != SPK_OK)
        fprintf(stderr, "%s\n", spk_last_error());
    spk_matrix_destroy(a);
    return status != SPK_OK;
}

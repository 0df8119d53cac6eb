/* The program behind `make tune`. It writes nothing until the timing is over, so an interrupted
 * tune leaves the earlier results and header. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "spkernels/cuda.h"
#include "tuner/gpu/families.h"
#include "tuner/header.h"
#include "tuner/log.h"
#include "tuner/schedule.h"

#define CPU_FAMILIES                                                                     \
    &spki_spmv_family, &spki_iccg_family, &spki_dgemm_family, &spki_sgemm_family,        \
        &spki_transposed_dgemm_family, &spki_transposed_sgemm_family, &spki_wave_family, \
        &spki_stress_family

static const spki_family *const *families_at_hand(void)
{
    static const spki_family *const on_cpu[] = {CPU_FAMILIES, NULL};
#ifdef SPKI_HAVE_CUDA
    static const spki_family *const with_gpu[] = {CPU_FAMILIES, &spki_gpu_resident_spmv_family,
                                                  &spki_gpu_iccg_family, &spki_gpu_spmv_family,
                                                  NULL};
    if (spk_cuda_enable() == SPK_OK)
        return with_gpu;
    (void)printf("Tuning the CPU alone; %s.\n", spk_last_error());
#endif
    return on_cpu;
}

static spk_status parse_seconds(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    if (end == text || *end || !isfinite(*seconds) || *seconds < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "TUNE_SECONDS must be a number of seconds, 0 or more, not \"%s\"", text);
    return SPK_OK;
}

/* A damaged file or a read-only folder should stop a tune before it starts, not after. */
static spk_status check_folder(const char *folder)
{
    spki_results earlier = {0};
    const spk_status status = spki_load_folder(folder, &earlier);
    free(earlier.records);
    return status == SPK_OK ? spki_save_to_folder(folder, &(spki_results){0}) : status;
}

static spk_status tune(double seconds, const char *folder, bool verbose)
{
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    if (status == SPK_OK)
        status = check_folder(folder);
    if (status == SPK_OK)
        status = spki_open_log(folder);
    if (status != SPK_OK)
        return status;
    (void)printf("Tuning for %s with %s, for at most %g s. Threads: %d.\n", spki_cpu_model(),
                 spki_isa_name(isa), seconds, omp_get_max_threads());

    const spki_family *const *families = families_at_hand();
    spki_progress progress;
    spki_results results = {0};
    spki_start_progress(&progress, stdout, seconds, verbose);
    status = spki_tune_families(families, &progress, &results);
    spki_log_roofs();
    spki_close_log();
    if (status == SPK_OK)
        spki_show_winners(&progress, &results);
    if (status == SPK_OK && results.count == 0 && progress.failed > 0)
        status = SPKI_FAIL(SPK_UNSUPPORTED, "no job succeeded");
    if (status == SPK_OK)
        status = spki_save_to_folder(folder, &results);
    free(results.records);
    return status;
}

int main(int argc, char **argv)
{
    const bool verbose = argc == 5 && strcmp(argv[4], "--verbose") == 0;
    if (argc != 4 && !verbose) {
        (void)fputs(
            "usage: spk-tuner SECONDS FOLDER HEADER [--verbose]\n"
            "Tunes for at most SECONDS, merges the results into FOLDER, and generates HEADER "
            "from all of FOLDER.\n",
            stderr);
        return 2;
    }
    const char *folder = argv[2], *header = argv[3];
    double seconds;
    spk_status status = parse_seconds(argv[1], &seconds);
    if (status == SPK_OK && seconds > 0)
        status = tune(seconds, folder, verbose);
    if (status == SPK_OK)
        status = spki_write_tuned_header(folder, header);
    if (status != SPK_OK) {
        (void)fflush(stdout);
        (void)fprintf(stderr, "spk-tuner: %s\n", spk_last_error());
        return 1;
    }
    (void)printf("Generated %s from the results in %s.\n", header, folder);
    return 0;
}

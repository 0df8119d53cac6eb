/* The program behind `make tune`. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"
#include "spkernels/cuda.h"
#include "tuner/families.h"
#include "tuner/gpu/families.h"
#include "tuner/gpu/wave.h"
#include "tuner/header.h"
#include "tuner/report/report.h"
#include "tuner/schedule.h"
#include "tuner/tune.h"

/* The rest of the time is for the report and the rebuild. */
static const double TIMING_SHARE = 0.95;

static const spki_family *const *families_at_hand(void)
{
#ifdef SPKI_HAVE_CUDA
    static const spki_family *with_gpu[SPKI_MAX_FAMILIES + 1];
    if (spk_cuda_enable() == SPK_OK) {
        const spki_family **next = with_gpu;
        for (const spki_family *const *family = spki_cpu_families(); *family; family++)
            *next++ = *family;
        *next++ = &spki_gpu_resident_spmv_family;
        *next++ = &spki_gpu_iccg_family;
        *next++ = &spki_gpu_resident_jacobi_family;
        *next++ = &spki_gpu_jacobi_family;
        *next++ = &spki_gpu_wave_family;
        *next = &spki_gpu_spmv_family;
        return with_gpu;
    }
    (void)printf("Tuning the CPU alone; %s.\n", spk_last_error());
#endif
    return spki_cpu_families();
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

/* The rebuild does not need the page, so a failure is only a warning. */
static void write_report(const char *folder)
{
    char path[PATH_MAX];
    if (spki_report_folder(folder, path, sizeof path) == SPK_OK)
        (void)printf("The report is %s\n", path);
    else
        (void)fprintf(stderr, "spk-tuner: no report was written: %s\n", spk_last_error());
}

int main(int argc, char **argv)
{
    spki_serve_tunes(families_at_hand, spki_lost_share);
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
        status = spki_tune_machine(&(spki_tune_request){.folder = folder,
                                                        .seconds = TIMING_SHARE * seconds,
                                                        .verbose = verbose},
                                   stdout, &(spki_tune_outcome){0});
    if (status == SPK_OK)
        status = spki_write_tuned_header(folder, header);
    if (status != SPK_OK) {
        (void)fflush(stdout);
        (void)fprintf(stderr, "spk-tuner: %s\n", spk_last_error());
        return 1;
    }
    (void)printf("Generated %s from the results in %s.\n", header, folder);
    if (seconds > 0)
        write_report(folder);
    return 0;
}

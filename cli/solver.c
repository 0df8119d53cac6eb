#include "cli/solver.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/gpu.h"
#include "cli/json.h"
#include "cli/report.h"
#include "cli/rows.h"

/* Starting a GPU takes longer than most solves, so even "auto" must be asked for. */
#define DEVICE_NOT_NAMED ((spk_device)(SPK_DEVICE_GPU + 1))

static iccg_options asked = {.device = DEVICE_NOT_NAMED};
static const char *output;
static int write_unsolved, monitor;

const flag solver_flags[] = {
    {"output", FLAG_PATH, 'o', &output, "write x there once it is solved; - is standard output"},
    {"write-unsolved", FLAG_SWITCH, 0, &write_unsolved, "write x even if it misses the tolerance"},
    {"rtol", FLAG_REAL, 0, &asked.rtol, "stop at ||b - A x|| <= X ||b|| (1e-8 if no test is set)"},
    {"atol", FLAG_REAL, 0, &asked.atol, "stop at ||b - A x|| <= X"},
    {"reduction", FLAG_REAL, 0, &asked.reduction, "stop at X times the first residual"},
    {"min-iterations", FLAG_COUNT, 0, &asked.min_iterations, "iterate at least N times"},
    {"max-iterations", FLAG_POSITIVE, 0, &asked.max_iterations,
     "give up after N (10 per row, at least 10,000)"},
    {"null-constants", FLAG_SWITCH, 0, &asked.null_constants,
     "where rows sum to zero, remove the mean from b"},
    {"monitor", FLAG_SWITCH, 0, &monitor, "print each iteration's residual on standard error"},
    {"threads", FLAG_POSITIVE, 0, &asked.threads, "use at most N threads"},
    {"reproducible", FLAG_SWITCH, 0, &asked.reproducible, "the same bits on any number of threads"},
    {"device", FLAG_VARIANT, 0, &asked, "cpu (the default), gpu, auto"},
    {"ordering", FLAG_VARIANT, 0, &asked, "auto"},
    {"layout", FLAG_VARIANT, 0, &asked, "auto"},
    {"factor", FLAG_VARIANT, 0, &asked, "auto"},
    {"format", FLAG_VARIANT, 0, &asked, "auto"},
    {"form", FLAG_VARIANT, 0, &asked, "auto"},
    {"precision", FLAG_VARIANT, 0, &asked, "auto"},
    {"colors", FLAG_POSITIVE, 0, &asked.colors, "colours of the mc and cmrcm orderings (20)"},
    {"relaxation", FLAG_REAL, 0, &asked.relaxation, "of the rmic factor, up to 1"},
    {"fill-level", FLAG_POSITIVE, 0, &asked.fill_level, "of the ick factor (1)"},
    {"drop-tolerance", FLAG_REAL, 0, &asked.drop_tolerance, "of the ict factor, up to 1 (0.003)"},
    {0}};

static int print_residual(void *data, int rhs, int iteration, double residual)
{
    (void)data;
    if (is_first_rank())
        (void)fprintf(stderr, "column %d  iteration %d  residual %.6e\n", rhs + 1, iteration,
                      residual);
    return 0;
}

static bool is_standard_output(const char *path)
{
    struct stat file;
    struct stat standard;
    return strcmp(path, "-") == 0 ||
           (strcmp(path, "/dev/null") != 0 && stat(path, &file) == 0 &&
            fstat(STDOUT_FILENO, &standard) == 0 && file.st_dev == standard.st_dev &&
            file.st_ino == standard.st_ino);
}

static spk_status prepare_output(void)
{
    if (!output || !is_first_rank())
        return SPK_OK;
    if (!is_standard_output(output))
        return check_writable(output);
    if (json_started())
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--json and -o cannot share standard output");
    say_on_stderr();
    return SPK_OK;
}

spk_status prepare_solve(iccg_options *options)
{
    *options = asked;
    options->monitor = monitor ? print_residual : NULL;
    spk_status status = SPK_OK;
    if (asked.device == DEVICE_NOT_NAMED)
        options->device = SPK_DEVICE_AUTO;
    else if (asked.device != SPK_DEVICE_CPU && enable_gpu() != SPK_OK &&
             asked.device == SPK_DEVICE_GPU)
        status = SPK_UNSUPPORTED;
    return agree(status == SPK_OK ? prepare_output() : status);
}

bool has_iterate(spk_status status)
{
    return status == SPK_OK || status == SPK_NOT_CONVERGED || status == SPK_STAGNATED ||
           status == SPK_INCONSISTENT;
}

spk_status finish_solve(spk_status status, const iccg_result results[], int n, int count,
                        const double *x)
{
    for (int j = 0; j < count; j++)
        if (!has_iterate(results[j].status))
            return status;
    report_results(results, count);
    if (!output)
        return status;
    if (status != SPK_OK && !write_unsolved) {
        say("output      not written; --write-unsolved would write x as it is\n");
        return status;
    }
    const spk_status written = rows_held->write_vectors(output, n, count, x);
    if (written != SPK_OK)
        return written;
    say("output      %s\n", output);
    json_string("output", output);
    return status;
}

/* The program behind `make tune-flags`, which links it once for each set of options. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/families.h"
#include "tuner/flags.h"
#include "tuner/load.h"

enum { ATTEMPTS = 5 };

/* On one thread, where a kernel's code shows best and the noise is least. */
static spk_status time_defaults(const char *operations, int instance)
{
    omp_set_num_threads(1);
    (void)spki_lost_share(0);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        spki_costs costs;
        const spk_status status =
            spki_measure_defaults(spki_cpu_families(), operations, instance, &costs);
        if (status != SPK_OK)
            return status;
        if (spki_is_disturbed(spki_lost_share(0)))
            continue;
        for (int i = 0; i < costs.count; i++)
            (void)printf("%g\n", costs.seconds[i]);
        return SPK_OK;
    }
    return SPKI_FAIL(SPK_STOPPED, "every timing was disturbed");
}

/* `pairs` has each build's program and its options. Prints the winner's options. */
static spk_status compare(const char *operations, int count, char *const pairs[])
{
    const char **programs = (const char **)spki_alloc(2 * (int64_t)count, sizeof *programs);
    if (!programs)
        return SPK_OUT_OF_MEMORY;
    const char **options = programs + count;
    for (int i = 0; i < count; i++, pairs += 2) {
        programs[i] = pairs[0];
        options[i] = pairs[1];
    }
    int winner;
    const spk_status status = spki_compare_builds(
        count, options, spki_run_build, &(spki_builds){operations, programs}, stderr, &winner);
    if (status == SPK_OK)
        (void)puts(options[winner]);
    free((void *)programs);
    return status;
}

int main(int argc, char **argv)
{
    spk_status status;
    if (argc == 4 && strcmp(argv[1], "--time") == 0)
        status = time_defaults(argv[2], (int)strtol(argv[3], NULL, 10));
    else if (argc >= 6 && argc % 2 == 0)
        status = compare(argv[1], argc / 2 - 1, argv + 2);
    else
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "give OPERATIONS and two or more of PROGRAM "
                                                 "OPTIONS, or --time OPERATIONS INSTANCE");
    if (status != SPK_OK)
        (void)fprintf(stderr, "%s: %s\n", argv[0], spk_last_error());
    return status == SPK_STOPPED ? SPKI_EXIT_BUSY : status != SPK_OK;
}

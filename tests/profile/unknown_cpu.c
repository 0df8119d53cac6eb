/* PAPI counts nothing unless libpfm knows the CPU's own PMU, though software events need none. On a
 * CPU that is newer than libpfm, the tests therefore pass off the kernel's PMU as the CPU's. All
 * the rest is real: PAPI, libpfm's encodings and the kernel's counts. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { CORE = 1, PRESENT = 1, MOST_PMUS = 2048 };

/* libpfm's pfm_pmu_info_t, whose header PAPI does not bring along. */
typedef struct {
    const char *name, *description;
    size_t size;
    int id, type, counts[5];
    unsigned flags;
} pmu_info;

typedef int pmu_query(int id, pmu_info *info);

/* Weak, so that a libpfm that is linked statically keeps its own. */
__attribute__((weak, visibility("default"))) pmu_query pfm_get_pmu_info;

static bool knows_the_cpu(pmu_query *query)
{
    for (int id = 0; id < MOST_PMUS; id++) {
        pmu_info info = {0};
        if (query(id, &info) == 0 && info.type == CORE && (info.flags & PRESENT) &&
            strcmp(info.name, "ix86arch") != 0) /* too general for PAPI */
            return true;
    }
    return false;
}

int pfm_get_pmu_info(int id, pmu_info *info)
{
    pmu_query *real;
    *(void **)&real = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
    const int failure = real(id, info);
    if (!failure && strcmp(info->name, "perf") == 0 && !knows_the_cpu(real))
        info->type = CORE;
    return failure;
}

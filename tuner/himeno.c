#include "tuner/himeno.h"

#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/jacobi/plan.h"
#include "tuner/random.h"

enum { FILL_GRAIN = 1 << 16 };

/* The benchmark's value, and the range of the random ones. */
static const struct {
    float value, low, high;
} kinds[SPKI_COEFFICIENTS] = {[SPKI_A0] = {1, 0.5F, 1},       [SPKI_A1] = {1, 0.5F, 1},
                              [SPKI_A2] = {1, 0.5F, 1},       [SPKI_A3] = {1 / 6.0F, 0.1F, 0.14F},
                              [SPKI_B0] = {0, -0.08F, 0.08F}, [SPKI_B1] = {0, -0.08F, 0.08F},
                              [SPKI_B2] = {0, -0.08F, 0.08F}, [SPKI_C0] = {1, 0.5F, 1},
                              [SPKI_C1] = {1, 0.5F, 1},       [SPKI_C2] = {1, 0.5F, 1},
                              [SPKI_BND] = {1, 0, 1},         [SPKI_SOURCE] = {0, -1, 1}};

bool spki_himeno_size(const char *name, int sides[3])
{
    static const char *const names[] = {"XS", "S", "M", "L", "XL"};
    for (int i = 0; i < SPKI_COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0) {
            sides[0] = sides[1] = 32 << i;
            sides[2] = 64 << i;
            return true;
        }
    return false;
}

spk_jacobi_stencil spki_stencil_on(const int sides[3], float *const coefficient[SPKI_COEFFICIENTS])
{
    float *const *c = coefficient;
    return (spk_jacobi_stencil){.ni = sides[0],
                                .nj = sides[1],
                                .nk = sides[2],
                                .a = {c[SPKI_A0], c[SPKI_A1], c[SPKI_A2], c[SPKI_A3]},
                                .b = {c[SPKI_B0], c[SPKI_B1], c[SPKI_B2]},
                                .c = {c[SPKI_C0], c[SPKI_C1], c[SPKI_C2]},
                                .bnd = c[SPKI_BND],
                                .source = c[SPKI_SOURCE],
                                .omega = 0.8F};
}

typedef struct {
    spki_himeno *problem;
    uint64_t seed;
    int parts;
} filling;

static void fill(float *x, int64_t count, float low, float high, spki_random *random)
{
    for (int64_t at = 0; at < count; at++)
        x[at] = low == high ? low : (float)spki_random_between(random, low, high);
}

static void fill_planes(void *context, int part)
{
    const filling *f = context;
    const int ni = f->problem->stencil.ni;
    const int64_t plane = f->problem->points / ni;
    const spki_range mine = spki_share(ni, part, f->parts);
    for (int64_t i = mine.begin; i < mine.end; i++) {
        spki_random random = {f->seed << 32 | (uint64_t)i};
        const float ramp = (float)(i * i) / (float)fmax(1, (ni - 1.0) * (ni - 1.0));
        fill(f->problem->p + i * plane, plane, f->seed ? -1 : ramp, f->seed ? 1 : ramp, &random);
        for (int name = 0; name < SPKI_COEFFICIENTS; name++)
            fill(f->problem->coefficient[name] + i * plane, plane,
                 f->seed ? kinds[name].low : kinds[name].value,
                 f->seed ? kinds[name].high : kinds[name].value, &random);
    }
}

spk_status spki_make_himeno(const int sides[3], uint64_t seed, spki_himeno *problem)
{
    *problem = (spki_himeno){0};
    const spk_status status = spki_jacobi_check_sizes(sides[0], sides[1], sides[2]);
    if (status != SPK_OK)
        return status;
    problem->points = (int64_t)sides[0] * sides[1] * sides[2];
    /* The system would grant each array alone, and kill the process as it filled them. */
    const double bytes = (SPKI_COEFFICIENTS + 2.0) * sizeof(float) * (double)problem->points;
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > memory)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "the grid needs %.1f GB, and this machine has %.1f",
                         1e-9 * bytes, 1e-9 * memory);
    for (int name = 0; name <= SPKI_COEFFICIENTS; name++) {
        float **array = name < SPKI_COEFFICIENTS ? &problem->coefficient[name] : &problem->p;
        *array = spki_alloc(problem->points, sizeof(float));
        if (!*array)
            return SPK_OUT_OF_MEMORY;
    }
    problem->stencil = spki_stencil_on(sides, problem->coefficient);
    filling f = {problem, seed, spki_parts_for(problem->points, FILL_GRAIN, 0)};
    spki_for_parts(f.parts, fill_planes, &f);
    return SPK_OK;
}

void spki_himeno_free(spki_himeno *problem)
{
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        free(problem->coefficient[name]);
    free(problem->p);
    *problem = (spki_himeno){0};
}

double spki_himeno_flops(const spk_jacobi_stencil *s, int sweeps)
{
    return 34.0 * sweeps * fmax(0, s->ni - 2) * fmax(0, s->nj - 2) * fmax(0, s->nk - 2);
}

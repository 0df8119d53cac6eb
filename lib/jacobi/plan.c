#include "lib/jacobi/plan.h"

#include <math.h>

#include "lib/autotune/knobs.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/fdm/walk.h"
#include "lib/jacobi/offload.h"
#include "lib/jacobi/place.h"

enum { ARRAY, POINTER, RESTRICT, VECTOR, IN_PLACE, SKEWED, WINDOWED, VARIANTS };
_Static_assert((int)VARIANTS == SPKI_JACOBI_CPU_VARIANTS, "the GPU's variants follow these");

static const struct {
    const char *name;
    spki_jacobi_schedule schedule;
} variants[VARIANTS] = {
    [ARRAY] = {"array", SPKI_SWEEP_AND_COPY},       [POINTER] = {"pointer", SPKI_SWEEP_AND_COPY},
    [RESTRICT] = {"restrict", SPKI_SWEEP_AND_COPY}, [VECTOR] = {"vector", SPKI_ALTERNATE},
    [IN_PLACE] = {"in-place", SPKI_IN_PLACE},       [SKEWED] = {"skewed", SPKI_SKEWED},
    [WINDOWED] = {"windowed", SPKI_WINDOWED}};

enum { VARIANT, ROWS, LEVELS, PLANES, THREADS };
static const spki_knob knobs[] = {[VARIANT] = {"jacobi", .row_name = spki_jacobi_variant_name},
                                  [ROWS] = {"jacobi_rows", .most = 1 << 16},
                                  [LEVELS] = {"jacobi_levels", .most = 64},
                                  [PLANES] = {"jacobi_planes", .most = 1 << 16},
                                  [THREADS] = {"threads", .most = SPKI_MAX_PARTS},
                                  {0}};

enum { MAX_SIDE = 1000000000 };
static const double MAX_POINTS = 1e12;

/* A thread needs this many points to repay a barrier, and this many updates to repay its start. */
enum { POINT_GRAIN = 2048, UPDATE_GRAIN = 8192 };

/* A thread with fewer points than this has them all in its own cache. */
enum { CACHED_POINTS = 16384 };

/* What a skewed tile holds, over all its levels. */
enum { TILE_POINTS = 81920, TILE_LEVELS = 10, TILE_COLUMNS = 1280 };

const char *spki_jacobi_variant_name(int index)
{
    const spki_device *device = spki_get_device();
    if (index < VARIANTS)
        return index >= 0 ? variants[index].name : NULL;
    return device ? device->jacobi->variant_name(index - VARIANTS) : NULL;
}

spki_jacobi_grid spki_jacobi_grid_of(const spk_jacobi_stencil *s)
{
    spki_jacobi_grid grid = {.nj = s->nj,
                             .nk = s->nk,
                             .omega = s->omega,
                             .coefficient = {s->a[0], s->a[1], s->a[2], s->a[3], s->b[0], s->b[1],
                                             s->b[2], s->c[0], s->c[1], s->c[2], s->bnd,
                                             s->source}};
    for (int lane = 0; lane < SPKI_LINE_FLOATS; lane++)
        grid.lane_k[lane] = lane < s->nk ? lane : grid.lane_k[lane - s->nk];
    return grid;
}

spk_status spki_jacobi_check_sizes(int ni, int nj, int nk)
{
    if (ni < 1 || nj < 1 || nk < 1)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "the grid is %d x %d x %d; ni, nj and nk must be positive", ni, nj, nk);
    if (ni > MAX_SIDE || nj > MAX_SIDE || nk > MAX_SIDE || (double)ni * nj * nk > MAX_POINTS)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "the grid is %d x %d x %d; the limits are %d a side and %.0e points", ni,
                         nj, nk, MAX_SIDE, MAX_POINTS);
    return SPK_OK;
}

/* A skewed tile's front then moves along j, and a window would never be used twice. */
static bool is_flat(const spk_jacobi_stencil *s)
{
    return spki_front_axis((const int64_t[]){s->nk, s->nj - 2, s->ni - 2}) == 1;
}

static const char *shape_of(const spk_jacobi_stencil *s, int sweeps)
{
    static const char *const names[][3] = {{"solid-once", "solid-few", "solid-many"},
                                           {"flat-once", "flat-few", "flat-many"}};
    return names[is_flat(s)][(sweeps > 1) + (sweeps >= 8)];
}

static int default_variant(const spk_jacobi_stencil *s, int sweeps, const spki_jacobi_plan *plan)
{
    if (plan->key.size < (int64_t)CACHED_POINTS * plan->threads)
        return VECTOR;
    if (sweeps == 1)
        return s->ni >= 8 * plan->threads ? IN_PLACE : SKEWED;
    const int64_t bytes = plan->key.size * (SPKI_COEFFICIENTS + 2) * (int64_t)sizeof(float);
    if (plan->threads > 1 && bytes <= spki_get_topology()->l3_bytes / 2)
        return VECTOR;
    return is_flat(s) || s->nk > TILE_COLUMNS || sweeps < 4 ? SKEWED : WINDOWED;
}

static void set_variant(spki_jacobi_plan *plan, int variant)
{
    static const spki_jacobi_forms *const forms[] = {
        SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_jacobi_forms_single)};
    static const spki_jacobi_vectors *const vectors[] = {
        SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_jacobi_vectors_single)};
    const spki_isa isa = plan->key.isa;
    spki_jacobi_kernel *const published[] = {[ARRAY] = forms[isa]->array,
                                             [POINTER] = forms[isa]->pointer,
                                             [RESTRICT] = forms[isa]->restricted};
    plan->name = variants[variant].name;
    plan->schedule = variants[variant].schedule;
    plan->sweep = variant < VECTOR ? published[variant] : vectors[isa]->sweep;
    plan->sum_of_squares = vectors[isa]->sum_of_squares;
}

/* A pinned variant of the CPU's is passed over here, as one of the GPU's is there. */
static void set_device_variant(spki_jacobi_plan *plan, const int values[])
{
    const int variant = values[VARIANT] > VARIANTS ? values[VARIANT] - 1 : VARIANTS;
    plan->name = spki_jacobi_variant_name(variant);
    plan->device_variant = variant - VARIANTS;
    plan->planes = values[PLANES];
}

spk_status spki_jacobi_choose(const spk_jacobi_stencil *s, int sweeps, spki_jacobi_plan *plan)
{
    const int64_t points = (int64_t)s->ni * s->nj * s->nk;
    const int offered = spki_threads_on_offer(s->threads);
    const int64_t grain = sweeps > 4 ? POINT_GRAIN : UPDATE_GRAIN / (sweeps > 1 ? sweeps : 1);
    *plan = (spki_jacobi_plan){.columns = s->nk <= TILE_COLUMNS ? s->nk : TILE_COLUMNS / 2,
                               .threads = spki_parts_for(points, grain, s->threads),
                               .key = {.operation = "jacobi",
                                       .shape = shape_of(s, sweeps),
                                       .size = points,
                                       .threads = offered}};
    spki_knob_settings found;
    spk_status status = spki_choose_isa(&plan->key.isa);
    if (status == SPK_OK)
        status = spki_jacobi_place(s, sweeps, plan);
    if (plan->on_device) /* the kernel is tuned where no transfer hides it */
        plan->key = spki_jacobi_device_key(sweeps, SPKI_JACOBI_ON_DEVICE, plan->key);
    if (status == SPK_OK)
        status = spki_look_up_knobs(knobs, &plan->key, "", NULL, &found);
    if (status != SPK_OK)
        return status;
    const int *values = found.value;
    plan->tuned |= found.tuned;
    if (plan->on_device) {
        set_device_variant(plan, values);
        return SPK_OK;
    }
    const bool named = values[VARIANT] && values[VARIANT] <= VARIANTS;
    set_variant(plan, named ? values[VARIANT] - 1 : default_variant(s, sweeps, plan));
    if (values[THREADS])
        plan->threads = values[THREADS] < offered ? values[THREADS] : offered;
    plan->levels = values[LEVELS] ? values[LEVELS] : TILE_LEVELS;
    plan->rows = values[ROWS] ? values[ROWS]
                              : (int)fmax(4, (double)TILE_POINTS / plan->levels / plan->columns);
    return SPK_OK;
}

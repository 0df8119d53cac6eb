/* Tuning the wave propagator. Its speed depends on the grid's sides, and not on the material. */
#include "tuner/wave_family.h"

#include <math.h>

#include "lib/core/memory.h"
#include "lib/fdm/wave_trial.h"
#include "tuner/random.h"

/* A workload is a length of row, or a flat grid. Its instances take these in turn. */
enum { WORKLOADS = SPKI_WAVE_WORKLOADS, FLAT = WORKLOADS - 1, INSTANCES = 3, THINNEST_SOLID = 16 };
static const int GIVEN_SIDE[WORKLOADS][INSTANCES] = {
    {64, 45, 90}, {200, 128, 300}, {600, 400, 1000}, [FLAT] = {8, 12, 4}};

typedef struct {
    spki_wave_trial trial; /* first, for the region's callbacks */
    spk_wave *wave;
} problem_data;

static spk_wave_model model_for(const spki_sample *problem)
{
    static const double proportions[INSTANCES] = {1, 1.5, 0.7};
    const int instance = problem->instance % INSTANCES;
    const int given = GIVEN_SIDE[problem->workload][instance];
    const double area = (double)problem->size / given;
    const int first = (int)fmax(THINNEST_SOLID, sqrt(area * proportions[instance]));
    const int second = (int)fmax(THINNEST_SOLID, area / first);
    const bool flat = problem->workload == FLAT;
    return (spk_wave_model){.nx = flat ? second : given,
                            .ny = first,
                            .nz = flat ? given : second,
                            .dx = 1,
                            .dy = 1,
                            .dz = 1,
                            .dt = 0.1F};
}

/* The material varies so that a misplaced update shows in the checksum. */
spk_status spki_create_sample_wave(const spki_sample *problem, bool everything, spk_wave **out)
{
    spk_wave_model model = model_for(problem);
    if (problem->sides[0] > 0) {
        model.nx = problem->sides[0];
        model.ny = problem->sides[1];
        model.nz = problem->sides[2];
    }
    const int64_t cells = (int64_t)model.nx * model.ny * model.nz;
    float *values = spki_alloc(cells, sizeof *values);
    if (!values)
        return SPK_OUT_OF_MEMORY;
    spki_random random = {(uint64_t)problem->instance};
    for (int64_t cell = 0; cell < cells; cell++)
        values[cell] = (float)spki_random_between(&random, 1, 2);
    model.density = model.lambda = model.mu = values;
    if (everything) {
        model.quality = values;
        model.reference_frequency = 0.01F;
        model.sponge_width = 4;
        model.free_surface = 1;
    }
    const spk_status status = spk_wave_create(&model, out);
    free(values);
    return status;
}

static spk_status prepare(void *data, const char *choices)
{
    spki_put_on_trial(choices);
    return spki_wave_trial_prepare(data, choices);
}

static spk_status open_wave(const spki_sample *problem, spki_region *region)
{
    problem_data *data = region->data = spki_alloc_zeroed(1, sizeof *data);
    spki_put_on_trial("");
    spk_status status =
        data ? spki_create_sample_wave(problem, false, &data->wave) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK)
        status = spki_wave_trial_open(&data->trial, data->wave, region);
    region->prepare = prepare;
    return status;
}

static void close_wave(void *opened)
{
    problem_data *data = opened;
    spki_put_on_trial(NULL);
    if (!data)
        return;
    spki_wave_trial_close(&data->trial);
    spk_wave_destroy(data->wave);
    free(data);
}

const spki_family spki_wave_family = {.operation = "wave",
                                      .workloads = WORKLOADS,
                                      .first_size = 1 << 17,
                                      .last_size = 1 << 25,
                                      .unit_bytes = 68,
                                      .share = 0.15,
                                      .numerical = (const char *const[]){NULL},
                                      .open = open_wave,
                                      .close = close_wave};

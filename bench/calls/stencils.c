/* Waves and stencils, beside a memcpy that moves as many bytes as their arrays make them. */
#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "bench/driver/problems.h"

enum { MOST_ARRAYS = 17, STEPS = 10 };

static float *f[MOST_ARRAYS];
static size_t cells;
static spk_grid grid;
static spk_wave_model model;
static spk_wave *wave;

static void make_arrays(int edge, int count)
{
    const int nx = 2 * edge + 3, ny = 2 * edge - 1, nz = 2 * edge;
    cells = (size_t)nx * (size_t)ny * (size_t)nz;
    for (int i = 0; i < count; i++) {
        f[i] = bench_alloc((int64_t)cells, sizeof(float));
        for (size_t k = 0; k < cells; k++)
            f[i][k] = 0.01F + 0.001F * (float)((k + (size_t)i) & 15);
    }
    grid = (spk_grid){.upper = {nx - 1, ny - 1, nz - 1}, .last = {nx - 1, ny - 1, nz - 1}};
    model = (spk_wave_model){.nx = nx, .ny = ny, .nz = nz, .dx = 1, .dy = 1, .dz = 1, .dt = 0.1F};
    model.density = f[0], model.lambda = f[1], model.mu = f[2];
}

static void few_arrays(int edge)
{
    make_arrays(edge, 3);
}

static void all_arrays(int edge)
{
    make_arrays(edge, MOST_ARRAYS);
}

static spk_status set(void)
{
    return spk_wave_set(wave, SPK_VX, f[0]);
}

static void with_wave(int edge)
{
    few_arrays(edge);
    bench_require(spk_wave_create(&model, &wave));
    bench_require(set());
}

static spk_status create(void)
{
    const spk_status status = spk_wave_create(&model, &wave);
    spk_wave_destroy(wave);
    return status;
}

static spk_status stable_dt(void)
{
    return spk_wave_stable_dt(&model, &model.dt);
}

static spk_status get(void)
{
    return spk_wave_get(wave, SPK_VX, f[0]);
}

static spk_status step(void)
{
    return spk_wave_step(wave, 1);
}

static spk_status steps(void)
{
    return spk_wave_step(wave, STEPS);
}

static spk_status stress(void)
{
    const spk_stress_arrays arrays = {f[0], f[1],  f[2],  f[3],  f[4],  f[5],  f[6],  f[7],  f[8],
                                      f[9], f[10], f[11], f[12], f[13], f[14], f[15], f[16], {0}};
    return spk_stress_update(&grid, 0.1F, &arrays, NULL, NULL);
}

static spk_status velocity(void)
{
    const spk_velocity_arrays arrays = {f[0], f[1], f[2], f[3],  f[4],  f[5],  f[6],
                                        f[7], f[8], f[9], f[10], f[11], f[12], {0}};
    return spk_velocity_update(&grid, 0.1F, &arrays, NULL);
}

static spk_status derivative(void)
{
    return spk_staggered_derivative(&grid, SPK_ALONG_Y, SPK_FORWARD, 1, f[0], f[1]);
}

static spk_status sponge(void)
{
    return spk_sponge_apply(&grid, &(spk_damping){.gx = f[1], .gy = f[1], .gz = f[1]}, f[0]);
}

static spk_status sweep(void)
{
    const spk_jacobi_stencil stencil = {.ni = model.nz,
                                        .nj = model.ny,
                                        .nk = model.nx,
                                        .a = {f[1], f[2], f[3], f[4]},
                                        .b = {f[5], f[6], f[7]},
                                        .c = {f[8], f[9], f[10]},
                                        .bnd = f[11],
                                        .source = f[12],
                                        .omega = 0.8F};
    return spk_jacobi_sweep(&stencil, f[0], 1, NULL);
}

/* A copy reads one array and writes another. */
static double passes(int reads_and_writes)
{
    return bench_seconds_to_copy(cells * sizeof(float) * (size_t)reads_and_writes / 2);
}

static double field_copy(void)
{
    return passes(2);
}

static double material_pass(void)
{
    return passes(3);
}

static double wave_clone(void)
{
    return bench_seconds_to_clone(cells * sizeof(float) * (9 + 3));
}

static double step_pass(void)
{
    return passes(2 * 9 + 3);
}

static double step_passes(void)
{
    return STEPS * step_pass();
}

static double stress_pass(void)
{
    return passes(17 + 6);
}

static double velocity_pass(void)
{
    return passes(13 + 3);
}

static double sweep_pass(void)
{
    return passes(13 + 1);
}

const bench_public_call bench_stencils[] = {
    {"wave_create", few_arrays, create, "new copy", wave_clone},
    {"wave_stable_dt", few_arrays, stable_dt, "memcpy", material_pass},
    {"wave_set", with_wave, set, "memcpy", field_copy},
    {"wave_get", with_wave, get, "memcpy", field_copy},
    {"wave_step", with_wave, step, "memcpy", step_pass},
    {"wave_step-10", with_wave, steps, "memcpy", step_passes},
    {"stress_update", all_arrays, stress, "memcpy", stress_pass},
    {"velocity_update", all_arrays, velocity, "memcpy", velocity_pass},
    {"staggered_derivative", few_arrays, derivative, "memcpy", field_copy},
    {"sponge_apply", few_arrays, sponge, "memcpy", field_copy},
    {"jacobi_sweep", all_arrays, sweep, "memcpy", sweep_pass},
    {0}};

/* The propagator as it is published: a pass over the grid for each of 18 derivatives, one for the
 * velocities and one for the stresses. */
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/runners/wave_runner.h"
#include "kernels/fdm/formulas.h"
#include "lib/core/fpmode.h"

/* Rows start on cache lines, and the padding of each is the halo of the next. */
enum { HALO = 2, LINE = 16, PAGE = 1024 };

static bench_wave_exchange *problem;
static int64_t stride[3];
static float *fields[BENCH_WAVE_FIELDS], *factors[BENCH_SPONGE];

/* Of the term in the update of velocity [i] along axis [j], and of velocity [i] along axis [j]. */
static float *stress_derivatives[3][3], *velocity_derivatives[3][3];

/* Every pass shares the rows alike, so a thread reads only the derivatives that it wrote. */
#define SHARED _Pragma("omp for collapse(2) schedule(static) nowait")
#define EACH_ROW() \
    SHARED for (int k = 0; k < problem->size[2]; k++) for (int j = 0; j < problem->size[1]; j++)

static int64_t row_at(int j, int k)
{
    return j * stride[1] + k * stride[2];
}

/* Each array starts elsewhere in a page, lest all fall in the same sets of the cache. Its rows are
 * first touched by the threads that use them. */
static float *new_array(void)
{
    static int64_t count;
    const int64_t origin = HALO * (stride[1] + stride[2]) + count++ * 5 * LINE % PAGE;
    const size_t length = (size_t)(2 * origin + row_at(0, problem->size[2]) + LINE);
    float *block = calloc(length, sizeof *block);
    if (!block)
        errx(EXIT_FAILURE, "out of memory");
    problem->outcome.peak_bytes += (int64_t)(length * sizeof *block);
    float *array = block + origin + -(uintptr_t)block / sizeof *block % LINE;
#pragma omp parallel
    EACH_ROW () {
        memset(array + row_at(j, k), 0, (size_t)stride[1] * sizeof *array);
    }
    return array;
}

static void copy_in(float *array, const float *values)
{
    const int64_t nx = problem->size[0], ny = problem->size[1];
#pragma omp parallel
    EACH_ROW () {
        memcpy(array + row_at(j, k), values + (k * ny + j) * nx, (size_t)nx * sizeof *array);
    }
}

void bench_wave_open(bench_wave_exchange *e, const char *method)
{
    (void)method;
    problem = e;
    stride[0] = 1;
    stride[1] = (int64_t)(e->size[0] + HALO + LINE - 1) / LINE * LINE;
    stride[2] = stride[1] * (e->size[1] + HALO);
    for (int i = 0; i < BENCH_WAVE_FIELDS; i++) {
        fields[i] = new_array();
        stress_derivatives[i / 3][i % 3] = new_array();
        velocity_derivatives[i / 3][i % 3] = new_array();
    }
    for (int i = BENCH_LAMBDA; i < BENCH_SPONGE; i++)
        copy_in(factors[i] = new_array(), bench_wave_at(e, i));
    (void)snprintf(e->outcome.note, sizeof e->outcome.note, "%d thr", omp_get_max_threads());
}

void bench_wave_set(spk_wave_field field, const float *values)
{
    copy_in(fields[field], values);
}

void bench_wave_get(spk_wave_field field, float *values)
{
    const int64_t nx = problem->size[0], ny = problem->size[1];
#pragma omp parallel
    EACH_ROW () {
        memcpy(values + (k * ny + j) * nx, fields[field] + row_at(j, k),
               (size_t)nx * sizeof *values);
    }
}

/* Times dt, half a cell ahead of `f` or behind it. */
static void differentiate(const float *restrict f, int axis, bool ahead, float *restrict out)
{
    const fdm_weights w = fdm_weights_for((double)problem->dt / problem->spacing[axis]);
    const int64_t s = stride[axis], nx = problem->size[0];
    f -= ahead ? 0 : s;
    EACH_ROW () {
#pragma omp simd
        for (int64_t i = row_at(j, k); i < row_at(j, k) + nx; i++)
            out[i] = fdm_derivative(w, f[i - s], f[i], f[i + s], f[i + 2 * s]);
    }
}

static float sponge_of_row(int j, int k)
{
    return bench_wave_at(problem, BENCH_SPONGE + 1)[j] *
           bench_wave_at(problem, BENCH_SPONGE + 2)[k];
}

static void update_velocities(void)
{
    const float *gx = bench_wave_at(problem, BENCH_SPONGE);
    const int64_t nx = problem->size[0];
    EACH_ROW () {
        const int64_t row = row_at(j, k);
        const float g = sponge_of_row(j, k);
        for (int c = 0; c < 3; c++) {
            float *restrict v = fields[SPK_VX + c];
            const float *b = factors[BENCH_BUOYANCY + c], *dx = stress_derivatives[c][0],
                        *dy = stress_derivatives[c][1], *dz = stress_derivatives[c][2];
#pragma omp simd
            for (int64_t i = row; i < row + nx; i++)
                v[i] = fdm_velocity(v[i], b[i], dx[i] + dy[i] + dz[i], g * gx[i - row]);
        }
    }
}

static void update_stresses(void)
{
    const float *gx = bench_wave_at(problem, BENCH_SPONGE), *lambda = factors[BENCH_LAMBDA],
                *mu = factors[BENCH_MU], *exx = velocity_derivatives[0][0],
                *eyy = velocity_derivatives[1][1], *ezz = velocity_derivatives[2][2];
    const int64_t nx = problem->size[0];
    EACH_ROW () {
        const int64_t row = row_at(j, k);
        const float g = sponge_of_row(j, k);
        for (int c = 0; c < 3; c++) {
            const int first = c / 2, second = c ? 2 : 1;
            float *restrict normal = fields[SPK_SXX + c], *restrict shear = fields[SPK_SXY + c];
            const float *mean = factors[BENCH_SHEAR_MU + c], *strain = velocity_derivatives[c][c],
                        *one_way = velocity_derivatives[first][second],
                        *other_way = velocity_derivatives[second][first];
#pragma omp simd
            for (int64_t i = row; i < row + nx; i++) {
                const float damping = g * gx[i - row];
                normal[i] = fdm_normal_stress(normal[i], lambda[i], mu[i], exx[i] + eyy[i] + ezz[i],
                                              strain[i], damping);
                shear[i] = fdm_shear_stress(shear[i], mean[i], one_way[i], other_way[i], damping);
            }
        }
    }
}

void bench_wave_step(int steps)
{
    static const spk_wave_field tensor[3][3] = {
        {SPK_SXX, SPK_SXY, SPK_SXZ}, {SPK_SXY, SPK_SYY, SPK_SYZ}, {SPK_SXZ, SPK_SYZ, SPK_SZZ}};
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
        spki_fp_flush_subnormals();
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++)
                differentiate(fields[tensor[c][axis]], axis, axis == c,
                              stress_derivatives[c][axis]);
        update_velocities();
#pragma omp barrier
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++)
                differentiate(fields[SPK_VX + c], axis, axis != c, velocity_derivatives[c][axis]);
        update_stresses();
#pragma omp barrier
    }
}

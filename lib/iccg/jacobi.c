/* The back end for diagonal scaling alone. It works on the matrix as it stands, with nothing to
 * order or pack, and wins where the diagonal dominates so much that CG ends before a factor would
 * be ready. */
#include <string.h>

#include "kernels/row.h"
#include "lib/core/memory.h"
#include "lib/iccg/iterate.h"
#include "lib/iccg/scalars.h"

enum { BLOCK_ROWS = 512 };

/* r and x are the iterate's own, updated in place. */
typedef struct {
    spki_iterate iterate;
    double *p, *q; /* one allocation, from p */
    double *x;     /* NULL from a true residual until the next reload */
} column;

typedef struct {
    spki_backend base;
    spki_setup setup;
    spki_sums *direction_sums, *update_sums; /* one for each part */
    int columns;
    column column[SPKI_MAX_COLUMNS];
} jacobi;

typedef struct {
    jacobi *self;
    const spki_columns *columns;
    const spki_step *last;
} task;

static int parts_of(const jacobi *self)
{
    return self->setup.schedule->parts;
}

static spki_range rows_of(const jacobi *self, int64_t part)
{
    return spki_range_of(self->setup.schedule, 0, (int)part);
}

static spk_status reserve(spki_backend *backend, int columns)
{
    jacobi *self = (jacobi *)backend;
    const int32_t n = self->setup.schedule->n;
    for (; self->columns < columns; self->columns++) {
        column *col = &self->column[self->columns];
        col->p = spki_alloc(2 * (int64_t)n, sizeof *col->p);
        if (!col->p || spki_iterate_allocate(&col->iterate, n) != SPK_OK) {
            free(col->p);
            return SPK_OUT_OF_MEMORY;
        }
        col->q = col->p + n;
    }
    return SPK_OK;
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    jacobi *self = (jacobi *)backend;
    self->column[index].x = NULL;
    spki_iterate_start(&self->column[index].iterate, self->setup.problem, b, guess, out);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    jacobi *self = (jacobi *)backend;
    spki_iterate *iterates[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        iterates[c] = &col->iterate;
        if (col->x)
            spki_iterate_move(&col->iterate, self->setup.problem, col->x);
        col->x = NULL;
    }
    spki_iterate_residuals(iterates, columns->count, self->setup.problem, exact, out);
}

static void keep(spki_backend *backend, int index)
{
    spki_iterate *it = &((jacobi *)backend)->column[index].iterate;
    it->kept = it->x;
}

static void finish(spki_backend *backend, int index, double *x)
{
    const jacobi *self = (jacobi *)backend;
    spki_iterate_finish(&self->column[index].iterate, self->setup.problem, x);
}

/* ---- Iterations. Products of a residual and a direction take one unit of each. ---- */

static void turn_direction(const double *scale, const column *col, double beta, spki_range rows)
{
    const double *r = col->iterate.residual_room;
    double *p = col->p;
    if (beta == 0)
        memset(p + rows.begin, 0, (size_t)(rows.end - rows.begin) * sizeof *p);
#pragma omp simd
    for (int64_t i = rows.begin; i < rows.end; i++)
        p[i] = scale[i] * fabs(scale[i]) * r[i] + beta * p[i];
}

static void multiply(const jacobi *self, const column *col, spki_range rows, double sum[2])
{
    const spki_crs a = *self->setup.problem->a;
    const double *scale = self->setup.factor->scale, *r = col->iterate.residual_room, *p = col->p;
    const double unit = col->iterate.unit, scaled_unit = col->iterate.scaled_unit;
    double *q = col->q, curvature = 0, slope = 0;
    for (int64_t i = rows.begin; i < rows.end; i++)
        q[i] = spki_row_product(a.ptr[i + 1] - a.ptr[i], a.col + a.ptr[i], a.val + a.ptr[i], p);
#pragma omp simd reduction(+ : curvature, slope)
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const double along = p[i] * copysign(scaled_unit, scale[i]);
        curvature += along * (q[i] * unit);
        slope += along * (r[i] * unit);
    }
    sum[0] += curvature;
    sum[1] += slope;
}

static void measure_residual(const double *scale, const spki_iterate *it, spki_range rows,
                             double sum[2])
{
    const double *r = it->residual_room, unit = it->unit, scaled_unit = it->scaled_unit;
    double rho = 0, norm = 0;
#pragma omp simd reduction(+ : rho, norm)
    for (int64_t i = rows.begin; i < rows.end; i++) {
        rho += r[i] * unit * (scale[i] * scale[i] * r[i] * scaled_unit);
        norm += r[i] * unit * (r[i] * unit);
    }
    sum[0] += rho;
    sum[1] += norm;
}

static void update(const jacobi *self, const column *col, double alpha, spki_range rows,
                   double sum[2])
{
    double *x = col->x, *r = col->iterate.residual_room;
    const double *p = col->p, *q = col->q;
#pragma omp simd
    for (int64_t i = rows.begin; i < rows.end; i++) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
    }
    measure_residual(self->setup.factor->scale, &col->iterate, rows, sum);
}

typedef enum { TURN, MULTIPLY, UPDATE, MEASURE } phase;

static void run_phase(const task *job, const spki_team *team, phase which)
{
    const jacobi *self = job->self;
    const double *scale = self->setup.factor->scale;
    const spki_range mine = spki_share(parts_of(self), team->rank, team->size);
    double alpha[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->columns->count; c++)
        alpha[c] = which == UPDATE ? spki_step_length(self->direction_sums, parts_of(self), c) : 0;
    for (int64_t part = mine.begin; part < mine.end; part++) {
        const spki_range rows = rows_of(self, part);
        spki_sums *sums = (which <= MULTIPLY ? self->direction_sums : self->update_sums) + part;
        *sums = (spki_sums){0};
        for (int64_t i = rows.begin; i < rows.end; i += BLOCK_ROWS) {
            const spki_range block = {i, i + BLOCK_ROWS < rows.end ? i + BLOCK_ROWS : rows.end};
            for (int c = 0; c < job->columns->count; c++) {
                const column *col = &self->column[job->columns->column[c]];
                if (which == TURN)
                    turn_direction(scale, col, job->last[c].beta, block);
                else if (which == MULTIPLY)
                    multiply(self, col, block, sums->of[c]);
                else if (which == UPDATE)
                    update(self, col, alpha[c], block, sums->of[c]);
                else
                    measure_residual(scale, &col->iterate, block, sums->of[c]);
            }
        }
    }
}

static void iterate_once(void *context, const spki_team *team)
{
    run_phase(context, team, TURN);
    spki_team_barrier(team);
    run_phase(context, team, MULTIPLY);
    spki_team_barrier(team);
    run_phase(context, team, UPDATE);
}

static void measure_once(void *context, const spki_team *team)
{
    run_phase(context, team, MEASURE);
}

static void reload(spki_backend *backend, const spki_columns *columns, double rho[])
{
    jacobi *self = (jacobi *)backend;
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        col->x = spki_iterate_make_writable(&col->iterate, self->setup.problem);
    }
    spki_team_run(parts_of(self), measure_once, &(task){.self = self, .columns = columns});
    for (int c = 0; c < columns->count; c++)
        rho[c] = spki_total(self->update_sums, parts_of(self), c, 0);
}

static void advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    (void)measure;
    jacobi *self = (jacobi *)backend;
    const int parts = parts_of(self);
    for (int step = 0; step < steps; last = out[step++]) {
        spki_team_run(parts, iterate_once, &(task){self, columns, last});
        for (int c = 0; c < columns->count; c++)
            out[step][c] =
                spki_next_step(&last[c], spki_step_length(self->direction_sums, parts, c),
                               spki_total(self->update_sums, parts, c, 0),
                               sqrt(spki_total(self->update_sums, parts, c, 1)));
    }
}

static void precondition(spki_backend *backend, const double *r, double *z)
{
    const spki_setup *setup = &((jacobi *)backend)->setup;
    const double *scale = setup->factor->scale;
    for (int32_t i = 0; i < setup->schedule->n; i++)
        z[i] = scale[i] * fabs(scale[i]) * r[i];
}

/* It holds no copy of the matrix or the factor. */
static spk_status refill(spki_backend *backend, bool keep_factor)
{
    (void)backend;
    (void)keep_factor;
    return SPK_OK;
}

static void destroy(spki_backend *backend)
{
    jacobi *self = (jacobi *)backend;
    for (column *col = self->column; col < self->column + self->columns; col++) {
        spki_iterate_free(&col->iterate);
        free(col->p);
    }
    free(self->direction_sums);
    free(self);
}

static const spki_backend_ops ops = {.reserve = reserve,
                                     .start = start,
                                     .true_residual = true_residual,
                                     .keep = keep,
                                     .reload = reload,
                                     .advance = advance,
                                     .finish = finish,
                                     .precondition = precondition,
                                     .refill = refill,
                                     .destroy = destroy};

spk_status spki_jacobi_backend_create(const spki_setup *setup, spki_backend **out)
{
    jacobi *self = spki_alloc_zeroed(1, sizeof *self);
    if (!self)
        return SPK_OUT_OF_MEMORY;
    self->setup = *setup;
    self->base = (spki_backend){.ops = &ops,
                                .batch = 1,
                                .layout = ICCG_LAYOUT_COALESCED,
                                .format = ICCG_FORMAT_CRS,
                                .form = ICCG_FORM_PLAIN,
                                .precision = ICCG_PRECISION_DOUBLE};
    self->direction_sums = spki_alloc(2 * (int64_t)parts_of(self), sizeof(spki_sums));
    if (!self->direction_sums || reserve(&self->base, 1) != SPK_OK) {
        destroy(&self->base);
        return SPK_OUT_OF_MEMORY;
    }
    self->update_sums = self->direction_sums + parts_of(self);
    *out = &self->base;
    return SPK_OK;
}

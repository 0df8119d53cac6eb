/* The GPU back end. One iteration is a graph of launches, and a batch replays it with no word to
 * the host until its end. */
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/cuda/device.h"
#include "lib/cuda/sweeps.h"

enum { DEFAULT_BLOCK = 128 };

/* A column's vectors in each precision. */
enum { R, P, T, X, VECTORS };

typedef struct {
    spki_cuda_iterate iterate;
    double gain, first_gain; /* of the residual now loaded, and of the first */
    double direction_gain;   /* of the residual that p was made from */
    bool has_correction;
} column;

typedef struct {
    spki_backend base;
    int device;
    spki_cuda_system system;
    spki_cuda_sweeps sweeps;
    iccg_form planned_form;
    int columns;
    column column[SPKI_MAX_COLUMNS];
    int64_t pitch;         /* the elements from one vector to the next */
    double *room;          /* for all the columns' vectors, and their sums */
    spki_device_pass pass; /* as the graph has it */
    spki_graph *iteration;
} gpu;

/* A failure ends one call into the library. The next tries afresh. */
static gpu *enter(spki_backend *backend)
{
    gpu *self = (gpu *)backend;
    backend->failure = SPK_OK;
    spki_cuda_claim(&backend->failure, &self->device);
    return self;
}

static size_t vector_bytes(const gpu *self)
{
    return (size_t)self->pitch * spki_cuda_real_size(&self->sweeps);
}

static void *vector_of(const gpu *self, int index, int which)
{
    return (char *)self->pass.r + (size_t)(index * VECTORS + which) * vector_bytes(self);
}

static void forget_graph(gpu *self)
{
    spki_cuda_discard(self->iteration);
    self->iteration = NULL;
}

static spk_status reserve(spki_backend *backend, int columns)
{
    gpu *self = enter(backend);
    if (columns <= self->columns)
        return backend->failure;
    const int64_t pitch = self->pitch, vectors = (int64_t)columns * VECTORS;
    const int64_t working = vectors * (int64_t)(vector_bytes(self) / sizeof(double));
    const int64_t sums = 2 * (int64_t)columns * spki_cuda_sweeps_blocks(&self->sweeps);
    double *room =
        spki_cuda_alloc(&backend->failure, vectors * pitch + working + sums, sizeof *room);
    if (!room)
        return backend->failure;
    forget_graph(self);
    spki_cuda_free(self->room);
    self->room = room;
    self->columns = columns;
    for (int c = 0; c < columns; c++, room += VECTORS * pitch)
        self->column[c].iterate = (spki_cuda_iterate){
            .b = room, .residual = room + pitch, .x_room = {room + 2 * pitch, room + 3 * pitch}};
    self->pass.r = room;
    self->pass.p = vector_of(self, 0, P);
    self->pass.t = vector_of(self, 0, T);
    self->pass.x = vector_of(self, 0, X);
    self->pass.stride = VECTORS * pitch;
    self->pass.sums = room + working;
    return SPK_OK;
}

/* ---- Between the caller's numbering and the passes' ---- */

static void move(const gpu *self, spki_chore_kind direction, spki_moving job)
{
    job.numbering = self->sweeps.numbering;
    spki_system_do(&self->system, (spki_chore){direction, job.numbering.n, .moving = job}, NULL);
}

static void clear(gpu *self, int index, int first, int count)
{
    spki_cuda_fill(&self->base.failure, vector_of(self, index, first), 0,
                   (size_t)count * vector_bytes(self));
}

static size_t caller_bytes(const gpu *self)
{
    return (size_t)self->sweeps.numbering.n * sizeof(double);
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    gpu *self = (gpu *)backend;
    column *col = &self->column[index];
    *col = (column){.iterate = col->iterate};
    clear(self, index, R, VECTORS);
    spki_system_start(&self->system, &col->iterate, b, guess, out);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    gpu *self = (gpu *)backend;
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        spki_cuda_iterate *it = &col->iterate;
        if (col->has_correction) {
            double *spare = it->x_room[it->kept == it->x_room[0]];
            move(self, SPKI_MOVE_OUT,
                 (spki_moving){.from = it->x,
                               .to = spare,
                               .working = vector_of(self, columns->column[c], X),
                               .gain = col->gain});
            (void)spki_system_project(&self->system, spare);
            it->x = spare;
            col->has_correction = false;
        }
        out[c] = spki_system_residual_of(&self->system, it, exact);
    }
}

static void keep(spki_backend *backend, int index)
{
    spki_cuda_iterate *it = &((gpu *)backend)->column[index].iterate;
    it->kept = it->x;
}

static void finish(spki_backend *backend, int index, double *x)
{
    gpu *self = (gpu *)backend;
    const spki_cuda_iterate *it = &self->column[index].iterate;
    if (!it->kept)
        spki_cuda_fill(&backend->failure, it->x_room[0], 0, caller_bytes(self));
    spki_cuda_copy(&backend->failure, x, it->kept ? it->kept : it->x_room[0], caller_bytes(self));
}

/* ---- Iterations ---- */

static void send_scalars(gpu *self, const spki_recurrence of[], int count)
{
    spki_cuda_copy(&self->base.failure, self->pass.scalars->of, of, (size_t)count * sizeof *of);
}

static void fetch_records(gpu *self, spki_step_record records[][SPKI_MAX_COLUMNS], int steps)
{
    spki_cuda_copy(&self->base.failure, records, self->pass.scalars->record,
                   (size_t)steps * sizeof *records);
}

static void run_pass(gpu *self, spki_pass_kind kind, spki_device_pass pass)
{
    spki_cuda_sweeps_run(&self->base.failure, &self->sweeps, spki_cuda_launch(self->sweeps.block),
                         kind, pass);
}

/* From the unit of the residual now loaded to the column's own. */
static double rho_unit(const column *col)
{
    return col->first_gain / col->gain * (col->first_gain / col->gain);
}

/* With a step length of zero, the plain update is just t = (I + L)^-1 r. With `swapped`, the swept
 * residual lands in r, as Eisenstat's form wants it. */
static spki_device_pass load_and_sweep(gpu *self, const spki_columns *columns, bool swapped)
{
    spki_recurrence of[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        const int index = columns->column[c];
        of[c] = (spki_recurrence){.column = index};
        move(self, SPKI_MOVE_IN,
             (spki_moving){.from = self->column[index].iterate.residual,
                           .working = vector_of(self, index, swapped ? T : R),
                           .gain = self->column[index].gain});
        clear(self, index, X, 1);
    }
    send_scalars(self, of, columns->count);
    spki_device_pass pass = self->pass;
    pass.columns = columns->count;
    pass.r = swapped ? self->pass.t : self->pass.r;
    pass.t = swapped ? self->pass.r : self->pass.t;
    run_pass(self, SPKI_PLAIN_UPDATE, pass);
    return pass;
}

static void reload(spki_backend *backend, const spki_columns *columns, double rho[])
{
    gpu *self = (gpu *)backend;
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        col->gain = col->iterate.gain;
        col->first_gain = col->first_gain > 0 ? col->first_gain : col->gain;
    }
    (void)load_and_sweep(self, columns, backend->form == ICCG_FORM_EISENSTAT);
    spki_step_record records[1][SPKI_MAX_COLUMNS];
    fetch_records(self, records, 1);
    for (int c = 0; c < columns->count && backend->failure == SPK_OK; c++)
        rho[c] = records[0][c].rho * rho_unit(&self->column[columns->column[c]]);
}

static void launch_iteration(spk_status *status, spki_launch how, const void *context)
{
    static const spki_pass_kind plain[] = {SPKI_PLAIN_DIRECTION, SPKI_PLAIN_PRODUCT,
                                           SPKI_PLAIN_UPDATE};
    static const spki_pass_kind eisenstat[] = {SPKI_EISENSTAT_DIRECTION, SPKI_EISENSTAT_UPDATE};
    const gpu *self = context;
    const bool is_plain = self->base.form == ICCG_FORM_PLAIN;
    for (int k = 0; k < (is_plain ? SPKI_COUNT(plain) : SPKI_COUNT(eisenstat)); k++)
        spki_cuda_sweeps_run(status, &self->sweeps, how, (is_plain ? plain : eisenstat)[k],
                             self->pass);
}

static void run_batch(gpu *self, const spki_recurrence of[], int count, int steps)
{
    spk_status *status = &self->base.failure;
    if (!self->iteration || self->pass.columns != count) {
        forget_graph(self);
        self->pass.columns = count;
        self->iteration = spki_cuda_record(status, self->sweeps.block, launch_iteration, self);
    }
    send_scalars(self, of, count);
    for (int step = 0; step < steps; step++)
        spki_cuda_replay(status, self->iteration);
}

/* A batch's last step is always measured, since the driver plans the next batch from it. */
static void advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    gpu *self = (gpu *)backend;
    const int first_measured = measure || backend->form == ICCG_FORM_PLAIN ? 0 : steps - 1;
    spki_recurrence of[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        of[c] = (spki_recurrence){
            .beta = last[c].beta > 0 ? last[c].beta * (col->gain / col->direction_gain) : 0,
            .rho = last[c].rho / rho_unit(col),
            .column = columns->column[c],
            .first_measured = first_measured};
        col->direction_gain = col->gain;
        col->has_correction = true;
    }
    run_batch(self, of, columns->count, steps);
    spki_step_record records[SPKI_DEVICE_BATCH][SPKI_MAX_COLUMNS];
    fetch_records(self, records, steps);
    for (int step = 0; step < steps && backend->failure == SPK_OK; last = out[step++]) {
        for (int c = 0; c < columns->count; c++) {
            const column *col = &self->column[columns->column[c]];
            const spki_step_record *record = &records[step][c];
            const double rho = record->rho * rho_unit(col);
            const double unit = self->sweeps.weight_unit * col->iterate.unit / col->gain;
            out[step][c] =
                (spki_step){record->alpha, rho, last[c].rho > 0 ? rho / last[c].rho : 0,
                            step >= first_measured ? sqrt(record->squared_norm) * unit : -1};
        }
    }
}

static void precondition(spki_backend *backend, const double *r, double *z)
{
    gpu *self = enter(backend);
    double *room = self->column[0].iterate.residual;
    self->column[0].gain = 1;
    clear(self, 0, R, VECTORS);
    spki_cuda_copy(&backend->failure, room, r, caller_bytes(self));
    run_pass(self, SPKI_PLAIN_DIRECTION, load_and_sweep(self, &(spki_columns){1, {0}}, false));
    move(self, SPKI_MOVE_OUT, (spki_moving){.to = room, .working = self->pass.t, .gain = 1});
    spki_cuda_copy(&backend->failure, z, room, caller_bytes(self));
}

/* ---- Life ---- */

static spk_status refill(spki_backend *backend, bool keep_factor)
{
    gpu *self = enter(backend);
    const iccg_form form = keep_factor ? ICCG_FORM_PLAIN : self->planned_form;
    if (form != backend->form)
        forget_graph(self);
    backend->form = form;
    spki_system_refresh(&self->system);
    if (!self->sweeps.stages && backend->failure == SPK_OK)
        spki_cuda_sweeps_lay_out(&self->sweeps);
    if (!keep_factor && backend->failure == SPK_OK)
        spki_cuda_sweeps_fill_factor(&self->sweeps);
    if (form == ICCG_FORM_PLAIN && backend->failure == SPK_OK)
        spki_cuda_sweeps_fill_matrix(&self->sweeps);
    /* The next call may come on another stream. */
    spki_cuda_wait(&backend->failure);
    return backend->failure;
}

static void destroy(spki_backend *backend)
{
    gpu *self = (gpu *)backend;
    forget_graph(self);
    spki_cuda_free(self->room);
    spki_cuda_free(self->pass.scalars);
    spki_cuda_sweeps_free(&self->sweeps);
    spki_system_release(&self->system);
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

static spk_status create(const spki_setup *setup, const iccg_options *plan, const spki_key *key,
                         spki_backend **out)
{
    _Static_assert((int)SPKI_DEVICE_BATCH <= (int)SPKI_MAX_BATCH, "the driver holds a batch");
    gpu *self = spki_alloc(1, sizeof *self);
    if (!self)
        return SPK_OUT_OF_MEMORY;
    *self = (gpu){.base = {.ops = &ops,
                           .batch = SPKI_DEVICE_BATCH,
                           .layout = ICCG_LAYOUT_COALESCED,
                           .format = ICCG_FORMAT_SELL,
                           .precision = plan->precision},
                  .device = -1,
                  .system = {.status = &self->base.failure, .problem = setup->problem},
                  .sweeps = {.system = &self->system,
                             .setup = *setup,
                             .block = DEFAULT_BLOCK,
                             .numbering.single = plan->precision == ICCG_PRECISION_MIXED},
                  .planned_form = plan->form,
                  .pitch = (setup->schedule->n + SPKI_WARP - 1) & -SPKI_WARP};
    spk_status status = spki_look_up_block(key, &self->sweeps.block);
    self->pass.scalars = spki_cuda_alloc(&status, 1, sizeof *self->pass.scalars);
    spki_cuda_fill(&status, self->pass.scalars, 0, sizeof *self->pass.scalars);
    if (status == SPK_OK)
        status = refill(&self->base, false);
    if (status == SPK_OK)
        status = reserve(&self->base, 1);
    if (status == SPK_OK)
        *out = &self->base;
    else
        destroy(&self->base);
    return status;
}

const spki_device_iccg spki_cuda_iccg = {
    .accepts = spki_cuda_accepts, .fill_in = spki_cuda_fill_in, .create = create};

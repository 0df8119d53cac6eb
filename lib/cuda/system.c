#include "lib/cuda/system.h"

#include "lib/core/memory.h"

/* The rows of a floating piece that one thread sums. */
enum { SPAN_ROWS = 64 };

void *spki_system_send(const spki_cuda_system *s, void *block, const void *from, int64_t count,
                       size_t size)
{
    block = block ? block : spki_cuda_alloc(s->status, count, size);
    spki_cuda_upload(s->status, block, from, (size_t)count * size, s->problem->parts);
    return block;
}

void spki_system_send_matrix(const spki_cuda_system *s, const spki_crs *from, spki_crs *to)
{
    if (!to->val) {
        to->ptr = spki_system_send(s, to->ptr, from->ptr, from->rows + 1, sizeof *from->ptr);
        to->col = spki_system_send(s, to->col, from->col, spki_entries(from), sizeof *from->col);
    }
    to->val = spki_system_send(s, to->val, from->val, spki_entries(from), sizeof *from->val);
}

void spki_system_free_matrix(spki_crs *a)
{
    spki_cuda_free(a->ptr);
    spki_cuda_free(a->col);
    spki_cuda_free(a->val);
    *a = (spki_crs){0};
}

void spki_system_do(const spki_cuda_system *s, spki_chore chore, double sums[SPKI_CHORE_SUMS])
{
    SPKI_CUDA(s->status, "launching a kernel",
              spki_launch_chore(spki_cuda_launch(0), &chore, s->chore_sums));
    if (!sums)
        return;
    double of_block[SPKI_CHORE_BLOCKS][SPKI_CHORE_SUMS];
    spki_cuda_copy(s->status, of_block, s->chore_sums, sizeof of_block);
    for (int k = 0; k < SPKI_CHORE_SUMS; k++) {
        sums[k] = 0;
        for (int block = 0; block < SPKI_CHORE_BLOCKS && *s->status == SPK_OK; block++)
            sums[k] = chore.kind == SPKI_SIZE_UP ? fmax(sums[k], of_block[block][k])
                                                 : sums[k] + of_block[block][k];
    }
}

/* ---- The null space ---- */

static void forget_null_space(spki_cuda_system *s)
{
    void *const blocks[] = {s->declared, s->rest, s->span, s->amount};
    for (int k = 0; k < SPKI_COUNT(blocks); k++)
        spki_cuda_free(blocks[k]);
    free(s->host_span);
    free(s->host_amount);
    s->declared = s->rest = s->amount = s->host_amount = NULL;
    s->span = s->host_span = NULL;
    s->spans = 0;
}

static void send_pieces(spki_cuda_system *s, const spki_null_space *space)
{
    const int64_t most = (int64_t)space->stretches + space->n / SPAN_ROWS;
    s->host_span = spki_alloc(most, sizeof *s->host_span);
    s->host_amount = spki_alloc(most, sizeof *s->host_amount);
    if (!s->host_span || !s->host_amount) {
        *s->status = SPK_OUT_OF_MEMORY;
        return;
    }
    for (const spki_stretch *t = space->stretch; t < space->stretch + space->stretches; t++)
        for (int32_t i = t->begin; i < t->end; i += SPAN_ROWS)
            s->host_span[s->spans++] =
                (spki_span){i, i + SPAN_ROWS < t->end ? i + SPAN_ROWS : t->end, t->piece};
    s->span = spki_system_send(s, NULL, s->host_span, s->spans, sizeof *s->span);
    s->amount = spki_cuda_alloc(s->status, s->spans, sizeof *s->amount);
}

static double *send_basis(const spki_cuda_system *s, const spki_basis *basis)
{
    const int64_t count = (int64_t)basis->count * s->problem->a->rows;
    return count > 0 ? spki_system_send(s, NULL, basis->vectors, count, sizeof(double)) : NULL;
}

static double remove_constants(const spki_cuda_system *s, double *v)
{
    const spki_null_space *space = &s->problem->null_space;
    const size_t bytes = (size_t)s->spans * sizeof *s->amount;
    if (s->spans == 0)
        return 0;
    spki_chore chore = {SPKI_SUM_SPANS, s->spans, .levelling = {NULL, s->span, s->amount}};
    chore.levelling.v = v;
    spki_system_do(s, chore, NULL);
    spki_cuda_copy(s->status, s->host_amount, s->amount, bytes);
    if (*s->status != SPK_OK)
        return 0;
    for (int32_t p = 0; p < space->pieces; p++)
        space->piece_mean[p] = 0;
    for (int32_t k = 0; k < s->spans; k++)
        space->piece_mean[s->host_span[k].piece] += s->host_amount[k];
    const double norm = spki_average_pieces(space);
    for (int32_t k = 0; k < s->spans; k++)
        s->host_amount[k] = space->piece_mean[s->host_span[k].piece];
    spki_cuda_copy(s->status, s->amount, s->host_amount, bytes);
    chore.kind = SPKI_LOWER_SPANS;
    spki_system_do(s, chore, NULL);
    return norm;
}

static double remove_basis(const spki_cuda_system *s, const double *basis, int count, double *v)
{
    const int32_t n = s->problem->a->rows;
    double norm = 0, dot[SPKI_CHORE_SUMS];
    for (int64_t k = 0; k < count; k++) {
        const double *along = basis + k * n;
        spki_system_do(s, (spki_chore){SPKI_DOT, n, .projecting = {v, along, 0}}, dot);
        spki_system_do(s, (spki_chore){SPKI_SUBTRACT, n, .projecting = {v, along, dot[0]}}, NULL);
        norm = hypot(norm, dot[0]);
    }
    return norm;
}

double spki_system_project(const spki_cuda_system *s, double *v)
{
    const double constants = remove_constants(s, v);
    return hypot(constants, remove_basis(s, s->rest, s->problem->null_space.rest.count, v));
}

/* ---- Life ---- */

void spki_system_refresh(spki_cuda_system *s)
{
    const spki_problem *problem = s->problem;
    if (!s->chore_sums)
        s->chore_sums =
            spki_cuda_alloc(s->status, SPKI_CHORE_BLOCKS * SPKI_CHORE_SUMS, sizeof(double));
    spki_system_send_matrix(s, problem->a, &s->a);
    s->diagonal = spki_system_send(s, s->diagonal, problem->survey.diagonal, problem->a->rows,
                                   sizeof *s->diagonal);
    forget_null_space(s);
    s->declared = send_basis(s, &problem->null_space.declared);
    s->rest = send_basis(s, &problem->null_space.rest);
    if (problem->null_space.pieces > 0 && *s->status == SPK_OK)
        send_pieces(s, &problem->null_space);
}

void spki_system_release(spki_cuda_system *s)
{
    forget_null_space(s);
    spki_system_free_matrix(&s->a);
    spki_cuda_free(s->diagonal);
    spki_cuda_free(s->chore_sums);
}

/* ---- Right-hand sides ---- */

spki_residual spki_system_residual_of(const spki_cuda_system *s, spki_cuda_iterate *it, bool exact)
{
    const spki_measuring job = {s->a,         s->diagonal, it->b,           it->x,
                                it->residual, it->unit,    it->scaled_unit, exact};
    double sum[SPKI_CHORE_SUMS];
    spki_system_do(s, (spki_chore){SPKI_MEASURE, s->problem->a->rows, .measuring = job}, sum);
    const double energy = sum[SPKI_SUM_ENERGY];
    it->gain = sqrt(it->unit) * sqrt(it->scaled_unit) / (energy > 0 ? sqrt(energy) : 1);
    if (it->x)
        (void)spki_system_project(s, it->residual);
    return (spki_residual){sqrt(sum[SPKI_SUM_NORM]), sqrt(sum[SPKI_SUM_SCALED]),
                           DBL_EPSILON * sqrt(sum[SPKI_SUM_NOISE])};
}

static void report_not_finite(const spki_cuda_system *s, const spki_cuda_iterate *it, int32_t row,
                              spki_rhs *out)
{
    out->not_finite.found = true;
    out->not_finite.row = row;
    spki_cuda_copy(s->status, &out->not_finite.value, it->b + row, sizeof(double));
    out->not_finite.in_guess = isfinite(out->not_finite.value);
    if (out->not_finite.in_guess)
        spki_cuda_copy(s->status, &out->not_finite.value, it->x_room[0] + row, sizeof(double));
}

static void measure_b(const spki_cuda_system *s, spki_cuda_iterate *it, spki_rhs *out)
{
    const spki_null_space *space = &s->problem->null_space;
    const double declared = space->constants_declared
                                ? spki_system_project(s, it->b)
                                : remove_basis(s, s->declared, space->declared.count, it->b);
    const double rest = spki_system_project(s, it->b);
    (void)spki_system_project(s, it->b); /* for the rounding errors of the last */
    out->b = spki_system_residual_of(s, it, false);
    spki_note_removal(space, declared * it->unit, rest * it->unit, it->scaled_unit, out);
}

void spki_system_start(const spki_cuda_system *s, spki_cuda_iterate *it, const double *b,
                       const double *guess, spki_rhs *out)
{
    const int32_t n = s->problem->a->rows;
    *out = (spki_rhs){0};
    it->x = it->kept = NULL;
    spki_cuda_copy(s->status, it->b, b, (size_t)n * sizeof *b);
    if (guess)
        spki_cuda_copy(s->status, it->x_room[0], guess, (size_t)n * sizeof *guess);
    const spki_sizing job = {it->b, guess ? it->x_room[0] : NULL, s->diagonal, n};
    double largest[SPKI_CHORE_SUMS];
    spki_system_do(s, (spki_chore){SPKI_SIZE_UP, n, .sizing = job}, largest);
    if (largest[2] > 0) {
        report_not_finite(s, it, n - (int32_t)largest[2], out);
        return;
    }
    out->unit = it->unit = spki_unit_for(largest[0]);
    it->scaled_unit = spki_unit_for(largest[1]);
    measure_b(s, it, out);
    if (guess && out->b.norm > 0) {
        (void)spki_system_project(s, it->x_room[0]);
        it->x = it->x_room[0];
    }
}

/* Scaling values from the caller's numbering into the passes', and back. */
#include "lib/core/inline.h"
#include "lib/iccg/sweeps.h"

static inline double rounding_error(bool single, double exact)
{
    return single ? (double)(float)exact - exact : 0;
}

typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_bits __attribute__((vector_size(16)));
typedef float narrow_pair __attribute__((vector_size(8)));

/* Stores row i of S A |S|, and returns the sum of its rounding errors. The scales are multiplied
 * first, so that (i, j) and (j, i) round alike. */
SPKI_ALWAYS_INLINE double fill_row(bool single, void *origin, const spki_crs *a,
                                   const int32_t *slot, const double *scale, int32_t i)
{
    const double left = scale[i];
    const int64_t end = a->ptr[i + 1];
    int64_t e = a->ptr[i];
    pair errors = {0};
    for (; e + 1 < end; e += 2) {
        const pair right = {scale[a->col[e]], scale[a->col[e + 1]]};
        const pair exact =
            left * (pair)((pair_bits)right & INT64_MAX) * (pair){a->val[e], a->val[e + 1]};
        const narrow_pair rounded = __builtin_convertvector(exact, narrow_pair);
        if (single) {
            ((float *)origin)[slot[e]] = rounded[0];
            ((float *)origin)[slot[e + 1]] = rounded[1];
            errors += __builtin_convertvector(rounded, pair) - exact;
        } else {
            ((double *)origin)[slot[e]] = exact[0];
            ((double *)origin)[slot[e + 1]] = exact[1];
        }
    }
    if (e == end)
        return errors[0] + errors[1];
    const double exact = left * fabs(scale[a->col[e]]) * a->val[e];
    spki_set_real(single, origin, slot[e], exact);
    return errors[0] + errors[1] + rounding_error(single, exact);
}

/* A grid of constant coefficients rounds to single precision the same way in every row, which would
 * shift the smallest eigenvalues by a good part of their size. So each diagonal takes up the errors
 * of its row, and passes its own on to the next. */
static inline double diffuse_error(bool single, double exact, double row_error, double *carried)
{
    if (!single)
        return exact;
    const double wanted = exact - row_error - *carried;
    *carried = rounding_error(true, wanted);
    return wanted;
}

SPKI_ALWAYS_INLINE void fill_range(bool single, bool is_factor, const spki_sweeps *sweeps, int part,
                                   spki_range ranks)
{
    const spki_setup *setup = &sweeps->setup;
    const spki_packed packed = is_factor ? sweeps->factor : sweeps->matrix;
    const spki_crs a = is_factor ? *setup->factor->entries : *setup->problem->a;
    const double *scale = setup->factor->scale, *diagonal = setup->problem->survey.diagonal;
    const int32_t *order = setup->schedule->order, *position = sweeps->layout.position;
    void *origin = packed.pack[part].origin;
    double carried = 0;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t i = order[k];
        spki_prefetch_rows(&a, order, k, ranks.end, true, packed.slot);
        const double own = scale[i] * fabs(scale[i]) * diagonal[i];
        const double error =
            fill_row(single, origin, &a, packed.slot, scale, i) - rounding_error(single, own);
        if (is_factor) {
            spki_set_real(single, sweeps->excess, position[i],
                          diffuse_error(single, own - 2, error, &carried));
            spki_set_real(single, sweeps->weight, position[i],
                          1 / (fabs(scale[i]) * sweeps->weight_unit));
        } else if (single) {
            spki_set_real(single, origin, packed.slot[spki_find_entry(&a, i, i)],
                          diffuse_error(single, own, error, &carried));
        }
    }
}

static inline void fill_part(bool is_factor, const spki_sweeps *sweeps, int part)
{
    const spki_schedule *s = sweeps->setup.schedule;
    for (int stage = 0; stage < s->stages; stage++) {
        if (sweeps->single)
            fill_range(true, is_factor, sweeps, part, spki_range_of(s, stage, part));
        else
            fill_range(false, is_factor, sweeps, part, spki_range_of(s, stage, part));
    }
}

static void fill_factor_part(void *context, int part)
{
    fill_part(true, context, part);
}

void spki_sweeps_fill_factor(spki_sweeps *sweeps)
{
    sweeps->weight_unit = sqrt(sweeps->setup.problem->survey.most_diagonal);
    spki_for_parts(sweeps->setup.schedule->parts, fill_factor_part, sweeps);
}

static void fill_matrix_part(void *context, int part)
{
    fill_part(false, context, part);
}

void spki_sweeps_fill_matrix(spki_sweeps *sweeps)
{
    spki_for_parts(sweeps->setup.schedule->parts, fill_matrix_part, sweeps);
}

void spki_sweeps_scatter(const spki_sweeps *sweeps, spki_range rows, const double *from,
                         double gain, void *to)
{
    const double *scale = sweeps->setup.factor->scale;
    const int32_t *position = sweeps->layout.position;
    const bool single = sweeps->single;
    for (int64_t i = rows.begin; i < rows.end; i++)
        spki_set_real(single, to, position[i], scale[i] * from[i] * gain);
}

void spki_sweeps_gather(const spki_sweeps *sweeps, spki_range rows, const void *from, double gain,
                        const double *base, double *to)
{
    const double *scale = sweeps->setup.factor->scale, loss = 1 / gain;
    const int32_t *position = sweeps->layout.position;
    const bool single = sweeps->single;
    for (int64_t i = rows.begin; i < rows.end; i++)
        to[i] = (base ? base[i] : 0) +
                fabs(scale[i]) * (spki_real_at(single, from, position[i]) * loss);
}

#include "lib/iccg/defaults.h"

#include "lib/core/memory.h"
#include "lib/iccg/tables.h"

enum {
    SOLVER_GRAIN = 1 << 14,     /* entries that repay a thread */
    MIXED_ENTRIES = 1 << 20,    /* from which sweeps wait on memory rather than on arithmetic */
    DEFLATED_ENTRIES = 1 << 18, /* that repay a coarse level */
    VAST_PLANE = 750000,
    DEFAULT_COLORS = 20
};

#define DEFAULT_DROP_TOLERANCE 0.003

int spki_parts_for_solver(int64_t entries, const iccg_options *options)
{
    if (!options->reproducible)
        return spki_parts_for(entries, SOLVER_GRAIN, options->threads);
    if (options->reproducible > 1)
        return options->reproducible < SPKI_MAX_PARTS ? options->reproducible : SPKI_MAX_PARTS;
    /* A third slab costs iterations whether or not there is a thread for it. */
    int parts = entries < 2 * (int64_t)SOLVER_GRAIN ? 1 : 2;
    for (int64_t size = INT64_C(1) << 27; size <= entries; size *= 2)
        parts *= 2;
    return parts;
}

/* Near enough an M-matrix, on which moving fill to the diagonal pays. */
static bool is_diffusion(const spki_survey *survey)
{
    return survey->wrong_coupling <= 0.1 * survey->coupling;
}

const char *spki_shape_of(const spki_survey *survey)
{
    if (is_diffusion(survey))
        return survey->is_stencil ? "grid" : "mesh";
    return "stiff";
}

bool spki_allows_eisenstat(const spki_plan *plan)
{
    return spki_factor_of(plan->chosen.factor)->keeps_off_diagonals || plan->is_triangle_free;
}

bool spki_suits_jacobi(const iccg_options *o)
{
    return o->layout <= ICCG_LAYOUT_COALESCED && o->format <= ICCG_FORMAT_CRS &&
           o->form <= ICCG_FORM_PLAIN && o->precision <= ICCG_PRECISION_DOUBLE;
}

/* A factor, and the iterations of it that cost as much as setting up the next. */
typedef struct {
    iccg_factor factor;
    int patience;
} rung;

static double rows_of(const spki_problem *problem)
{
    return (double)spki_total_rows(problem);
}

/* The mean of a row's sum over its diagonal. */
static double grounding(const spki_survey *survey)
{
    return 1 - survey->coupling + 2 * survey->wrong_coupling;
}

/* Rows with no later neighbour, as behind obstacles, for each row. Their modified pivots are
 * small. */
static double raggedness(const spki_problem *problem)
{
    return (double)problem->survey.loose_ends / rows_of(problem);
}

/* The points along one side, if the matrix is a square or cubic grid. */
static double grid_side(const spki_problem *problem)
{
    return spki_is_planar(&problem->survey) ? sqrt(rows_of(problem)) : cbrt(rows_of(problem));
}

/* DIC exists where the diagonal about balances the rest of its row; elsewhere its pivots come out
 * so small that leaving the diagonal alone does better. On diffusion, modifying it works wonders on
 * a full grid but little on a mesh, where a coarse level serves instead. Neither helps around
 * hubs. */
static iccg_factor diagonal_factor(const spki_problem *problem, const iccg_options *o)
{
    const spki_survey *survey = &problem->survey;
    const int64_t entries = spki_total_entries(problem);
    if (o->relaxation > 0)
        return ICCG_FACTOR_RMIC;
    if (!is_diffusion(survey))
        return survey->coupling < 1.1 ? ICCG_FACTOR_DIC : ICCG_FACTOR_SSOR;
    if (survey->longest_row * rows_of(problem) > 32 * (double)entries)
        return ICCG_FACTOR_DIC;
    /* Every slab past the second weakens the modified factor, and ranks may hold any shape. */
    if (spki_rank_count(problem) > 1 && spki_rank_count(problem) * problem->parts > 2 &&
        grounding(survey) < 0.05)
        return ICCG_FACTOR_DEFLATED;
    const bool irregular = !survey->is_stencil || raggedness(problem) > 1e-3;
    /* On a plane the modified factor's iterations grow as n^(1/4), and a coarse level's hardly. */
    const bool vast =
        spki_is_planar(survey) && survey->longest_row > 3 && rows_of(problem) >= VAST_PLANE;
    if ((irregular || vast) && entries >= DEFLATED_ENTRIES && grounding(survey) < 2e-3 &&
        o->device != SPK_DEVICE_GPU)
        return ICCG_FACTOR_DEFLATED;
    return ICCG_FACTOR_RMIC;
}

static rung climb_ladder(const spki_problem *problem, const spki_plan *plan)
{
    const iccg_options *o = &plan->wanted;
    const iccg_factor usual = diagonal_factor(problem, o);
    if (o->relaxation > 0 || o->device == SPK_DEVICE_GPU)
        return (rung){usual, 0};
    rung ladder[4];
    int rungs = 0;
    /* By Gershgorin, a coupling of 0.8 takes about 27 iterations with no factor at all. */
    if (problem->one_off && problem->survey.coupling < 0.8 && spki_suits_jacobi(o) && !o->ordering)
        ladder[rungs++] = (rung){ICCG_FACTOR_JACOBI, 24};
    /* Inclusions of high contrast defeat a modified factor, but each gets aggregates of its own. */
    const bool may_deflate =
        usual == ICCG_FACTOR_RMIC && spki_total_entries(problem) >= DEFLATED_ENTRIES;
    if (may_deflate)
        ladder[rungs++] = (rung){usual, 400 + (int)grid_side(problem)};
    ladder[rungs++] = (rung){may_deflate ? ICCG_FACTOR_DEFLATED : usual, 0};
    /* Fill costs some 500 iterations on a small stiff matrix, more on a large one, and seldom pays
     * on diffusion. */
    if (!o->format && o->form != ICCG_FORM_EISENSTAT) {
        const int caution = is_diffusion(&problem->survey) ? 3 : 1;
        ladder[rungs - 1].patience = caution * (500 + 12 * (int)sqrt(rows_of(problem)));
        ladder[rungs++] = (rung){ICCG_FACTOR_ICT, 0};
    }
    return ladder[plan->strength < rungs ? plan->strength : rungs - 1];
}

/* Slabs keep most of the natural order's convergence and need few barriers, until they are so thin
 * that they are mostly separator. */
static iccg_ordering default_ordering(const spki_problem *problem, const iccg_options *o)
{
    if (!problem->survey.is_stencil)
        return o->threads <= 4 ? ICCG_ORDER_SUBDOMAINS : ICCG_ORDER_BMC;
    const bool thick =
        2 * (int64_t)problem->a->rows >= 5 * (int64_t)o->threads * problem->survey.bandwidth;
    return o->threads <= 2 || thick ? ICCG_ORDER_SUBDOMAINS : ICCG_ORDER_CMRCM;
}

/* On a grid of N points a side the best is about 1 - 12 / N^2. Irregular graphs and coloured
 * orderings have many rows with few later neighbours, whose pivots more than a little would
 * ruin. */
static double default_relaxation(const spki_problem *problem, const iccg_options *o)
{
    if (o->ordering == ICCG_ORDER_MC || o->ordering == ICCG_ORDER_CMRCM ||
        o->ordering == ICCG_ORDER_BMC)
        return 0.8;
    if (!problem->survey.is_stencil)
        return 0.98;
    const double side = grid_side(problem);
    const double slack =
        o->ordering == ICCG_ORDER_SUBDOMAINS && o->threads * spki_rank_count(problem) > 2 ? 24 : 12;
    const double least = fmax(3e-5, fmin(0.02, 10 * raggedness(problem)));
    return 1 - fmax(least, fmin(0.1, slack / (side * side)));
}

/* Single precision finds the slowest modes twice, which adds a fifth to the iterations unless they
 * are deflated. That pays only where it halves their bytes: gathers take as long in either
 * precision. It cannot represent a matrix that is barely grounded. */
static iccg_precision default_precision(const spki_problem *problem, const iccg_options *o)
{
    const spki_survey *survey = &problem->survey;
    const int64_t entries = spki_total_entries(problem);
    const bool barely_grounded = is_diffusion(survey) && problem->null_space.total_pieces == 0 &&
                                 fabs(grounding(survey)) < 1e-7;
    bool pays = survey->is_stencil && entries >= MIXED_ENTRIES && !barely_grounded;
    if (o->factor == ICCG_FACTOR_DEFLATED)
        pays = entries >= 2 * (int64_t)MIXED_ENTRIES;
    if (o->factor == ICCG_FACTOR_JACOBI || o->factor == ICCG_FACTOR_ICT)
        pays = false;
    return pays ? ICCG_PRECISION_MIXED : ICCG_PRECISION_DOUBLE;
}

void spki_fill_in_defaults(const spki_problem *problem, spki_plan *plan)
{
    iccg_options *o = &plan->chosen;
    const rung automatic = climb_ladder(problem, plan);
    plan->patience = !plan->wanted.factor && (!o->factor || o->factor == automatic.factor)
                         ? automatic.patience
                         : 0;
    o->threads = o->threads ? o->threads : problem->parts;
    o->colors = o->colors ? o->colors : DEFAULT_COLORS;
    o->factor = o->factor ? o->factor : automatic.factor;
    o->ordering = o->ordering ? o->ordering : default_ordering(problem, o);
    if (o->factor == ICCG_FACTOR_JACOBI) /* which has no sweeps to order */
        o->ordering = ICCG_ORDER_NATURAL;
    o->layout = o->layout ? o->layout : ICCG_LAYOUT_COALESCED;
    o->precision = o->precision ? o->precision : default_precision(problem, o);
    plan->is_triangle_free =
        o->factor == ICCG_FACTOR_IC0 && !spki_has_triangle(problem->a, problem->parts);
    if (!o->form)
        o->form = spki_allows_eisenstat(plan) ? ICCG_FORM_EISENSTAT : ICCG_FORM_PLAIN;
    o->fill_level = o->fill_level ? o->fill_level : 1;
    o->drop_tolerance = o->drop_tolerance > 0 ? o->drop_tolerance : DEFAULT_DROP_TOLERANCE;
    if (o->factor != ICCG_FACTOR_RMIC)
        o->relaxation = 0;
    else if (o->relaxation == 0)
        o->relaxation = default_relaxation(problem, o);
}

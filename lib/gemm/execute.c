/* Carrying out a recipe. Each part packs its own operands, so parts never wait for each other and
 * the packed blocks stay on their thread's NUMA node. */
#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/gemm/recipe.h"
#include "lib/gemm/workspace.h"

/* In one piece: each pointer that another thread must follow costs it a miss in its cache. */
typedef struct {
    spki_gemm_recipe recipe;
    const char *a, *b;
    char *c;
    spki_fp_mode caller; /* whose rounding every thread takes */
    char *sums;          /* when k is split: a matrix for each part after the first */
    int64_t sum_bytes;
} job;

static void run_alone(const spki_gemm_recipe *r, const spki_product *p, const void *a,
                      const void *b, void *c)
{
    const int64_t bytes = r->kernels->workspace_bytes(p, &r->blocking);
    void *workspace = bytes > 0 ? spki_gemm_workspace(bytes) : NULL;
    spki_gemm_blocking how = r->blocking;
    if (bytes > 0 && !workspace) {
        how.variant = p->a_row == 1 ? r->kernels->tile_for(p->m, p->n) : r->kernels->variant(0);
        how.pack_a = how.pack_b = false;
    }
    r->kernels->blocked(p, &how, a, b, c, workspace);
}

/* Rows are shared out in whole vectors. */
static void run_block(const job *j, int part)
{
    const spki_gemm_recipe *r = &j->recipe;
    const int64_t lanes = r->kernels->lanes, bytes = r->kernels->bytes;
    spki_product p = r->product;
    const spki_range vectors =
        spki_share((p.m + lanes - 1) / lanes, part % r->row_parts, r->row_parts);
    const spki_range columns = spki_share(p.n, part / r->row_parts, r->column_parts);
    const int64_t row = vectors.begin * lanes;
    p.m = (vectors.end * lanes < p.m ? vectors.end * lanes : p.m) - row;
    p.n = columns.end - columns.begin;
    if (p.m > 0 && p.n > 0)
        run_alone(r, &p, j->a + row * p.a_row * bytes, j->b + columns.begin * p.b_col * bytes,
                  j->c + (row * p.c_row + columns.begin * p.c_col) * bytes);
}

static void run_share_of_k(const job *j, int part)
{
    const spki_gemm_recipe *r = &j->recipe;
    spki_product p = r->product;
    const spki_range share = spki_share(p.k, part, r->k_parts);
    const int64_t skipped = share.begin * r->kernels->bytes;
    p.k = share.end - share.begin;
    if (part > 0) {
        p.beta = 0;
        p.c_row = 1;
        p.c_col = p.m;
    }
    run_alone(r, &p, j->a + skipped * p.a_col, j->b + skipped * p.b_row,
              part > 0 ? j->sums + (part - 1) * j->sum_bytes : j->c);
}

static void run_parts(void *context, const spki_team *team)
{
    const job j = *(const job *)context;
    const spki_gemm_recipe *r = &j.recipe;
    spki_fp_round_like(j.caller);
    const spki_range mine =
        spki_share(r->row_parts * r->column_parts * r->k_parts, team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++)
        (r->k_parts > 1 ? run_share_of_k : run_block)(&j, part);
}

/* The sums are added in order, so the result depends on the number of parts alone. */
static bool split_k(job *j)
{
    const spki_gemm_recipe *r = &j->recipe;
    spki_product sum = r->product;
    j->sum_bytes = (sum.m * sum.n * r->kernels->bytes + 63) / 64 * 64;
    j->sums = spki_alloc(r->k_parts - 1, (size_t)j->sum_bytes);
    if (!j->sums)
        return false;
    spki_team_run(r->k_parts, run_parts, j);
    sum.a_row = 1;
    sum.a_col = sum.m;
    sum.alpha = sum.beta = 1;
    for (int part = 1; part < r->k_parts; part++)
        r->kernels->merge(&sum, j->sums + (part - 1) * j->sum_bytes, j->c);
    free(j->sums);
    return true;
}

void spki_gemm_execute(const spki_gemm_recipe *r, const void *a, const void *b, void *c)
{
    const spki_product *p = &r->product;
    const void *left = r->flipped ? b : a, *right = r->flipped ? a : b;
    if (!spki_multiplies(p)) {
        if (p->m > 0 && p->beta != 1)
            r->kernels->merge(p, NULL, c);
    } else if (r->row_parts * r->column_parts > 1) {
        spki_team_run(r->row_parts * r->column_parts, run_parts,
                      &(job){*r, left, right, c, .caller = spki_fp_get()});
    } else if (r->k_parts == 1 || !split_k(&(job){*r, left, right, c, .caller = spki_fp_get()})) {
        run_alone(r, p, left, right, c);
    }
}

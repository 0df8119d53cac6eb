#include "tests/gemm/products.h"

#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/autotune/choices.h"

/* How much of a column's padding is watched. It is more than any vector holds. */
enum { WATCHED = 17 };

static const double C_PADDING = -77;

typedef struct {
    char *mapping;
    size_t page, room; /* the room lies between two guard pages */
} arena;

static arena arenas[3];

/* For each element of the Cs, without padding. */
static struct answer {
    long double value;
    double before, bound;
} * answers;

static void unmap(arena *a)
{
    if (a->mapping)
        (void)munmap(a->mapping, a->room + 2 * a->page);
    *a = (arena){0};
}

void release_operands(void)
{
    for (int i = 0; i < SPKI_COUNT(arenas); i++)
        unmap(&arenas[i]);
}

static void *place(arena *a, size_t bytes, bool at_far_edge)
{
    if (!a->mapping || bytes > a->room) {
        unmap(a);
        const size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (bytes / page + 1) * page;
        char *mapping = mmap(NULL, room + 2 * page, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping == MAP_FAILED)
            return NULL;
        *a = (arena){mapping, page, room};
        if (mprotect(mapping + page, room, PROT_READ | PROT_WRITE) != 0) {
            unmap(a);
            return NULL;
        }
    }
    return a->mapping + a->page + (at_far_edge ? a->room - bytes : 0);
}

static int count_of(const dense_product *p)
{
    return p->count > 0 ? p->count : 1;
}

static double get(const dense_product *p, const operand *x, int64_t index)
{
    return p->single ? ((const float *)x->at)[index] : ((const double *)x->at)[index];
}

static void put(const dense_product *p, const operand *x, int64_t index, double value)
{
    if (p->single)
        ((float *)x->at)[index] = (float)value;
    else
        ((double *)x->at)[index] = value;
}

/* Columns are numbered through the whole batch. */
static int64_t start_of(const operand *x, int column)
{
    return column / x->cols * x->stride + (int64_t)(column % x->cols) * x->ld;
}

/* The rows of a column, with the watched padding. A batch's matrices may lie in each other's. */
static int watched_rows(const dense_product *p, const operand *x, int column)
{
    if (p->count > 1 || column == x->cols - 1)
        return x->rows;
    return x->ld - x->rows < WATCHED ? x->ld : x->rows + WATCHED;
}

static double draw(const dense_product *p, spki_random *random)
{
    const double value = spki_random_between(random, -1, 1);
    return p->single ? (float)value : value;
}

static bool lay_out(const dense_product *p, operand *x, arena *a, bool flipped, int rows, int cols)
{
    x->rows = flipped ? cols : rows;
    x->cols = flipped ? rows : cols;
    if (x->ld == 0)
        x->ld = (x->rows > 0 ? x->rows : 1) + p->padding;
    const int64_t span = x->rows && x->cols ? start_of(x, count_of(p) * x->cols - 1) + x->rows : 0;
    x->at = place(a, (size_t)span * (p->single ? sizeof(float) : sizeof(double)), p->at_far_edge);
    x->cols = span > 0 ? x->cols : 0;
    return x->at != NULL;
}

static void fill(const dense_product *p, const operand *x, spki_random *random)
{
    for (int j = 0; j < count_of(p) * x->cols; j++)
        for (int i = 0; i < watched_rows(p, x, j); i++)
            put(p, x, start_of(x, j) + i, i < x->rows && p->alpha != 0 ? draw(p, random) : NAN);
}

static bool is_flipped(char trans)
{
    return trans != 'N' && trans != 'n';
}

/* In any order of summation the error is at most gamma(k + 2) (|alpha| |A| |B| + |beta| |C|), with
 * gamma(n) = n u / (1 - n u): Higham, Accuracy and Stability of Numerical Algorithms. */
static struct answer answer_at(const dense_product *p, int i, int column, double before)
{
    const int64_t member = column / p->n, j = column % p->n, lda = p->a.ld, ldb = p->b.ld;
    const bool flip_a = is_flipped(p->transa), flip_b = is_flipped(p->transb);
    int64_t in_a = member * p->a.stride + (flip_a ? i * lda : i);
    int64_t in_b = member * p->b.stride + (flip_b ? j : j * ldb);
    long double sum = 0, size = 0;
    for (int l = p->alpha != 0 ? p->k : 0; l > 0; l--) {
        const long double term = (long double)get(p, &p->a, in_a) * get(p, &p->b, in_b);
        sum += term;
        size += fabsl(term);
        in_a += flip_a ? 1 : lda;
        in_b += flip_b ? ldb : 1;
    }
    const long double kept = p->beta != 0 ? (long double)p->beta * before : 0;
    const double nu =
        (p->k + 2) * ((p->single ? FLT_EPSILON : DBL_EPSILON) + (double)LDBL_EPSILON) / 2;
    return (struct answer){p->alpha * sum + kept, before,
                           nu / (1 - nu) * (double)(fabs(p->alpha) * size + fabsl(kept))};
}

dense_product transposed(dense_product p, int combination)
{
    p.transa = "NT"[combination % 2];
    p.transb = "NT"[combination / 2 % 2];
    return p;
}

bool try_to_pose(dense_product *p)
{
    p->transa = (char)(p->transa ? p->transa : 'N');
    p->transb = (char)(p->transb ? p->transb : 'N');
    if (!lay_out(p, &p->a, &arenas[0], is_flipped(p->transa), p->m, p->k) ||
        !lay_out(p, &p->b, &arenas[1], is_flipped(p->transb), p->k, p->n) ||
        !lay_out(p, &p->c, &arenas[2], false, p->m, p->n))
        return false;
    spki_random random = {(uint64_t)p->m + p->n + p->k};
    fill(p, &p->a, &random);
    fill(p, &p->b, &random);
    free(answers);
    struct answer *next = answers = calloc((size_t)count_of(p) * p->m * p->n + 1, sizeof *answers);
    REQUIRE(answers);
    for (int j = 0; j < count_of(p) * p->c.cols; j++)
        for (int i = 0; i < p->m; i++)
            *next++ = answer_at(p, i, j, p->beta != 0 ? draw(p, &random) : NAN);
    reset_c(p);
    return true;
}

void pose(dense_product *p)
{
    REQUIRE(try_to_pose(p));
}

void reset_c(const dense_product *p)
{
    const struct answer *next = answers;
    for (int j = 0; j < count_of(p) * p->c.cols; j++) {
        const int64_t start = start_of(&p->c, j);
        for (int i = 0, rows = watched_rows(p, &p->c, j); i < rows; i++)
            put(p, &p->c, start + i, i < p->m ? next++->before : C_PADDING);
    }
}

static bool is_as_before(double value, const struct answer *a)
{
    return value == a->before || (isnan(value) && isnan(a->before));
}

static bool is_within_bound(double value, const struct answer *a)
{
    return fabsl(value - a->value) <= a->bound;
}

static inline bool all_of_c(const dense_product *p, bool holds(double, const struct answer *))
{
    const struct answer *next = answers;
    for (int j = 0; j < count_of(p) * p->c.cols; j++) {
        const int64_t start = start_of(&p->c, j);
        for (int i = 0, rows = watched_rows(p, &p->c, j); i < rows; i++) {
            const double value = get(p, &p->c, start + i);
            if (i < p->m ? !holds(value, next++) : value != C_PADDING)
                return false;
        }
    }
    return true;
}

bool c_is_untouched(const dense_product *p)
{
    return all_of_c(p, is_as_before);
}

bool c_is_right(const dense_product *p)
{
    return all_of_c(p, is_within_bound);
}

spk_status multiply(const dense_product *p)
{
    if (p->single)
        return spk_sgemm(p->transa, p->transb, p->m, p->n, p->k, (float)p->alpha, p->a.at, p->a.ld,
                         p->b.at, p->b.ld, (float)p->beta, p->c.at, p->c.ld);
    return spk_dgemm(p->transa, p->transb, p->m, p->n, p->k, p->alpha, p->a.at, p->a.ld, p->b.at,
                     p->b.ld, p->beta, p->c.at, p->c.ld);
}

spk_status multiply_batch(const dense_product *p)
{
    if (p->single)
        return spk_sgemm_batch(p->transa, p->transb, p->m, p->n, p->k, (float)p->alpha, p->a.at,
                               p->a.ld, p->a.stride, p->b.at, p->b.ld, p->b.stride, (float)p->beta,
                               p->c.at, p->c.ld, p->c.stride, p->count);
    return spk_dgemm_batch(p->transa, p->transb, p->m, p->n, p->k, p->alpha, p->a.at, p->a.ld,
                           p->a.stride, p->b.at, p->b.ld, p->b.stride, p->beta, p->c.at, p->c.ld,
                           p->c.stride, p->count);
}

spk_status make_plan(const dense_product *p, spk_gemm **plan)
{
    if (p->single)
        return spk_sgemm_plan(p->transa, p->transb, p->m, p->n, p->k, (float)p->alpha, p->a.ld,
                              p->b.ld, (float)p->beta, p->c.ld, plan);
    return spk_dgemm_plan(p->transa, p->transb, p->m, p->n, p->k, p->alpha, p->a.ld, p->b.ld,
                          p->beta, p->c.ld, plan);
}

spk_status run_plan(const dense_product *p, const spk_gemm *plan)
{
    return p->single ? spk_sgemm_run(plan, p->a.at, p->b.at, p->c.at)
                     : spk_dgemm_run(plan, p->a.at, p->b.at, p->c.at);
}

spk_gemm *plan_with(const dense_product *p, const char *choices)
{
    spk_gemm *plan;
    REQUIRE_OK(make_plan(p, &plan));
    for (spki_setting s; spki_next_setting(&choices, &s);)
        CHECK_OK(strcmp(s.parameter, "threads") == 0
                     ? spk_gemm_set_threads(plan, (int)strtol(s.value, NULL, 10))
                     : spk_gemm_choose(plan, s.parameter, s.value));
    REQUIRE(*choices == '\0');
    return plan;
}

spk_gemm_info info_of(const spk_gemm *plan)
{
    spk_gemm_info info;
    REQUIRE_OK(spk_gemm_get_info(plan, &info));
    return info;
}

void check_product(const dense_product *p, const spk_gemm *plan)
{
    reset_c(p);
    CHECK_OK(plan ? run_plan(p, plan) : p->count > 0 ? multiply_batch(p) : multiply(p));
    if (c_is_right(p))
        return;
    const spk_gemm_info info = plan ? info_of(plan) : (spk_gemm_info){.variant = "no plan"};
    test_case("%s %cgemm %c%c %d x %d x %d, alpha %g, beta %g, ld %d %d %d, batch %d: %s %s, "
              "blocks %d %d %d, %d threads split %s",
              getenv("SPK_ISA"), p->single ? 's' : 'd', p->transa, p->transb, p->m, p->n, p->k,
              p->alpha, p->beta, p->a.ld, p->b.ld, p->c.ld, p->count, info.variant, info.driver,
              info.mc, info.nc, info.kc, info.threads, info.split);
    CHECK(c_is_right(p));
}

void check_choices(const dense_product *p, const char *choices)
{
    spk_gemm *plan = plan_with(p, choices);
    check_product(p, plan);
    spk_gemm_destroy(plan);
}

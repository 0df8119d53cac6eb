/* Tuning the dense products. The whole table of variants is timed once for each precision; the jobs
 * then try only its leaders, and the tiles that fit their shape best. */
#include <math.h>

#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/gemm/trial.h"
#include "lib/gemm/tune.h"
#include "tuner/family.h"
#include "tuner/log.h"

/* A workload is a set of short sides (all three is none), one of the BUILDS, and the transposes. */
enum { SKEWS = 7, BUILDS = 3, PLAIN_WORKLOADS = SKEWS * BUILDS };

enum { LIKELY_TILES = 2, LEADERS = 2 };

/* The survey's side is a multiple of most tiles', and its operands fit in L2 or L3. */
enum { SURVEY_SIDE = 240, SURVEY_ROUNDS = 3 };

static const spki_gemm_variant *leaders[2][LEADERS];

/* Grows the long sides until the three matrices hold `size` elements. The builds differ enough that
 * a choice which suits only one of them is not confirmed. */
static void find_sides(int skew, int build, int64_t size, int sides[3])
{
    static const double proportions[BUILDS][3] = {{1, 1, 1}, {1.3, 0.8, 1}, {0.7, 1.4, 1.1}};
    static const int short_sides[BUILDS] = {16, 4, 40};
    for (int length = 8;; length += 1 + length / 64) {
        for (int i = 0; i < 3; i++)
            sides[i] = (int)(skew >> i & 1 ? fmax(1, fmin(short_sides[build], length / 12.0))
                                           : length * proportions[build][i]);
        if ((int64_t)sides[0] * sides[1] + (int64_t)sides[2] * (sides[0] + sides[1]) >= size)
            return;
    }
}

static spk_status prepare(void *data, const char *choices)
{
    spki_put_on_trial(choices);
    return spki_gemm_trial_prepare(data, choices);
}

static spk_status open_trial(spki_precision precision, spki_blas_arguments arguments, int threads,
                             spki_region *region)
{
    spki_gemm_trial *trial = region->data = spki_alloc_zeroed(1, sizeof *trial);
    spk_gemm plan = {.precision = precision, .threads = threads};
    spk_status status = trial ? spki_describe(arguments, &plan.product) : SPK_OUT_OF_MEMORY;
    spki_put_on_trial("");
    if (status == SPK_OK)
        status = spki_gemm_replan(&plan);
    if (status == SPK_OK)
        status = spki_gemm_trial_open(trial, &plan, region);
    region->prepare = prepare;
    return status;
}

static void close_trial(void *data)
{
    spki_put_on_trial(NULL);
    if (data)
        spki_gemm_trial_close(data);
    free(data);
}

/* `first` is 0 for the plain workloads, and 1 for those with a transpose. */
static spk_status open_product(spki_precision precision, int first, const spki_sample *problem,
                               spki_region *region)
{
    const bool is_own = problem->sides[0] > 0;
    int sides[3] = {problem->sides[0], problem->sides[1], problem->sides[2]};
    if (!is_own)
        find_sides(problem->workload / BUILDS % SKEWS, problem->workload % BUILDS, problem->size,
                   sides);
    const int m = sides[0], n = sides[1], k = sides[2];
    const int transposes =
        is_own ? problem->transposes : first + problem->workload / PLAIN_WORKLOADS;
    const bool ta = transposes & 1, tb = transposes & 2;
    const spki_blas_arguments arguments = {
        "NT"[ta], "NT"[tb], m, n, k, 1, ta ? k : m, tb ? n : k, problem->instance % 2 == 0, m};
    spk_status status = open_trial(precision, arguments, 0, region);
    if (status != SPK_OK)
        return status;
    const spk_gemm *plan = &((const spki_gemm_trial *)region->data)->plan;
    if (is_own)
        return spki_gemm_offer_widely(plan, region);
    status = spki_gemm_offer(plan, LIKELY_TILES, region);
    for (int i = 0; status == SPK_OK && i < LEADERS; i++) {
        const spki_gemm_variant *v = leaders[precision][i];
        if (v && v->rows <= plan->recipe.product.m)
            status = spki_gemm_offer_variant(plan, v, region);
    }
    return status;
}

/* The variants take turns, so that a change in the machine's load meets all alike. */
static spk_status time_table(const spki_region *region, const spki_session *session, int count,
                             spki_candidate table[])
{
    for (int round = 0; round < SURVEY_ROUNDS; round++)
        for (spki_candidate *c = table; c < table + count; c++) {
            if (spki_seconds() + c->turn_seconds >= session->deadline)
                return SPKI_FAIL(SPK_STOPPED, "the time for tuning ran out");
            if (c->rounds == round && spki_take_turn(region, c) != SPK_OK && session->observe)
                session->observe(session->data, region, c);
        }
    return SPK_OK;
}

/* In GFLOP/s, from the best round; zero if a round failed. */
static double rate_of(const spki_candidate *candidate)
{
    double seconds = INFINITY;
    for (int i = 0; candidate->rounds == SURVEY_ROUNDS && i < SURVEY_ROUNDS; i++)
        seconds = fmin(seconds, candidate->seconds[i]);
    return 2e-9 * pow(SURVEY_SIDE, 3) / seconds;
}

static void show_table(FILE *out, const spki_region *region, const spki_gemm_kernels *kernels,
                       int count, const spki_candidate table[])
{
    enum { COLUMNS = 4 };
    const int rows = (count + COLUMNS - 1) / COLUMNS;
    (void)fprintf(out, "\n%s at %d a side on one thread: GFLOP/s, and the gain over %s\n",
                  region->key.operation, SURVEY_SIDE, kernels->variant(0)->name);
    for (int row = 0; row < rows; row++) {
        for (int i = row; i < count; i += rows)
            (void)fprintf(out, "  %-10s %5.1f %5.1fx", kernels->variant(i)->name,
                          rate_of(&table[i]), rate_of(&table[i]) / rate_of(table));
        (void)fputc('\n', out);
    }
    (void)fputc('\n', out);
}

static void note_leaders(const spk_gemm *plan, int count, const spki_candidate table[])
{
    double ceiling = INFINITY;
    for (int place = 0; place < LEADERS; place++) {
        double best = 0;
        for (int i = 0; i < count; i++)
            if (rate_of(&table[i]) > best && rate_of(&table[i]) < ceiling) {
                best = rate_of(&table[i]);
                leaders[plan->precision][place] = plan->recipe.kernels->variant(i);
            }
        ceiling = best;
    }
}

static spk_status survey_table(const spki_region *region, const spki_session *session, FILE *out)
{
    const spk_gemm *plan = &((const spki_gemm_trial *)region->data)->plan;
    const spki_gemm_kernels *kernels = plan->recipe.kernels;
    int count = 0;
    while (kernels->variant(count))
        count++;
    spki_candidate *table = spki_alloc_zeroed(count, sizeof *table);
    spk_status status = table ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (int i = 0; status == SPK_OK && i < count; i++)
        status = spki_set_choice(table[i].choices, "gemm", kernels->variant(i)->name);
    if (status == SPK_OK)
        status = time_table(region, session, count, table);
    if (status == SPK_OK) {
        spki_log_survey(&region->key);
        spki_log_contest(region, count, table);
        show_table(out, region, kernels, count, table);
        note_leaders(plan, count, table);
    }
    free(table);
    return status;
}

static spk_status survey(spki_precision precision, const spki_session *session, FILE *out)
{
    const int n = SURVEY_SIDE;
    spki_region region = {0};
    spk_status status =
        open_trial(precision, (spki_blas_arguments){'N', 'N', n, n, n, 1, n, n, 1, n}, 1, &region);
    if (status == SPK_OK)
        status = survey_table(&region, session, out);
    close_trial(region.data);
    return status;
}

/* These suit a product's own sides, of which its shape tells little. */
static const char *const numerical[] = {"gemm",       "gemm_mc", "gemm_nc", "gemm_kc",
                                        "gemm_split", "threads", NULL};

/* Cubes from 90 to 1448 a side, each in the middle of the sizes that share its key. */
#define ANY_GEMM(name)                                                                       \
    .operation = #name, .first_size = 3 << 13, .last_size = 3 << 21, .numerical = numerical, \
    .close = close_trial

#define DEFINE_FAMILIES(name, precision)                                                      \
    static spk_status open_##name(const spki_sample *problem, spki_region *region)            \
    {                                                                                         \
        return open_product(precision, 0, problem, region);                                   \
    }                                                                                         \
    static spk_status open_transposed_##name(const spki_sample *problem, spki_region *region) \
    {                                                                                         \
        return open_product(precision, 1, problem, region);                                   \
    }                                                                                         \
    static spk_status survey_##name(const spki_session *session, FILE *out)                   \
    {                                                                                         \
        return survey(precision, session, out);                                               \
    }                                                                                         \
    const spki_family spki_##name##_family = {ANY_GEMM(name), .workloads = PLAIN_WORKLOADS,   \
                                              .share = 0.07, .open = open_##name,             \
                                              .survey = survey_##name};                       \
    const spki_family spki_transposed_##name##_family = {                                     \
        ANY_GEMM(name), .workloads = 3 * PLAIN_WORKLOADS, .delay = 1, .share = 0.03,          \
        .open = open_transposed_##name};

DEFINE_FAMILIES(dgemm, SPKI_DOUBLE)
DEFINE_FAMILIES(sgemm, SPKI_FLOAT)

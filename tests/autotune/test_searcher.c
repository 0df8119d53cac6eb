#include <math.h>
#include <string.h>

#include "lib/autotune/searcher.h"
#include "lib/core/random.h"
#include "tests/harness.h"

enum { METHODS = SPKI_SEARCH_DSPLINE + 1, LONGEST = 1000, REMEMBERED = 2000 };

typedef double cost_function(const spki_point *point);

typedef struct {
    int count;
    spki_point *asked; /* the first REMEMBERED */
    bool found;
    spki_point best;
    double cost;
} path;

/* Index i has the value i + 1. */
static spki_space grid(int dimensions, int count)
{
    double *values = TEST_ARRAY(double, count);
    for (int i = 0; i < count; i++)
        values[i] = i + 1;
    spki_space space = {.dimensions = dimensions};
    for (int d = 0; d < dimensions; d++) {
        space.count[d] = count;
        space.values[d] = values;
    }
    return space;
}

static path follow(const spki_space *space, spki_search search, cost_function *cost, double noise)
{
    path p = {.asked = TEST_ARRAY(spki_point, REMEMBERED)};
    spki_random random = {search.seed};
    spki_searcher *s;
    REQUIRE_OK(spki_searcher_create(space, &search, &s));
    test_fail_allocation(0);
    for (spki_point point; spki_searcher_ask(s, &point); p.count++) {
        if (space->allows)
            CHECK(space->allows(space->data, &point));
        if (p.count < REMEMBERED)
            p.asked[p.count] = point;
        spki_searcher_tell(s, cost(&point) * (1 + noise * spki_random_unit(&random)));
    }
    CHECK(test_allocation_count() == 0);
    p.found = spki_searcher_best(s, &p.best, &p.cost);
    spki_searcher_destroy(s);
    return p;
}

static int times_asked(const path *p, const spki_point *point)
{
    int times = 0;
    for (int i = 0; i < p->count && i < REMEMBERED; i++)
        times += memcmp(&p->asked[i], point, sizeof *point) == 0;
    return times;
}

static double bowl(const spki_point *p)
{
    return 1 + 0.1 * pow(p->at[0] - 5, 2) + 0.2 * pow(p->at[1] - 9, 2);
}

static double sunken_bowl(const spki_point *p)
{
    return bowl(p) - 1000;
}

TEST(searcher, every_method_finds_the_bottom_of_a_bowl_and_asks_nothing_twice)
{
    const spki_space space = grid(2, 16);
    for (int method = 0; method < METHODS; method++) {
        test_case("method %d", method);
        const spki_search search = {.method = method, .start = {{3, 2}}};
        const path p = follow(&space, search, sunken_bowl, 0);
        CHECK(p.found && p.cost == -999 && p.best.at[0] == 5 && p.best.at[1] == 9);
        CHECK(p.asked[0].at[0] == 3 && p.asked[0].at[1] == 2);
        CHECK(method == SPKI_SEARCH_EXHAUSTIVE ? p.count == 256 : p.count <= 64);
        for (int i = 0; i < p.count; i++)
            CHECK(times_asked(&p, &p.asked[i]) == 1);
    }
}

TEST(searcher, a_budget_is_never_passed)
{
    const spki_space space = grid(2, 12);
    for (int kind = 0; kind < 2 * METHODS; kind++) {
        for (int budget = 1; budget < 50; budget += 4) {
            test_case("kind %d, budget %d", kind, budget);
            const spki_search search = {.method = kind / 2, .noisy = kind % 2, .budget = budget};
            const path p = follow(&space, search, bowl, 0.1 * search.noisy);
            CHECK(p.found && p.count <= budget && bowl(&p.best) <= bowl(&search.start));
        }
    }
}

static double nearly_flat(const spki_point *p)
{
    return p->at[0] == 0 && p->at[1] == 0 ? 1 : 0.99;
}

TEST(searcher, noise_neither_unseats_the_start_nor_hides_a_clear_winner)
{
    const spki_space space = grid(2, 12);
    for (int trial = 0; trial < 3 * METHODS; trial++) {
        test_case("trial %d", trial);
        const spki_search search = {.method = trial % METHODS, .noisy = true, .seed = trial};
        const path level = follow(&space, search, nearly_flat, 0.04);
        CHECK(level.found && nearly_flat(&level.best) == 1);
        const path steep = follow(&space, search, bowl, 0.04);
        CHECK_AT_MOST(bowl(&steep.best), 1.11);
    }
}

/* The bottom of the bowl costs `first` when it is first measured, and `later` from then on. */
static path follow_changing_bottom(double first, double later)
{
    const spki_space space = grid(2, 16);
    const spki_point bottom = {{5, 9}};
    path p = {.asked = TEST_ARRAY(spki_point, REMEMBERED)};
    spki_searcher *s;
    REQUIRE_OK(spki_searcher_create(&space, &(spki_search){.noisy = true, .budget = 120}, &s));
    while (spki_searcher_ask(s, &p.asked[p.count])) {
        const double cost = bowl(&p.asked[p.count++]);
        const double at_bottom = times_asked(&p, &bottom) == 1 ? first : later;
        spki_searcher_tell(s, cost > 1 ? cost : at_bottom);
    }
    p.found = spki_searcher_best(s, &p.best, &p.cost);
    spki_searcher_destroy(s);
    return p;
}

TEST(searcher, a_promising_point_that_was_interrupted_gets_another_turn)
{
    const path p = follow_changing_bottom(2, 1);
    CHECK(p.found && p.cost == 1);
}

TEST(searcher, a_point_that_fails_when_measured_again_stays_rejected)
{
    const path p = follow_changing_bottom(1, NAN);
    CHECK(p.found && p.cost > 1 && times_asked(&p, &(spki_point){{5, 9}}) == 2);
}

TEST(searcher, a_clear_loser_is_measured_once)
{
    const spki_space space = grid(1, 40); /* more than one race holds */
    const spki_search search = {.method = SPKI_SEARCH_BY_PARAMETER, .noisy = true, .start = {{30}}};
    const path p = follow(&space, search, bowl, 0);
    CHECK(p.best.at[0] == 5 && times_asked(&p, &p.best) >= SPKI_MIN_ROUNDS);
    CHECK(times_asked(&p, &(spki_point){{39}}) == 1);
}

static double holed_bowl(const spki_point *p)
{
    if (p->at[0] == 0)
        return NAN;
    return p->at[0] == 5 ? -INFINITY : bowl(p);
}

static double never_finite(const spki_point *p)
{
    return p->at[0] % 2 ? NAN : INFINITY;
}

TEST(searcher, a_cost_that_is_not_finite_rejects_the_point_even_if_it_is_the_start)
{
    const spki_space space = grid(2, 12);
    for (int kind = 0; kind < 2 * METHODS; kind++) {
        test_case("kind %d", kind);
        const spki_search search = {.method = kind / 2, .noisy = kind % 2};
        const path p = follow(&space, search, holed_bowl, 0);
        CHECK(p.found && p.cost == holed_bowl(&p.best) && times_asked(&p, &search.start) == 1);
        CHECK_AT_MOST(p.cost, 1.5);
        CHECK(!follow(&space, search, never_finite, 0).found);
    }
}

static bool product_is_60(void *data, const spki_point *p)
{
    (void)data;
    return (p->at[0] + 1) * (p->at[1] + 1) == 60;
}

TEST(searcher, a_search_moves_along_a_sparse_constraint)
{
    spki_space space = grid(2, 60);
    space.allows = product_is_60;
    for (int method = 0; method < METHODS; method++) {
        test_case("method %d", method);
        const path p = follow(&space, (spki_search){.method = method, .order = 8}, bowl, 0);
        CHECK(p.count <= 12);
        CHECK_AT_MOST(p.cost, method == SPKI_SEARCH_DSPLINE ? 10 : 1);
    }
}

static double wide_bowl(const spki_point *p)
{
    double cost = 1;
    for (int d = 0; d < SPKI_MAX_DIMENSIONS; d++)
        cost += pow((p->at[d] - 300.0) / LONGEST, 2);
    return cost;
}

static bool is_rare(void *data, const spki_point *p)
{
    (void)data;
    return p->at[0] % 10 == 3 && p->at[1] % 10 == 3 && p->at[2] % 10 == 3;
}

TEST(searcher, a_vast_space_costs_only_its_measurements)
{
    spki_space space = grid(SPKI_MAX_DIMENSIONS, LONGEST);
    space.allows = is_rare;
    CHECK_AT_MOST(follow(&space, (spki_search){.budget = 150}, wide_bowl, 0).cost, 1.3);
    const spki_search fitted = {.method = SPKI_SEARCH_LEAST_SQUARES};
    const path p = follow(&space, fitted, wide_bowl, 0);
    CHECK(p.count <= 1 + 6 * SPKI_MAX_DIMENSIONS);
    CHECK_AT_MOST(p.cost, 1.001);
}

static double quartic(const spki_point *p)
{
    const double x = p->at[0] + 1;
    return pow(x - 11, 2) * (1 + pow(x - 3, 2));
}

TEST(searcher, least_squares_measures_its_samples_and_then_the_fitted_minimum)
{
    const spki_space space = grid(1, 16);
    const double samples[] = {1, 2, 3, 4, 5, 8, 16, 99};
    const spki_search search = {
        .method = SPKI_SEARCH_LEAST_SQUARES, .order = 4, .sample_count = 8, .samples = samples};
    const path p = follow(&space, search, quartic, 0);
    REQUIRE(p.count == 8);
    for (int i = 0; i < 7; i++)
        CHECK(p.asked[i].at[0] + 1 == samples[i]);
    CHECK(p.best.at[0] + 1 == 11);
}

/* The path is that of a dense least-squares solve of the definition. */
TEST(searcher, dspline_follows_its_definition)
{
    const spki_space space = grid(1, 31);
    const int expected[] = {0, 10, 20, 30, 14, 6, 9, 21, 22};
    const path p = follow(&space, (spki_search){.method = SPKI_SEARCH_DSPLINE}, quartic, 0);
    REQUIRE(p.count == sizeof expected / sizeof *expected);
    for (int i = 0; i < p.count; i++)
        CHECK(p.asked[i].at[0] == expected[i]);
}

static void expect_refusal(const spki_space *space, spki_search search, const char *words)
{
    spki_searcher *s;
    CHECK_STATUS(spki_searcher_create(space, &search, &s), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE(words);
    CHECK(!s);
}

TEST(searcher, bad_searches_are_refused_by_cause)
{
    spki_space space = grid(SPKI_MAX_DIMENSIONS, 5);
    expect_refusal(&space, (spki_search){.method = SPKI_SEARCH_EXHAUSTIVE}, "too many");
    space.dimensions = 2;
    expect_refusal(&space, (spki_search){.start = {{5}}}, "outside");
    expect_refusal(&space, (spki_search){.budget = -1}, "negative");
    expect_refusal(&space, (spki_search){.method = (spki_search_method)(int)METHODS},
                   "no search method");
    expect_refusal(&space, (spki_search){.method = SPKI_SEARCH_LEAST_SQUARES, .order = 17},
                   "order");
    space.allows = product_is_60;
    expect_refusal(&space, (spki_search){0}, "no candidate meets");
    space.count[1] = 0;
    expect_refusal(&space, (spki_search){0}, "values");
    space.dimensions = 0;
    expect_refusal(&space, (spki_search){0}, "parameters");
}

TEST(searcher, each_allocation_may_fail)
{
    const spki_space space = grid(2, 4);
    for (int kind = 0; kind < 3 * METHODS; kind++) {
        spki_searcher *s;
        test_fail_allocation(1 + kind % 3);
        CHECK_STATUS(spki_searcher_create(&space, &(spki_search){.method = kind / 3}, &s),
                     SPK_OUT_OF_MEMORY);
    }
}

/* Every way of taking the steps gives the reference's fields, and the same bits as every other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/fdm/wave.h"
#include "spkernels/variants.h"
#include "tests/fdm/processors.h"
#include "tests/fdm/waves.h"
#include "tests/sparse/matrices.h"

enum { STEPS = 11, SOURCES = 3, RECEIVERS = 2 * WAVE_FIELDS };

static const int SHAPES[][3] = {{1, 1, 1},  {37, 1, 1}, {1, 23, 1}, {1, 1, 19}, {1, 7, 6},
                                {18, 1, 7}, {15, 9, 1}, {2, 2, 2},  {16, 5, 3}, {17, 21, 4},
                                {33, 6, 9}, {70, 4, 5}, {5, 12, 13}};

typedef struct {
    medium m;
    float *start;
    spk_wave_source sources[SOURCES];
    double places[RECEIVERS][3];
} problem;

/* Now and then on a face of the grid. */
static void pick_place(const medium *m, spki_random *random, double place[3])
{
    for (int a = 0; a < 3; a++)
        place[a] = fmin(fmax(spki_random_between(random, -0.2, 1.2), 0), 1) * (m->size[a] - 1) *
                   spacing_of(m, a);
}

/* The bits of `features` turn on the sponge, Q, the free surface and pockets of water. */
static problem problem_of(const int shape[3], int features, spki_random *random)
{
    static const float samples[] = {0.5f, 2, -1, 3, 1};
    problem p = {.m = random_medium(shape[0], shape[1], shape[2], random)};
    p.m.model.threads = 5;
    p.m.model.sponge_width = features & 1 ? 3 : 0;
    if (features & 2)
        attenuate(&p.m, random);
    p.m.model.free_surface = features >> 2 & 1;
    for (int cell = 1; features & 8 && cell < p.m.cells; cell += 1 + spki_random_below(random, 9))
        set_material(&p.m, cell, WATER);
    const float dt = p.m.model.dt = stable_dt(&p.m);
    p.start = random_state(&p.m, random);
    for (int i = 0; i < SOURCES; i++) {
        double at[3];
        pick_place(&p.m, random, at);
        p.sources[i] = (spk_wave_source){at[0],
                                         at[1],
                                         at[2],
                                         {1e12, -2e12, 3e12, 4e12, -5e12, 6e12},
                                         {1e9, 2e9, -3e9},
                                         (spk_wavelet)i,
                                         SPKI_COUNT(samples),
                                         (i - 1.) * dt,
                                         9 * dt,
                                         0.2 / dt,
                                         1.7 * dt,
                                         .samples = samples};
    }
    for (int r = 0; r < RECEIVERS; r++)
        pick_place(&p.m, random, p.places[r]);
    return p;
}

static spk_wave *equip(spk_wave *w, const problem *p, const float *start)
{
    set_state(w, &p->m, start);
    for (int i = 0; i < SOURCES; i++)
        CHECK_OK(spk_wave_add_source(w, &p->sources[i]));
    for (int r = 0; r < RECEIVERS; r++)
        CHECK(receiver_at(w, (spk_wave_field)(r % WAVE_FIELDS), p->places[r]) == r);
    return w;
}

static spk_wave *set_up(const problem *p, const float *start)
{
    return equip(wave_in(&p->m), p, start);
}

static void choose_number(spk_wave *w, const char *parameter, int number)
{
    char text[16];
    (void)snprintf(text, sizeof text, "%d", number);
    CHECK_OK(spk_wave_choose(w, parameter, text));
}

static void choose_at_random(spk_wave *w, const char *variant, spki_random *random)
{
    static const char *const parameters[] = {"wave_columns", "wave_rows", "wave_planes",
                                             "wave_steps", "threads"};
    static const int most[] = {40, 9, 5, 7, 5};
    CHECK_OK(spk_wave_choose(w, "wave", variant));
    for (int i = 0; i < SPKI_COUNT(parameters); i++)
        choose_number(w, parameters[i], 1 + spki_random_below(random, most[i]));
    spk_wave_info info;
    CHECK_OK(spk_wave_get_info(w, &info));
    CHECK(strcmp(info.variant, variant) == 0);
}

static void check_same_run(const problem *p, const spk_wave *w, const spk_wave *model, int first)
{
    CHECK(same_floats(state_of(w, &p->m), state_of(model, &p->m), WAVE_FIELDS * p->m.cells));
    for (int r = 0; r < RECEIVERS; r++) {
        float trace[STEPS] = {0};
        CHECK_OK(spk_wave_get_trace(w, r, first, STEPS - first, trace));
        CHECK(same_floats(trace, trace_of(model, r, STEPS) + first, STEPS - first));
    }
}

/* Calls `check` for each shape with a few sets of features, and names the case. */
static void for_each_problem(void check(const problem *, spki_random *, const char *name))
{
    spki_random random = {5};
    for (int i = 0; i < 3 * SPKI_COUNT(SHAPES); i++) {
        const int *shape = SHAPES[i / 3], features = i * 7 % 16;
        char name[64];
        (void)snprintf(name, sizeof name, "%dx%dx%d, features %d", shape[0], shape[1], shape[2],
                       features);
        test_case("%s", name);
        const problem p = problem_of(shape, features, &random);
        check(&p, &random, name);
    }
}

static void check_against_reference(const problem *p, spki_random *random, const char *name)
{
    const float *expected = reference_after(&p->m, p->start, STEPS);
    const char *variant;
    for (int level = 0; use_isa(level); level++)
        for (int v = 0; (variant = spk_variant_name("wave", v)); v++) {
            test_case("%s, %s, %s", name, getenv("SPK_ISA"), variant);
            spk_wave *w = wave_in(&p->m);
            set_state(w, &p->m, p->start);
            choose_at_random(w, variant, random);
            CHECK_OK(spk_wave_step(w, STEPS));
            CHECK_AT_MOST(state_misfit(&p->m, state_of(w, &p->m), expected), rounding_after(STEPS));
            spk_wave_destroy(w);
        }
}

TEST(wave_variants, each_gives_the_fields_of_the_reference)
{
    REQUIRE(spk_variant_name("wave", 0) != NULL);
    for_each_problem(check_against_reference);
}

static void check_bits(const problem *p, spki_random *random, const char *name)
{
    for (int level = 0; use_isa(level); level++) {
        spk_wave *stepwise = set_up(p, p->start);
        for (int step = 0; step < STEPS; step++)
            CHECK_OK(spk_wave_step(stepwise, 1));
        const char *variant;
        for (int v = 0; (variant = spk_variant_name("wave", v)); v++) {
            test_case("%s, %s, %s", name, getenv("SPK_ISA"), variant);
            spk_wave *w = set_up(p, p->start);
            choose_at_random(w, variant, random);
            CHECK_OK(spk_wave_step(w, STEPS));
            check_same_run(p, w, stepwise, 0);
            spk_wave_destroy(w);
        }
        spk_wave_destroy(stepwise);
    }
}

static void check_all_bits(void)
{
    for_each_problem(check_bits);
}

TEST(wave_variants, tiles_and_threads_change_no_bit_of_a_field_or_a_trace)
{
    with_processors(5, check_all_bits);
}

/* A medium that is given its place, as a rank's is, keeps its rows along x. */
static void check_turning(const problem *p, spki_random *random, const char *name)
{
    (void)random;
    const int *n = p->m.size;
    const spki_place place = {.whole = {n[0], n[1], n[2]}, .own.end = {n[0], n[1], n[2]}};
    for (int level = 0; use_isa(level); level++) {
        test_case("%s, %s", name, getenv("SPK_ISA"));
        spk_wave *usual = set_up(p, p->start), *along_x = NULL;
        REQUIRE_OK(spki_wave_create(&p->m.model, &place, &along_x));
        CHECK(!along_x->medium.turned && (usual->medium.turned || 2 * n[0] > n[1]));
        CHECK_OK(spk_wave_step(usual, STEPS));
        CHECK_OK(spk_wave_step(equip(along_x, p, p->start), STEPS));
        check_same_run(p, usual, along_x, 0);
        spk_wave_destroy(usual);
        spk_wave_destroy(along_x);
    }
}

TEST(wave_variants, rows_along_y_give_the_bits_of_rows_along_x)
{
    for_each_problem(check_turning);
}

static void check_division_and_restart(const problem *p, spki_random *random, const char *name)
{
    spk_wave *whole = set_up(p, p->start), *divided = set_up(p, p->start);
    CHECK_OK(spk_wave_step(whole, STEPS));
    for (int done = 0, v = 0; done < STEPS; v = spk_variant_name("wave", v + 1) ? v + 1 : 0) {
        test_case("%s, from step %d", name, done);
        spk_wave *restarted = set_up(p, state_of(divided, &p->m));
        CHECK_OK(spk_wave_set_step(restarted, done));
        CHECK_OK(spk_wave_step(restarted, STEPS - done));
        check_same_run(p, restarted, whole, done);
        spk_wave_destroy(restarted);
        const int steps = spki_random_below(random, STEPS - done + 1);
        choose_at_random(divided, spk_variant_name("wave", v), random);
        CHECK_OK(spk_wave_step(divided, steps));
        done += steps;
    }
    check_same_run(p, divided, whole, 0);
    set_state(divided, &p->m, p->start);
    CHECK_OK(spk_wave_set_step(divided, 0));
    CHECK_OK(spk_wave_step(divided, STEPS));
    check_same_run(p, divided, whole, 0);
    spk_wave_destroy(whole);
    spk_wave_destroy(divided);
}

TEST(wave_variants, a_run_may_be_divided_restarted_or_rewound)
{
    for_each_problem(check_division_and_restart);
}

/* Every ordering is a permutation whose stages are independent. */
#include "lib/iccg/tables.h"
#include "tests/sparse/matrices.h"

/* The range that holds each row. */
static int *check_permutation(const spki_schedule *s)
{
    int *range_of = TEST_ARRAY(int, s->n), wrong = 0;
    REQUIRE(s->bound[0] == 0 && s->bound[spki_range_count(s)] == s->n);
    for (int r = 0; r < spki_range_count(s); r++) {
        REQUIRE(s->bound[r] <= s->bound[r + 1]);
        for (int k = s->bound[r]; k < s->bound[r + 1]; k++) {
            const int i = s->order[k];
            if (i >= 0 && i < s->n && s->rank[i] == k)
                range_of[i] = r;
            else
                wrong++;
        }
    }
    CHECK(wrong == 0);
    return range_of;
}

static void check_every_ordering(const spki_system *matrix, int parts, int colors)
{
    const spki_crs graph = graph_of(matrix);
    const spki_ordering_request request = {.graph = &graph, .parts = parts, .colors = colors};
    for (int k = 0; spk_variant_name("ordering", k); k++) {
        test_case("%s, %d rows, %d parts, %d colours", spk_variant_name("ordering", k), matrix->n,
                  parts, colors);
        spki_schedule s = {0};
        REQUIRE_OK(spki_ordering_of((iccg_ordering)(k + 1))(&request, &s));
        REQUIRE(s.n == matrix->n && s.parts >= 1 && s.parts <= parts);
        const int *range_of = check_permutation(&s);
        int conflicts = 0;
        for (int i = 0; i < s.n; i++) {
            for (int e = matrix->row_ptr[i]; e < matrix->row_ptr[i + 1]; e++) {
                const int mine = range_of[i], theirs = range_of[matrix->col[e]];
                conflicts += mine != theirs && mine / s.parts == theirs / s.parts;
            }
        }
        CHECK(conflicts == 0);
        spki_schedule_free(&s);
    }
}

TEST(orderings, hold_on_random_graphs)
{
    spki_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        spki_system s = random_graph(1 + spki_random_below(&random, 1 + 2 * trial), &random);
        if (trial % 3 == 0)
            s = renumbered(&s, random_permutation(s.n, (uint64_t)trial));
        const int parts = 1 + spki_random_below(&random, 9);
        check_every_ordering(&s, parts, 1 + spki_random_below(&random, 30));
    }
}

TEST(orderings, hold_on_awkward_graphs)
{
    triplets lone = {0}, chain = {0};
    for (int i = 0; i < 20000; i++) {
        add_entry(&lone, i, i, 1);
        add_edge(&chain, i, i + 1, 1);
    }
    const spki_system grid = held_grid(40), star = arrow(300, 17);
    const spki_system graphs[] = {arrow(50000, 0),
                                  arrow(50000, 49999),
                                  assembled(&lone, 20000),
                                  assembled(&chain, 20001),
                                  from_dense(40, filled(40 * 40, 1)),
                                  side_by_side(&grid, &star),
                                  generated(spki_make_hex27, 12),
                                  generated(spki_make_mesh, 16)};
    for (int k = 0; k < SPKI_COUNT(graphs); k++) {
        check_every_ordering(&graphs[k], 2, 2);
        check_every_ordering(&graphs[k], 7, INT32_MAX);
    }
}

TEST(orderings, a_grid_has_the_known_levels_and_colors)
{
    static const struct {
        iccg_ordering ordering;
        int wish, colors;
    } cases[] = {{ICCG_ORDER_CM, 2, 15},   {ICCG_ORDER_RCM, 2, 15},     {ICCG_ORDER_CMRCM, 4, 4},
                 {ICCG_ORDER_CMRCM, 1, 2}, {ICCG_ORDER_CMRCM, 100, 15}, {ICCG_ORDER_MC, 2, 2}};
    const spki_system grid = held_grid(8);
    const spki_crs graph = graph_of(&grid);
    for (int k = 0; k < SPKI_COUNT(cases); k++) {
        test_case("case %d", k);
        const spki_ordering_request request = {
            .graph = &graph, .parts = 2, .colors = cases[k].wish};
        spki_schedule s = {0};
        CHECK_OK(spki_ordering_of(cases[k].ordering)(&request, &s));
        CHECK(s.colors == cases[k].colors);
        spki_schedule_free(&s);
    }
}

/* Every row of the three tables, at every instruction set. */
#include <stdio.h>

#include "lib/autotune/choices.h"
#include "spkernels/variants.h"
#include "tests/gemm/products.h"

/* Calls `test` with each of the four transposes, in both precisions, at each instruction set. */
static void in_every_guise(dense_product shape, void test(const dense_product *))
{
    EACH_PRECISION (single) {
        for (int combination = 0; combination < 4; combination++) {
            dense_product p = transposed(shape, combination);
            p.single = single;
            pose(&p);
            for (int level = 0; use_isa(level); level++)
                test(&p);
        }
    }
}

static void try_each_variant_and_driver(const dense_product *p, const char *blocks)
{
    spk_gemm *plan = plan_with(p, blocks);
    const char *variant, *driver;
    for (int v = 0; (variant = spk_variant_name("gemm", v)); v++) {
        CHECK_OK(spk_gemm_choose(plan, "gemm", variant));
        for (int d = 0; (driver = spk_variant_name("gemm_driver", d)); d++) {
            CHECK_OK(spk_gemm_choose(plan, "gemm_driver", driver));
            CHECK(strcmp(info_of(plan).variant, variant) == 0);
            check_product(p, plan);
        }
    }
    spk_gemm_destroy(plan);
}

static void in_one_block(const dense_product *p)
{
    try_each_variant_and_driver(p, "");
}

static void in_tiny_blocks(const dense_product *p)
{
    try_each_variant_and_driver(p, "gemm_mc=32,gemm_nc=8,gemm_kc=9");
}

/* The tallest tile has 128 rows, and the widest 8 columns. */
TEST(gemm_variants, whole_tiles_and_their_edges_are_right)
{
    in_every_guise((dense_product){.m = 131, .n = 11, .k = 19, .alpha = 1, .at_far_edge = true},
                   in_one_block);
    in_every_guise((dense_product){.m = 128, .n = 8, .k = 8, .alpha = -1, .beta = 1}, in_one_block);
}

TEST(gemm_variants, a_product_smaller_than_the_tile_is_right)
{
    for (int far = 0; far < 2; far++) {
        in_every_guise((dense_product){.m = 1, .n = 1, .k = 1, .alpha = 1, .at_far_edge = far},
                       in_one_block);
        in_every_guise(
            (dense_product){.m = 7, .n = 3, .k = 5, .alpha = 2, .beta = -0.5, .at_far_edge = far},
            in_one_block);
    }
}

TEST(gemm_variants, every_edge_of_a_cache_block_is_right)
{
    in_every_guise((dense_product){.m = 75,
                                   .n = 21,
                                   .k = 23,
                                   .alpha = -1.5,
                                   .beta = 0.25,
                                   .padding = 3,
                                   .at_far_edge = true},
                   in_tiny_blocks);
    in_every_guise((dense_product){.m = 33, .n = 9, .k = 10, .alpha = 1, .padding = 1},
                   in_tiny_blocks);
}

static void with_each_split(const dense_product *p)
{
    const char *split, *driver;
    for (int s = 0; (split = spk_variant_name("gemm_split", s)); s++) {
        for (int d = 0; (driver = spk_variant_name("gemm_driver", d)); d++) {
            char choices[SPKI_CHOICES_ROOM];
            (void)snprintf(choices, sizeof choices, "threads=%d,gemm_split=%s,gemm_driver=%s%s",
                           2 + (s + d) % 3, split, driver,
                           p->padding ? ",gemm_mc=32,gemm_nc=16,gemm_kc=20,gemm=loop-3" : "");
            test_setenv("SPK_PIN", choices);
            spk_gemm *plan = plan_with(p, "");
            const spk_gemm_info info = info_of(plan);
            CHECK(p->m < 100 || (info.threads > 1 && strcmp(info.split, split) == 0));
            check_product(p, plan);
            spk_gemm_destroy(plan);
        }
    }
}

TEST(gemm_variants, every_split_among_threads_is_right)
{
    in_every_guise((dense_product){.m = 141, .n = 37, .k = 70, .alpha = 1, .at_far_edge = true},
                   with_each_split);
    in_every_guise((dense_product){.m = 70, .n = 35, .k = 45, .alpha = 3, .beta = -2, .padding = 2},
                   with_each_split);
    in_every_guise((dense_product){.m = 2, .n = 1, .k = 3, .alpha = 1, .beta = 1}, with_each_split);
}

TEST(gemm_variants, every_depth_from_1_to_8_is_present_on_each_loop)
{
    enum { PLAIN, ROWS, COLUMNS, DEPTH, LOOPS };
    for (int level = 0; use_isa(level); level++) {
        unsigned seen[LOOPS] = {0};
        const char *name;
        for (int v = 0; (name = spk_variant_name("gemm", v)); v++) {
            char *at = strchr(name, '-');
            if (strncmp(name, "loop-", 5) == 0)
                seen[PLAIN] |= 1U << (name[5] - '1');
            else if (strncmp(name, "tile-", 5) == 0)
                for (int loop = ROWS; loop < LOOPS; loop++) /* tile-RxCxK */
                    seen[loop] |= 1U << (strtol(at + 1, &at, 10) - 1);
        }
        for (int loop = 0; loop < LOOPS; loop++) {
            test_case("%s, loop %d", getenv("SPK_ISA"), loop);
            CHECK((seen[loop] & 0xff) == 0xff);
        }
    }
}

TEST(gemm_variants, the_automatic_plan_is_right_at_every_small_size)
{
    for (int level = 0; use_isa(level); level++) {
        EACH_PRECISION (single) {
            for (int m = 1; m <= 66; m++) {
                for (int n = 1; n <= 17; n++) {
                    dense_product p = transposed((dense_product){.single = single,
                                                                 .m = m,
                                                                 .n = n,
                                                                 .k = 1 + (m + 3 * n) % 11,
                                                                 .alpha = m % 5 ? 1 : -2,
                                                                 .beta = (m + n) % 3,
                                                                 .at_far_edge = (m + n) % 7 > 0},
                                                 (m + n) % 5);
                    pose(&p);
                    check_choices(&p, "");
                }
            }
        }
    }
}

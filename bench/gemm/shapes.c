#include "bench/gemm/shapes.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to this length, a sum of small whole numbers is exact in single precision. */
enum { LONGEST_SIDE = 1 << 22 };
static const double MOST_ENTRIES = 1e9;

static const char *const TRANSPOSES[] = {"NN", "NT", "TN", "TT", NULL};
static const char *const PRECISIONS[] = {"double", "single", NULL};
static const char *const BETAS[] = {"0", "1", NULL};

/* Bit i is set if the list holds words[i]. */
static unsigned read_set(const char *option, const char *list, const char *const *words)
{
    unsigned set = 0;
    while (list) {
        char item[NAME_MAX];
        bench_next_item(&list, ',', item, sizeof item);
        int i = 0;
        while (words[i] && strcasecmp(words[i], item) != 0)
            i++;
        if (!words[i])
            errx(EXIT_FAILURE, "%s does not take '%s'; see bench --help", option, item);
        set |= 1U << i;
    }
    return set;
}

static bench_gemm_shape read_size(const char *text)
{
    int sides[4] = {0}, count = 0;
    const char *rest = text;
    for (; rest && count < 4; count++) {
        char side[NAME_MAX];
        bench_next_item(&rest, 'x', side, sizeof side);
        sides[count] = bench_whole_number("a side in --shape", side, 1, LONGEST_SIDE);
    }
    if (rest || count == 2)
        errx(EXIT_FAILURE, "--shape takes N, MxNxK or MxNxKxCOUNT, not '%s'", text);
    const bench_gemm_shape s = {.m = sides[0],
                                .n = sides[count == 1 ? 0 : 1],
                                .k = sides[count == 1 ? 0 : 2],
                                .batch = sides[3]};
    const double entries = (double)s.m * s.k + (double)s.k * s.n + (double)s.m * s.n;
    if (entries * bench_gemm_count(&s) > MOST_ENTRIES)
        errx(EXIT_FAILURE, "the shape %s has more than %.0e entries", text, MOST_ENTRIES);
    return s;
}

static const char *given_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

static void add(bench_shapes *shapes, const bench_gemm_shape *shape)
{
    if (shapes->count == BENCH_MOST_SHAPES)
        errx(EXIT_FAILURE, "a table holds at most %d shapes", BENCH_MOST_SHAPES);
    if (shapes->count > 0 && !shapes->at[0].batch != !shape->batch)
        errx(EXIT_FAILURE, "--shape cannot mix batches with lone products");
    shapes->at[shapes->count++] = *shape;
}

void bench_shapes_add(bench_shapes *shapes, const bench_settings *settings, const char *sizes,
                      const char *transposes, const char *betas)
{
    const unsigned transpose_set =
        read_set("--trans", given_or(settings->gemm.transposes, transposes), TRANSPOSES);
    const unsigned beta_set = read_set("--beta", given_or(settings->gemm.betas, betas), BETAS);
    for (const char *rest = given_or(settings->shapes, sizes); rest;) {
        char size[NAME_MAX];
        bench_next_item(&rest, ',', size, sizeof size);
        bench_gemm_shape shape = read_size(size);
        for (int t = 0; TRANSPOSES[t]; t++) {
            shape.transa = TRANSPOSES[t][0];
            shape.transb = TRANSPOSES[t][1];
            for (shape.beta = 0; BETAS[shape.beta]; shape.beta++)
                if (transpose_set >> t & beta_set >> shape.beta & 1)
                    add(shapes, &shape);
        }
    }
}

bool bench_wants_precision(const bench_settings *settings, bool single)
{
    const char *list = settings->gemm.precisions;
    return !list || (read_set("--precision", list, PRECISIONS) >> single & 1);
}

bench_shape_name bench_name_shape(const bench_gemm_shape *shape)
{
    char batch[16] = "";
    if (shape->batch)
        (void)snprintf(batch, sizeof batch, "x%d", shape->batch);
    bench_shape_name name;
    (void)snprintf(name.text, sizeof name.text, "%dx%dx%d%s %c%c%s", shape->m, shape->n, shape->k,
                   batch, shape->transa, shape->transb, shape->beta ? " +C" : "");
    return name;
}

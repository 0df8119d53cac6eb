/* Runs a generated nest at awkward sizes, with its arrays apart and overlapping, and prints a hash. */
#include <stdio.h>
#include <string.h>

enum { SIDE = 24, CELLS = SIDE * SIDE, SIZES = 9 };
static const int size[SIZES][3] = {{0, 3, 2}, {3, 0, 2}, {4, 3, 0}, {1, 1, 1}, {2, 2, 2},
                                   {3, 3, 3}, {4, 5, 7}, {7, 4, 5}, {5, 7, 4}};
static double store[6 * CELLS], *flat[6], *rows[4][SIDE];
static int map[SIDE], ld;
static unsigned long long hash;

static void mix(const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        unsigned long long bits;
        memcpy(&bits, values + i, sizeof bits);
        hash = ((hash << 7 | hash >> 57) ^ bits) * 1099511628211U;
    }
}

static void leave(long i, long j, long k, int visits, double r, double s, double t)
{
    mix((double[]){i, j, k, visits, r, s, t}, 7);
}

/* Overlap 0 is none. Then c is a; d is b, less a cell; d is c, a row on; y is in a; rows overlap. */
static void prepare(int overlap)
{
    for (int i = 0; i < 6 * CELLS; i++)
        store[i] = i * 37 % 101 / 101.0;
    for (int i = 0; i < SIDE; i++)
        map[i] = i * 7 % 11;
    for (int i = 0; i < 6; i++)
        flat[i] = store + i * CELLS;
    ld = overlap == 5 ? 3 : SIDE;
    flat[2] = overlap == 1 ? flat[0] : flat[2];
    flat[3] = overlap == 2 ? flat[1] - 1 : overlap == 3 ? flat[2] + SIDE : flat[3];
    flat[5] = overlap == 4 ? flat[0] + 3 * SIDE : flat[5];
    for (int i = 0; i < 4 * SIDE; i++)
        rows[i / SIDE][i % SIDE] = flat[i / SIDE] + i % SIDE * ld;
}

#define ARRAY_flat(i) flat[i]
#define ARRAY_rows(i) rows[i]
#define ARRAY_matrix(i) (void *)flat[i]
#define RUN(nest, overlaps, layout)                                                      \
    for (int overlap = 0; overlap < overlaps; overlap++) {                               \
        hash = 0;                                                                        \
        for (int z = 0; z < SIZES; z++) {                                                \
            prepare(overlap);                                                            \
            nest(size[z][0], size[z][1], size[z][2], 1 + z % 2, ld, ARRAY_##layout(0),   \
                 ARRAY_##layout(1), ARRAY_##layout(2), ARRAY_##layout(3), flat[4],       \
                 flat[5], map);                                                          \
            mix(store, 6 * CELLS);                                                       \
        }                                                                                \
        printf("%s %d %llx\n", #nest, overlap, hash);                                    \
    }

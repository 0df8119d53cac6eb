#include "tests/sparse/matrices.h"

#include "lib/core/machine.h"

void add_entry(triplets *t, int row, int col, double val)
{
    if (t->count == t->room) {
        t->room = 4 * t->room + 64;
        triplet *larger = TEST_ARRAY(triplet, t->room);
        for (int k = 0; k < t->count; k++)
            larger[k] = t->entry[k];
        t->entry = larger;
    }
    t->entry[t->count++] = (triplet){row, col, val};
}

void add_edge(triplets *t, int i, int j, double weight)
{
    add_entry(t, i, i, weight);
    add_entry(t, j, j, weight);
    add_entry(t, i, j, -weight);
    add_entry(t, j, i, -weight);
}

void add_matrix(triplets *t, const spki_system *s, const int *place, int shift)
{
    for (int i = 0; i < s->n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            add_entry(t, place ? place[i] : i + shift, place ? place[s->col[e]] : s->col[e] + shift,
                      s->val[e]);
}

/* Stable, so that the repeats of (i, j) and of (j, i) are added in the same order. */
static void sort_entries(triplets *t, bool by_row)
{
    int keys = 0;
    for (const triplet *e = t->entry; e < t->entry + t->count; e++)
        keys = (int)fmax(keys, by_row ? e->row : e->col);
    int *next = TEST_ARRAY(int, keys + 2);
    for (const triplet *e = t->entry; e < t->entry + t->count; e++)
        next[(by_row ? e->row : e->col) + 1]++;
    for (int key = 0; key < keys; key++)
        next[key + 1] += next[key];
    triplet *sorted = TEST_ARRAY(triplet, t->count);
    for (const triplet *e = t->entry; e < t->entry + t->count; e++)
        sorted[next[by_row ? e->row : e->col]++] = *e;
    *t = (triplets){sorted, t->count, t->count};
}

spki_system assembled(triplets *t, int n)
{
    if (t->count > 0) {
        sort_entries(t, false);
        sort_entries(t, true);
    }
    const spki_system s = {n, TEST_ARRAY(int, n + 1), TEST_ARRAY(int, t->count),
                           TEST_ARRAY(double, t->count), filled(n, 1)};
    int count = 0;
    for (int i = 0, k = 0; i < n; s.row_ptr[++i] = count) {
        for (; k < t->count && t->entry[k].row == i; k++) {
            if (count == s.row_ptr[i] || s.col[count - 1] != t->entry[k].col)
                s.col[count++] = t->entry[k].col;
            s.val[count - 1] += t->entry[k].val;
        }
    }
    return s;
}

spki_system from_dense(int n, const double *a)
{
    triplets t = {0};
    for (int k = 0; k < n * n; k++)
        if (a[k] != 0)
            add_entry(&t, k / n, k % n, a[k]);
    return assembled(&t, n);
}

spki_system floating_grid(int m, uint64_t seed)
{
    triplets t = {0};
    spki_random random = {seed};
    for (int i = 0; i < m * m; i++) {
        add_entry(&t, i, i, 0);
        if (i % m > 0)
            add_edge(&t, i, i - 1, seed ? spki_random_between(&random, 0.1, 3) : 1);
        if (i >= m)
            add_edge(&t, i, i - m, seed ? spki_random_between(&random, 0.1, 3) : 1);
    }
    return assembled(&t, m * m);
}

spki_system held_grid(int m)
{
    const spki_system s = floating_grid(m, 0);
    for (int i = 0; i < s.n; i++)
        *entry_at(&s, i, i) = 4;
    return s;
}

spki_system arrow(int n, int hub)
{
    triplets t = {0};
    for (int i = 0; i < n; i++) {
        add_entry(&t, i, i, 1 + i % 3);
        if (i != hub)
            add_edge(&t, i, hub, 1);
    }
    return assembled(&t, n);
}

spki_system random_graph(int n, spki_random *random)
{
    triplets t = {0};
    const int degree = 1 + spki_random_below(random, 5), hubs = spki_random_below(random, 3);
    const int reach = spki_random_below(random, 2) ? n : 6, band = 2 + spki_random_below(random, 9);
    const int piece = spki_random_below(random, 2) ? n : 1 + spki_random_below(random, n);
    for (int i = 0; i < n; i++) {
        add_entry(&t, i, i, spki_random_between(random, 0.05, 0.5));
        for (int k = spki_random_below(random, degree + 1); k > 0; k--) {
            int j = k == 1 ? i - band : i - 1 - spki_random_below(random, reach);
            if (hubs > 0 && spki_random_below(random, 40) == 0)
                j = spki_random_below(random, hubs);
            if (j >= 0 && j != i && j / piece == i / piece)
                add_edge(&t, i, j, spki_random_between(random, 0.1, 2));
        }
    }
    spki_system s = assembled(&t, n);
    s.b = random_vector(n, spki_random_bits(random));
    return s;
}

spki_system generated(spk_status (*make)(const spki_grid *, spki_system *), int side)
{
    spki_system made;
    REQUIRE_OK(make(&(spki_grid){.nx = side, .ny = side, .nz = side, .seed = 1}, &made));
    const int n = made.n, entries = made.row_ptr[n];
    const spki_system s = {n, plus(n + 1, made.row_ptr, 0), plus(entries, made.col, 0),
                           copy_of(entries, made.val), copy_of(n, made.b)};
    spki_system_free(&made);
    return s;
}

spki_system side_by_side(const spki_system *first, const spki_system *second)
{
    triplets t = {0};
    add_matrix(&t, first, NULL, 0);
    add_matrix(&t, second, NULL, first->n);
    const spki_system s = assembled(&t, first->n + second->n);
    for (int i = 0; i < s.n; i++)
        s.b[i] = i < first->n ? first->b[i] : second->b[i - first->n];
    return s;
}

spki_system renumbered(const spki_system *s, const int *place)
{
    triplets t = {0};
    add_matrix(&t, s, place, 0);
    const spki_system moved = assembled(&t, s->n);
    for (int i = 0; i < s->n; i++)
        moved.b[place[i]] = s->b[i];
    return moved;
}

spki_system triangle_of(const spki_system *s, int side)
{
    triplets t = {0};
    for (int i = 0; i < s->n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            if ((s->col[e] - i) * side >= 0)
                add_entry(&t, i, s->col[e], s->val[e]);
    spki_system part = assembled(&t, s->n);
    part.b = s->b;
    return part;
}

double *entry_at(const spki_system *s, int row, int col)
{
    int e = s->row_ptr[row];
    while (e < s->row_ptr[row + 1] && s->col[e] != col)
        e++;
    if (e == s->row_ptr[row + 1])
        test_abort("the entry exists", __FILE__, __LINE__);
    return &s->val[e];
}

spk_matrix *matrix_of(const spki_system *s)
{
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_crs(s->n, s->n, s->row_ptr, s->col, s->val, &a));
    return a;
}

spki_crs graph_of(const spki_system *s)
{
    return (spki_crs){.rows = s->n,
                      .cols = s->n,
                      .ptr = widened(s->n + 1, s->row_ptr),
                      .col = s->col,
                      .val = s->val};
}

/* ---- Vectors ---- */

double *filled(int n, double value)
{
    double *v = TEST_ARRAY(double, n);
    for (int i = 0; i < n; i++)
        v[i] = value;
    return v;
}

double *random_vector(int n, uint64_t seed)
{
    double *v = TEST_ARRAY(double, n);
    for (int i = 0; i < n; i++)
        v[i] = 2 * spki_random_at(seed, (uint64_t)i) - 1;
    return v;
}

double *copy_of(int n, const double *v)
{
    return memcpy(TEST_ARRAY(double, n), v, (size_t)n * sizeof *v);
}

double *times(int n, const double *v, double factor)
{
    double *scaled = TEST_ARRAY(double, n);
    for (int i = 0; i < n; i++)
        scaled[i] = factor * v[i];
    return scaled;
}

int *plus(int n, const int *v, int offset)
{
    int *moved = TEST_ARRAY(int, n);
    for (int i = 0; i < n; i++)
        moved[i] = v[i] + offset;
    return moved;
}

int64_t *widened(int n, const int *v)
{
    int64_t *wide = TEST_ARRAY(int64_t, n);
    for (int i = 0; i < n; i++)
        wide[i] = v[i];
    return wide;
}

int *random_permutation(int n, uint64_t seed)
{
    int *place = TEST_ARRAY(int, n);
    spki_random random = {seed};
    for (int i = 0; i < n; i++) {
        const int j = spki_random_below(&random, i + 1);
        place[i] = place[j];
        place[j] = i;
    }
    return place;
}

double *product(const spki_system *s, const double *x)
{
    double *y = TEST_ARRAY(double, s->n);
    for (int i = 0; i < s->n; i++) {
        long double sum = 0;
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            sum += (long double)s->val[e] * x[s->col[e]];
        y[i] = (double)sum;
    }
    return y;
}

double norm(int n, const double *v)
{
    long double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (long double)v[i] * v[i];
    return (double)sqrtl(sum);
}

double mean(int n, const double *v)
{
    long double sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i];
    return (double)(sum / n);
}

bool identical(int n, const double *u, const double *v)
{
    return memcmp(u, v, (size_t)n * sizeof *u) == 0;
}

double error_in(int n, const double *v, const double *exact)
{
    double error = 0, size = 0;
    for (int i = 0; i < n; i++) {
        if (isnan(v[i] - exact[i]))
            return NAN;
        error = fmax(error, fabs(v[i] - exact[i]));
        size = fmax(size, fabs(exact[i]));
    }
    return error > 0 ? error / size : 0;
}

bool use_isa(int level)
{
    spki_isa chosen = spki_isa_baseline;
    if (level >= spki_isa_count)
        return false;
    test_setenv("SPK_ISA", spki_isa_name((spki_isa)level));
    return spki_choose_isa(&chosen) == SPK_OK && (int)chosen == level;
}

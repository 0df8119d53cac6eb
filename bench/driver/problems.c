#include "bench/driver/problems.h"

#include <err.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "lib/core/memory.h"
#include "spkernels/io.h"
#include "tuner/random.h"

enum { DEFAULT_SIZE = 100 };

typedef struct {
    const char *name;
    spk_status (*make)(const spki_grid *grid, spki_system *out);
    spki_grid grid; /* at the default size */
    bool shuffled;
} generator;

static const generator GENERATORS[] = {
    {"poisson", spki_make_poisson, {.nx = 100, .ny = 100, .nz = 100}, false},
    {"jump", spki_make_jump, {.nx = 80, .ny = 80, .nz = 80}, false},
    {"hex27", spki_make_hex27, {.nx = 64, .ny = 64, .nz = 64}, false},
    {"elastic", spki_make_elastic, {.nx = 36, .ny = 30, .nz = 30}, false},
    {"grid2d", spki_make_poisson, {.nx = 800, .ny = 1, .nz = 600}, false},
    {"anisotropic", spki_make_poisson, {.nx = 110, .ny = 70, .nz = 60, .dy = 0.1}, false},
    {"shuffled", spki_make_jump, {.nx = 60, .ny = 60, .nz = 60}, true},
    {"mesh", spki_make_mesh, {.nx = 64, .ny = 64, .nz = 64}, false},
};

void *bench_alloc(int64_t count, size_t size)
{
    void *block = spki_alloc_zeroed(count, size);
    if (!block)
        errx(EXIT_FAILURE, "%s", spk_last_error());
    return block;
}

bool bench_is_selected(const bench_settings *settings, const char *name)
{
    if (!settings->only)
        return true;
    for (const char *rest = settings->only; *rest; rest += strspn(rest, ",")) {
        char pattern[NAME_MAX];
        const size_t length = strcspn(rest, ",");
        (void)snprintf(pattern, sizeof pattern, "%.*s", (int)length, rest);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        rest += length;
    }
    return false;
}

static void generate(const bench_settings *settings, const generator *from, bench_problem *problem)
{
    spki_grid grid = from->grid;
    const bool flat = grid.ny == 1;
    const double ratio = settings->size ? (double)settings->size / DEFAULT_SIZE : 1;
    const double stretch = flat ? pow(ratio, 1.5) : ratio; /* the rows grow as its cube */
    grid.nx = (int)lround(grid.nx * stretch);
    grid.ny = flat ? 1 : (int)lround(grid.ny * stretch);
    grid.nz = (int)lround(grid.nz * stretch);
    grid.seed = (uint64_t)settings->seed;
    bench_require(from->make(&grid, &problem->system));
    if (from->shuffled)
        bench_require(spki_system_shuffle(&problem->system, grid.seed));
    if (from->make == spki_make_elastic)
        memcpy(problem->elastic_nodes, (int[]){grid.nx, grid.ny, grid.nz},
               sizeof problem->elastic_nodes);
    problem->cols = problem->system.n;
    problem->symmetric = true;
    problem->unstructured = from->shuffled;
}

static double *random_vector(int length, uint64_t seed)
{
    double *vector = bench_alloc(length, sizeof *vector);
    spki_random random = {seed};
    for (int i = 0; i < length; i++)
        vector[i] = spki_random_between(&random, -1, 1);
    return vector;
}

static double *product(const spki_system *s, const double *x)
{
    double *y = bench_alloc(s->n, sizeof *y);
    for (int i = 0; i < s->n; i++)
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++)
            y[i] += s->val[k] * x[s->col[k]];
    return y;
}

/* Leaves b for the caller. Returns the row pointers again, as 64-bit numbers. */
static int64_t *read_matrix(const char *path, bench_problem *problem)
{
    spk_matrix *matrix;
    spk_matrix_info info;
    bench_require(spk_matrix_read(path, &matrix));
    bench_require(spk_matrix_get_info(matrix, &info));
    if (info.entries < 1 || info.entries > INT_MAX)
        errx(EXIT_FAILURE, "%s: the benchmarks take from 1 to %d entries", path, INT_MAX);
    spki_system *s = &problem->system;
    int64_t *row_ptr = bench_alloc((int64_t)info.rows + 1, sizeof *row_ptr);
    *s = (spki_system){.n = info.rows,
                       .row_ptr = bench_alloc((int64_t)info.rows + 1, sizeof(int)),
                       .col = bench_alloc(info.entries, sizeof(int)),
                       .val = bench_alloc(info.entries, sizeof(double))};
    bench_require(spk_matrix_get_crs(matrix, row_ptr, s->col, s->val));
    for (int i = 0; i <= info.rows; i++)
        s->row_ptr[i] = (int)row_ptr[i];
    problem->cols = info.cols;
    spk_matrix_destroy(matrix);
    return row_ptr;
}

static void read_problem(const char *path, int family, uint64_t seed, bench_problem *problem)
{
    int64_t *row_ptr = read_matrix(path, problem);
    spki_system *s = &problem->system;
    problem->unstructured = true;
    problem->symmetric = family != BENCH_GENERAL;
    if (problem->symmetric && s->n != problem->cols)
        errx(EXIT_FAILURE, "%s is not square; it belongs in general/", path);
    if (family == BENCH_MESHES) {
        spki_system graph = *s;
        bench_require(spki_make_laplacian(graph.n, row_ptr, graph.col, seed, s));
        spki_system_free(&graph);
    } else if (family == BENCH_SPD) {
        problem->solution = random_vector(s->n, seed);
        s->b = product(s, problem->solution);
    } else {
        s->b = random_vector(problem->cols, seed);
    }
    free(row_ptr);
}

static void release(bench_problem *problem)
{
    spki_system_free(&problem->system);
    free(problem->solution);
}

static void visit_folder(const bench_settings *settings, const char *folder, int family,
                         bench_visitor *visit, void *data)
{
    if (!settings->matrices) {
        (void)printf("(left out: the matrices of %s/; name their folder with MATRICES=)\n", folder);
        return;
    }
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s/%s/*.mtx*", settings->matrices, folder);
    glob_t files = {0};
    if (glob(pattern, 0, NULL, &files) != 0)
        (void)printf("(no file matches %s)\n", pattern);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *file = basename(files.gl_pathv[i]);
        bench_problem problem = {0};
        (void)snprintf(problem.name, sizeof problem.name, "%.*s",
                       (int)(strstr(file, ".mtx") - file), file);
        if (!bench_is_selected(settings, problem.name))
            continue;
        read_problem(files.gl_pathv[i], family, (uint64_t)settings->seed, &problem);
        visit(settings, &problem, data);
        release(&problem);
    }
    globfree(&files);
}

void bench_visit_problems(const bench_settings *settings, int families, bench_visitor *visit,
                          void *data)
{
    for (int i = 0; i < SPKI_COUNT(GENERATORS); i++) {
        if (!(families & BENCH_GENERATED) || !bench_is_selected(settings, GENERATORS[i].name))
            continue;
        bench_problem problem = {0};
        (void)snprintf(problem.name, sizeof problem.name, "%s", GENERATORS[i].name);
        generate(settings, &GENERATORS[i], &problem);
        visit(settings, &problem, data);
        release(&problem);
    }
    if (families & BENCH_MESHES)
        visit_folder(settings, "meshes", BENCH_MESHES, visit, data);
    if (families & BENCH_SPD)
        visit_folder(settings, "spd", BENCH_SPD, visit, data);
    if (families & BENCH_GENERAL)
        visit_folder(settings, "general", BENCH_GENERAL, visit, data);
}

void bench_visit_problem(const bench_settings *settings, int families, const char *name,
                         bench_visitor *visit, void *data)
{
    bench_settings narrowed = *settings;
    narrowed.only = name;
    if (bench_is_selected(settings, name))
        bench_visit_problems(&narrowed, families, visit, data);
}

bool bench_has_penalty_rows(const bench_problem *problem)
{
    const spki_system *s = &problem->system;
    double largest = 0;
    for (int i = 0; i < s->n; i++)
        largest = fmax(largest, fabs(s->b[i]));
    int unseen = 0;
    for (int i = 0; i < s->n; i++)
        unseen += fabs(s->b[i]) < 1e-12 * largest;
    return unseen > 0.9 * s->n;
}

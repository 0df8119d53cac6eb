/* spk solve: a system from Matrix Market files. */
#include <string.h>

#include "cli/json.h"
#include "cli/rows.h"
#include "cli/solver.h"
#include "lib/core/clock.h"
#include "lib/core/memory.h"

typedef struct {
    spk_matrix *a;
    int n, columns; /* n counts the rows that this process holds */
    double *b, *x, *null_space;
} problem;

static const char *guess_path, *null_space_path;

static const flag file_flags[] = {
    {"initial-guess", FLAG_PATH, 0, &guess_path, "start from this x, not from zero"},
    {"null-space", FLAG_PATH, 0, &null_space_path, "vectors that A maps to zero; removed from b"},
    {0}};

/* The solver would mirror a lone triangle, but a file that is not marked symmetric means no such
 * thing. Other asymmetry is the solver's to judge. */
static spk_status check_not_triangular(const char *path, spki_mirrors mirrors)
{
    if (!mirrors.alone.row || mirrors.equal.row || mirrors.unequal.row)
        return SPK_OK;
    return SPKI_FAIL(
        SPK_NOT_SYMMETRIC,
        "%s: the matrix is not symmetric: it has entry (%d, %d) but not (%d, %d); if "
        "the file holds one triangle, change \"general\" in its banner to \"symmetric\"",
        path, mirrors.alone.row, mirrors.alone.col, mirrors.alone.col, mirrors.alone.row);
}

static spk_status read_matrix(const char *path, problem *p)
{
    const double start = spki_seconds();
    matrix_file file = {0};
    const spk_status status = rows_held->read_matrix(path, &file);
    p->a = file.a;
    p->n = file.own_rows;
    if (status != SPK_OK)
        return status;
    const double seconds = spki_seconds() - start;
    say("matrix      %s: %d rows, %lld entries, read in %.2g s\n", path, file.rows,
        (long long)file.entries, seconds);
    json_string("matrix", path);
    json_integer("rows", file.rows);
    json_integer("entries", file.entries);
    json_real("read_seconds", seconds);
    return check_not_triangular(path, file.mirrors);
}

static spk_status multiply_ones(problem *p)
{
    p->columns = 1;
    p->b = spki_alloc(p->n, sizeof *p->b);
    double *ones = spki_alloc(p->n, sizeof *ones);
    spk_status status = agree(p->b && ones ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        for (int i = 0; i < p->n; i++)
            ones[i] = 1;
        status = spk_spmv(p->a, 1, ones, 0, p->b);
    }
    free(ones);
    return status;
}

static spk_status read_start(problem *p)
{
    if (!guess_path) {
        p->x = spki_alloc((int64_t)p->n * p->columns, sizeof *p->x);
        return agree(p->x ? SPK_OK : SPK_OUT_OF_MEMORY);
    }
    int columns;
    const spk_status status = rows_held->read_vectors(guess_path, p->n, &columns, &p->x);
    if (status == SPK_OK && columns != p->columns)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s: this has %d column(s), but b has %d",
                         guess_path, columns, p->columns);
    return status;
}

static spk_status read_problem(const char *a_path, const char *b_path, problem *p,
                               iccg_options *options)
{
    const char *const paths[] = {a_path, b_path, guess_path, null_space_path};
    int piped = 0;
    for (int i = 0; i < SPKI_COUNT(paths); i++)
        piped += paths[i] && strcmp(paths[i], "-") == 0;
    if (piped > 1)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "only one file can come from standard input");

    spk_status status = read_matrix(a_path, p);
    if (status != SPK_OK)
        return status;
    const char *b_name = b_path ? b_path : "A times ones";
    say("b           %s%s\n", b_name, b_path ? "" : ", since no file was given");
    json_string("b", b_name);
    status = b_path ? rows_held->read_vectors(b_path, p->n, &p->columns, &p->b) : multiply_ones(p);
    if (status == SPK_OK)
        status = read_start(p);
    if (status == SPK_OK && null_space_path)
        status =
            rows_held->read_vectors(null_space_path, p->n, &options->null_vectors, &p->null_space);
    options->null_space = p->null_space;
    options->use_initial_guess = guess_path != NULL;
    return status;
}

static spk_status solve_problem(const problem *p, const iccg_options *options)
{
    iccg_result *results = spki_alloc(p->columns, sizeof *results);
    iccg_solver *solver;
    spk_status status = agree(results ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = iccg_create(p->a, options, &solver);
    if (status == SPK_OK) {
        const double start = spki_seconds();
        status = iccg_run_many(solver, p->columns, p->b, p->n, p->x, p->n, options, results);
        /* The report takes the last column's time, which covers only its own group of columns. */
        results[p->columns - 1].solve_seconds = spki_seconds() - start;
        status = finish_solve(status, results, p->n, p->columns, p->x);
        iccg_destroy(solver);
    }
    free(results);
    return status;
}

static spk_status run_solve(int count, char *const operands[])
{
    problem p = {0};
    iccg_options options;
    spk_status status = prepare_solve(&options);
    if (status == SPK_OK)
        status = read_problem(operands[0], count > 1 ? operands[1] : NULL, &p, &options);
    if (status == SPK_OK)
        status = solve_problem(&p, &options);
    spk_matrix_destroy(p.a);
    free(p.b);
    free(p.x);
    free(p.null_space);
    return status;
}

const command solve_command = {
    .name = "solve",
    .operands = "A.mtx [b.mtx]",
    .summary = "solve A x = b from Matrix Market files",
    .details = "Solves A x = b for a symmetric, definite or semidefinite A. Each column of b is a\n"
               "right-hand side; with no b it is A times ones. Files may be gzipped, and - is\n"
               "standard input.",
    .least_operands = 1,
    .most_operands = 2,
    .flags = {solver_flags, file_flags},
    .run = run_solve};

#include "cli/tune/problems.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/gemm/product.h"
#include "lib/io/channel.h"
#include "tuner/himeno.h"
#include "tuner/own.h"

/* Counts of cells then fit 63 bits, and the sums that check a product are exact in single
 * precision. */
enum { LONGEST_SIDE = 1000000 };

static own_problem problems[MOST_PROBLEMS];
static int problem_count;

const own_problem *list_problems(int *count)
{
    *count = problem_count;
    return problems;
}

static spk_status add(own_problem problem)
{
    if (problem_count == MOST_PROBLEMS)
        return SPKI_FAIL(SPK_TOO_LARGE, "one call tunes at most %d problems", MOST_PROBLEMS);
    problems[problem_count++] = problem;
    return SPK_OK;
}

spk_status add_matrix(const char *path, bool with_solver)
{
    if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
        return spki_name_file(spki_fail_with_errno("open it"), path, "standard input");
    const spk_status status = add((own_problem){path, &spki_own_spmv_family, .has_file = true});
    return status == SPK_OK && with_solver
               ? add((own_problem){path, &spki_own_iccg_family, .has_file = true})
               : status;
}

/* Returns what follows three sides, or NULL. */
static const char *read_sides(const char *text, int sides[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if ((axis > 0 && *text++ != ',') || !isdigit((unsigned char)*text))
            return NULL;
        char *end;
        const long side = strtol(text, &end, 10);
        if (side < 1 || side > LONGEST_SIDE)
            return NULL;
        sides[axis] = (int)side;
        text = end;
    }
    return text;
}

static spk_status refuse(const char *text, const char *more)
{
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "expected three sides from 1 to %d, parted by commas%s, not \"%s\"",
                     LONGEST_SIDE, more, text);
}

static spk_status add_grid(const spki_family *family, const char *text)
{
    own_problem problem = {.text = text, .family = family};
    const char *rest = read_sides(text, problem.sample.sides);
    return rest && !*rest ? add(problem) : refuse(text, "");
}

static spk_status add_product(const spki_family *family, const char *text)
{
    own_problem problem = {.text = text, .family = family};
    const int *sides = problem.sample.sides;
    const char *rest = read_sides(text, problem.sample.sides);
    if (!rest || (*rest && (strlen(rest) != 3 || *rest != ',' || strspn(rest + 1, "NTnt") != 2)))
        return refuse(text, ", and perhaps NN, NT, TN or TT");
    for (int i = 0; *rest && i < 2; i++)
        problem.sample.transposes |= (toupper(rest[1 + i]) == 'T') << i;
    if (spki_gemm_is_small(&(spki_product){.m = sides[0], .n = sides[1], .k = sides[2]}))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s is a small product, which takes no record; spk_gemm_tune() can tune "
                         "it within the program",
                         text);
    return add(problem);
}

static spk_status add_wave(const char *text)
{
    return add_grid(&spki_wave_family, text);
}

static spk_status add_stress(const char *text)
{
    return add_grid(&spki_stress_family, text);
}

static spk_status add_himeno(const char *text)
{
    own_problem problem = {.text = text, .family = &spki_jacobi_family};
    int *sides = problem.sample.sides;
    const char *rest = spki_himeno_size(text, sides) ? "" : read_sides(text, sides);
    if (!rest || (*rest && *rest != ','))
        return refuse(text, ", and perhaps the sweeps of a call; or XS, S, M, L or XL");
    if (sides[0] < 3 || sides[1] < 3 || sides[2] < 3)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s has no interior; each side needs 3 points",
                         text);
    const spk_status status =
        *rest ? parse_count("the sweeps", rest + 1, 1, &problem.sample.sweeps) : SPK_OK;
    return status == SPK_OK ? add(problem) : status;
}

static spk_status add_dgemm(const char *text)
{
    return add_product(&spki_dgemm_family, text);
}

static spk_status add_sgemm(const char *text)
{
    return add_product(&spki_sgemm_family, text);
}

static flag_reader wave = {"NX,NY,NZ", add_wave}, stress = {"NX,NY,NZ", add_stress},
                   himeno = {"NI,NJ,NK[,N]", add_himeno}, dgemm = {"M,N,K[,TN]", add_dgemm},
                   sgemm = {"M,N,K[,TN]", add_sgemm};

const flag problem_flags[] = {
    {"wave", FLAG_READER, 0, &wave, "the wave propagator on this grid"},
    {"stress", FLAG_READER, 0, &stress, "the stress update on a range of these sides"},
    {"himeno", FLAG_READER, 0, &himeno, "N Jacobi sweeps (20) on this grid, or XS to XL"},
    {"dgemm", FLAG_READER, 0, &dgemm, "a dense product, with BLAS's transposes (NN)"},
    {"sgemm", FLAG_READER, 0, &sgemm, "the same in single precision"},
    {0}};

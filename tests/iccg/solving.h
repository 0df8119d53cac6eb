/* Solves that also check what every solve promises, whatever its status. */
#ifndef SPKI_TESTS_ICCG_SOLVING_H
#define SPKI_TESTS_ICCG_SOLVING_H

#include "tests/sparse/matrices.h"

/* Sides of a square grid: one solved serially, and one large enough for threads. */
enum { SMALL = 20, LARGE = 110 };

#define EACH_SIDE(m) for (int(m) = SMALL; (m) <= LARGE; (m) += LARGE - SMALL)

/* The defaults take mixed precision and deflation only on problems too large for a test. This is a
 * TEST() that runs again with each of them pinned, as NAME_mixed and NAME_deflated. */
#define PLANS_TEST(suite, name)                           \
    static void suite##_##name(void);                     \
    TEST(suite, name)                                     \
    {                                                     \
        suite##_##name();                                 \
    }                                                     \
    PINNED_TEST(suite, name, mixed, "precision=mixed")    \
    PINNED_TEST(suite, name, deflated, "factor=deflated") \
    static void suite##_##name(void)

#define PINNED_TEST(suite, name, plan, pin) \
    TEST(suite, name##_##plan)              \
    {                                       \
        test_setenv("SPK_PIN", pin);        \
        suite##_##name();                   \
    }

/* The same problem as other callers would pose it: renumbered, negated, or in other units. */
enum { AS_GIVEN, SHUFFLED, NEGATED, TINY, HUGE_AND_SHUFFLED, GUISES };

typedef struct {
    spk_status status;
    iccg_result result;
    double *x;
} solution;

/* iccg_solve(), checking that the result is all set, that its residual is the true one, that
 * success meets the tolerance, and that an error leaves x alone. `guess` may be NULL. */
solution solved(const spki_system *s, iccg_options options, const double *guess);

/* The same checks on another way of solving, which gets `how` and all of x. */
typedef spk_status solving_way(const void *how, const spki_system *s, double *x,
                               const iccg_options *options, iccg_result *result);
solution solved_by(solving_way *solve, const void *how, const spki_system *s, iccg_options options,
                   const double *guess);

/* The same under default options and in a guise, with x brought back to the given numbering. */
solution solved_as(int guise, const spki_system *s);

/* Checks the status in every guise. */
void check_every_guise(const spki_system *s, spk_status expected);

/* A handle on a matrix of its own. */
iccg_solver *solver_taking(spk_matrix *a, iccg_options options);
iccg_solver *solver_for(const spki_system *s, iccg_options options);

/* Checks that the handle solves `s`, and returns x. */
double *check_run(iccg_solver *solver, const spki_system *s);

/* M^-1 b, for the factor that the options give. */
double *preconditioned_by(const spki_system *s, iccg_options options);

/* M^-1 r for M = (D + F) D^-1 (D + F^T), given a dense array with D on its diagonal and F
 * beside. */
double *dense_solve(int n, const double *f, const double *r);

/* Elastic bars among side^3 nodes, with no support and a balanced load. `modes` gets the six rigid
 * motions, neither normalised nor orthogonal. */
spki_system floating_truss(int side, double **modes);

/* A floating grid with a source and a sink at opposite corners, and `excess` in every cell. */
spki_system dipole(int m, uint64_t seed, double excess);

/* The share of x's norm that is constant. */
double relative_mean(int n, const double *x);

/* Kershaw's definite matrix, on which IC(0) meets a negative pivot, `copies` times over. */
spki_system kershaw(int copies);

#endif

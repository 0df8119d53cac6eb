#include "tests/iccg/solving.h"

static bool writes_x(spk_status status)
{
    return status == SPK_OK || status == SPK_NOT_CONVERGED || status == SPK_STAGNATED ||
           status == SPK_INCONSISTENT || status == SPK_STOPPED;
}

static void check_all_set(const iccg_result *r)
{
    const int counts[] = {(int)r->stop,   r->iterations,    r->replans,     (int)r->ordering,
                          (int)r->layout, (int)r->factor,   (int)r->format, (int)r->form,
                          r->colors,      r->stages,        r->threads,     (int)r->precision,
                          r->tuned,       r->null_dimension};
    const double figures[] = {r->removed, r->condition,     r->shift,        r->relaxation,
                              r->balance, r->setup_seconds, r->solve_seconds};
    for (int k = 0; k < SPKI_COUNT(counts); k++)
        CHECK(counts[k] >= 0);
    for (int k = 0; k < SPKI_COUNT(figures); k++)
        CHECK(figures[k] >= 0 && isfinite(figures[k]));
}

static void check_residual(const spki_system *s, const iccg_options *o, const solution *got)
{
    const double residual = spki_system_residual(s, got->x), size = norm(s->n, s->b);
    CHECK_AT_MOST(fabs(got->result.residual - residual), 0.05 * residual + 1e-13);
    if (got->status != SPK_OK || size == 0)
        return;
    const double tolerance =
        fmax(o->rtol, fmax(o->atol / size, o->reduction * got->result.initial_residual));
    CHECK_AT_MOST(residual, 1.0001 * (tolerance > 0 ? tolerance : 1e-8));
}

solution solved_by(solving_way *solve, const void *how, const spki_system *s, iccg_options options,
                   const double *guess)
{
    const double *before = guess ? guess : filled(s->n, NAN);
    solution got = {.x = copy_of(s->n, before)};
    memset(&got.result, 0xff, sizeof got.result);
    options.use_initial_guess = guess != NULL;
    got.status = solve(how, s, got.x, &options, &got.result);
    CHECK(got.result.status == got.status);
    check_all_set(&got.result);
    if (!writes_x(got.status))
        CHECK(identical(s->n, got.x, before) && isnan(got.result.residual) &&
              got.result.stop == ICCG_STOP_ERROR);
    else if (!options.null_constants && !options.null_space)
        check_residual(s, &options, &got);
    return got;
}

static spk_status solve_whole(const void *how, const spki_system *s, double *x,
                              const iccg_options *options, iccg_result *result)
{
    (void)how;
    return iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, options, result);
}

solution solved(const spki_system *s, iccg_options options, const double *guess)
{
    return solved_by(solve_whole, NULL, s, options, guess);
}

solution solved_as(int guise, const spki_system *s)
{
    static const double unit[GUISES] = {1, 1, -1, 0x1p-200, 0x1p300};
    const bool shuffled = guise == SHUFFLED || guise == HUGE_AND_SHUFFLED;
    const int *place = shuffled ? random_permutation(s->n, (uint64_t)guise) : NULL;
    spki_system posed = place ? renumbered(s, place) : *s;
    posed.val = times(posed.row_ptr[s->n], posed.val, unit[guise]);
    posed.b = times(s->n, posed.b, unit[guise]);
    test_case("%d rows, guise %d", s->n, guise);
    const solution got = solved(&posed, (iccg_options){0}, NULL);
    const double *x = copy_of(s->n, got.x);
    for (int i = 0; place && i < s->n; i++)
        got.x[i] = x[place[i]];
    return got;
}

void check_every_guise(const spki_system *s, spk_status expected)
{
    for (int guise = 0; guise < GUISES; guise++)
        CHECK_STATUS(solved_as(guise, s).status, expected);
}

iccg_solver *solver_taking(spk_matrix *a, iccg_options options)
{
    iccg_solver *solver;
    const spk_status status = iccg_create(a, &options, &solver);
    spk_matrix_destroy(a);
    REQUIRE_OK(status);
    return solver;
}

iccg_solver *solver_for(const spki_system *s, iccg_options options)
{
    return solver_taking(matrix_of(s), options);
}

double *check_run(iccg_solver *solver, const spki_system *s)
{
    double *x = filled(s->n, NAN);
    CHECK_OK(iccg_run(solver, s->b, x, NULL, NULL));
    CHECK_AT_MOST(spki_system_residual(s, x), 1e-8);
    return x;
}

static void add_bar(triplets *t, const double *position, int p, int q)
{
    for (int u = 0; u < 3; u++) {
        for (int v = 0; v < 3; v++) {
            const double stiffness = (position[3 * p + u] - position[3 * q + u]) *
                                     (position[3 * p + v] - position[3 * q + v]);
            add_entry(t, 3 * p + u, 3 * p + v, stiffness);
            add_entry(t, 3 * q + u, 3 * q + v, stiffness);
            add_entry(t, 3 * p + u, 3 * q + v, -stiffness);
            add_entry(t, 3 * q + u, 3 * p + v, -stiffness);
        }
    }
}

spki_system floating_truss(int side, double **modes)
{
    const int nodes = side * side * side, n = 3 * nodes, stride[] = {1, side, side * side};
    double *position = times(n, random_vector(n, 3), 0.15);
    for (int i = 0; i < n; i++)
        position[i] += (double)(i / 3 / stride[i % 3] % side);
    triplets t = {0};
    for (int p = 0; p < nodes; p++) {
        for (int axes = 1; axes < 8; axes++) { /* the edges of a cube cut into tetrahedra */
            int q = p;
            for (int u = 0; u < 3; u++)
                if (axes >> u & 1)
                    q -= p / stride[u] % side > 0 ? stride[u] : nodes;
            if (q >= 0)
                add_bar(&t, position, p, q);
        }
    }
    *modes = TEST_ARRAY(double, 6 * n);
    for (int p = 0; p < n; p += 3) {
        for (int u = 0; u < 3; u++) {
            (*modes)[u * n + p + u] = 1;
            (*modes)[(3 + u) * n + p + u] = position[p + (u + 1) % 3];
            (*modes)[(3 + u) * n + p + (u + 1) % 3] = -position[p + u];
        }
    }
    spki_system s = assembled(&t, n);
    s.b = product(&s, random_vector(n, 4));
    return s;
}

spki_system dipole(int m, uint64_t seed, double excess)
{
    spki_system s = floating_grid(m, seed);
    s.b = filled(s.n, excess);
    s.b[0] += 1;
    s.b[s.n - 1] -= 1;
    return s;
}

double relative_mean(int n, const double *x)
{
    return fabs(mean(n, x)) * sqrt(n) / norm(n, x);
}

spki_system kershaw(int copies)
{
    const spki_system one =
        from_dense(4, (double[]){3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3});
    triplets t = {0};
    for (int k = 0; k < copies; k++)
        add_matrix(&t, &one, NULL, 4 * k);
    spki_system s = assembled(&t, 4 * copies);
    s.b = random_vector(s.n, 1);
    return s;
}

double *dense_solve(int n, const double *f, const double *r)
{
    double *z = copy_of(n, r);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            z[i] -= f[i * n + j] * z[j];
        z[i] /= f[i * n + i];
    }
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            z[i] -= f[i * n + j] * z[j] / f[i * n + i];
    return z;
}

double *preconditioned_by(const spki_system *s, iccg_options options)
{
    iccg_solver *solver = solver_for(s, options);
    double *z = filled(s->n, NAN);
    CHECK_OK(iccg_precondition(solver, s->b, z));
    iccg_destroy(solver);
    return z;
}

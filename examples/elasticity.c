/* Linear elasticity on trilinear hexahedra: a steel bar, twice as long as it is thick, is bent by
 * turning its ends. The answer is Saint-Venant's for pure bending, and halving the elements' width
 * must quarter the error.
 *
 *     cc -O2 elasticity.c -lspkernels && ./a.out [ELEMENTS_ACROSS]
 */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <spkernels.h>

#define YOUNG 200e9
#define POISSON 0.3
#define CURVATURE 1e-3

/* Unknown 3 k + a of an element moves corner k along axis a. Bit a of k says which side it is on.
 */
enum { UNKNOWNS = 24, TRIANGLE = UNKNOWNS * (UNKNOWNS + 1) / 2, LENGTH = 2 };

/* Unknowns are numbered by axis, then y, z and x, so those of the ends come first and last. */
typedef struct {
    int across;  /* elements */
    int section; /* the unknowns on one cross-section */
    int unknowns;
} bar;

typedef struct {
    int *row, *col;
    double *val;
    int64_t count;
} triplets;

static void need(spk_status status)
{
    if (status != SPK_OK) {
        fprintf(stderr, "%s\n", spk_last_error());
        exit(1);
    }
}

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("elasticity");
        exit(1);
    }
    return memory;
}

static double exact(const bar *mesh, int unknown)
{
    const int side = mesh->across + 1, node = unknown / 3;
    const int i = node / side / side, j = node % side, k = node / side % side;
    const double h = 1.0 / mesh->across, x = i * h, y = j * h - 0.5, z = k * h - 0.5;
    const double u[3] = {x * z, -POISSON * y * z, -(x * x + POISSON * (z * z - y * y)) / 2};
    return CURVATURE * u[unknown % 3];
}

static bool is_held(const bar *mesh, int unknown)
{
    return unknown < mesh->section || unknown >= mesh->unknowns - mesh->section;
}

/* The slope of a corner's shape function on the unit cube, at the Gauss point by corner `point`. */
static double slope(int corner, int axis, int point)
{
    const double near = 0.78867513459481288; /* (1 + 1 / sqrt 3) / 2 */
    double product = corner >> axis & 1 ? 1 : -1;
    for (int other = 0; other < 3; other++)
        if (other != axis)
            product *= (corner ^ point) >> other & 1 ? 1 - near : near;
    return product;
}

/* Entry (i, j) of the stiffness of a cube of width h. */
static double stiffness(int i, int j, double h)
{
    const double mu = YOUNG / (2 + 2 * POISSON), lambda = 2 * mu * POISSON / (1 - 2 * POISSON);
    const int k = i / 3, a = i % 3, l = j / 3, b = j % 3;
    double sum = 0;
    for (int p = 0; p < 8; p++) {
        sum += lambda * slope(k, a, p) * slope(l, b, p) + mu * slope(k, b, p) * slope(l, a, p);
        for (int c = 0; c < 3 && a == b; c++)
            sum += mu * slope(k, c, p) * slope(l, c, p);
    }
    return sum * h / 8;
}

static int unknown_of(const bar *mesh, int element, int local)
{
    const int n = mesh->across, corner = local / 3;
    const int i = element / n / n + (corner & 1), j = element % n + (corner >> 1 & 1),
              k = element / n % n + (corner >> 2);
    return 3 * ((i * (n + 1) + k) * (n + 1) + j) + local % 3;
}

/* Adds A(i, j) and A(j, i). A held unknown keeps only its diagonal: its column moves to b, since
 * clearing its row alone would leave A unsymmetric. */
static void add(const bar *mesh, int i, int j, double value, triplets *a, double *b)
{
    if (is_held(mesh, i) != is_held(mesh, j)) {
        const int held = is_held(mesh, i) ? i : j;
        b[i + j - held] -= value * exact(mesh, held);
    } else if (i == j || !is_held(mesh, i)) {
        a->row[a->count] = i > j ? i : j;
        a->col[a->count] = i > j ? j : i;
        a->val[a->count++] = value;
        if (is_held(mesh, i))
            b[i] += value * exact(mesh, i);
    }
}

/* The library adds up repeated triplets, and mirrors the lower triangle. */
static spk_matrix *assemble(const bar *mesh, double *b)
{
    double cube[UNKNOWNS][UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++)
        for (int j = 0; j <= i; j++)
            cube[i][j] = stiffness(i, j, 1.0 / mesh->across);

    const int elements = LENGTH * mesh->across * mesh->across * mesh->across;
    const size_t room = (size_t)elements * TRIANGLE;
    triplets a = {zeros(room, sizeof(int)), zeros(room, sizeof(int)), zeros(room, sizeof(double)),
                  0};
    for (int e = 0; e < elements; e++) {
        int unknown[UNKNOWNS];
        for (int i = 0; i < UNKNOWNS; i++) {
            unknown[i] = unknown_of(mesh, e, i);
            for (int j = 0; j <= i; j++)
                add(mesh, unknown[i], unknown[j], cube[i][j], &a, b);
        }
    }
    spk_matrix *matrix;
    need(spk_matrix_from_coo(mesh->unknowns, mesh->unknowns, a.count, a.row, a.col, a.val,
                             SPK_SYMMETRIC, &matrix));
    free(a.row);
    free(a.col);
    free(a.val);
    return matrix;
}

/* Returns the mean error of the displacements, in metres. */
static double bend(int across)
{
    const int section = 3 * (across + 1) * (across + 1);
    const bar mesh = {across, section, section * (LENGTH * across + 1)};
    double *u = zeros((size_t)mesh.unknowns, sizeof *u);
    spk_matrix *matrix = assemble(&mesh, u);

    iccg_solver *solver;
    iccg_result result;
    need(iccg_create(matrix, NULL, &solver));
    need(iccg_run(solver, u, u, NULL, &result)); /* the displacements replace the loads */
    iccg_destroy(solver);
    spk_matrix_destroy(matrix);

    double error = 0;
    for (int i = 0; i < mesh.unknowns; i++)
        error += fabs(u[i] - exact(&mesh, i)) / mesh.unknowns;
    free(u);
    printf("%6d %9d %11d %8.3f %9.2e\n", across, mesh.unknowns, result.iterations,
           result.setup_seconds + result.solve_seconds, error);
    return error;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    const long across = argc > 1 ? strtol(argv[1], &rest, 10) : 12;
    if ((rest && *rest) || across < 8 || across > 64 || across % 2) {
        fprintf(stderr, "usage: elasticity [ELEMENTS_ACROSS, even and from 8 to 64]\n");
        return 2;
    }
    printf("across  unknowns  iterations  seconds     error\n");
    const double coarse = bend((int)across / 2);
    const double fall = coarse / bend((int)across);
    printf("the error fell %.2f times; in theory 4\n", fall);
    return !(fall > 3.5 && fall < 5);
}

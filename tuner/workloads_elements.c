/* Trilinear finite elements on a box. The held face is a further layer of nodes before x = 0, so
 * every node of the grid is an unknown. Along y or z, a single node makes the solution constant. */
#include <string.h>

#include "tuner/random.h"
#include "tuner/workloads_build.h"

enum { CORNERS = 8, NEIGHBOURS = 27, MOST_UNKNOWNS = 3 };

/* Lame's constants for a Young's modulus of 1 and a Poisson's ratio of 0.3. */
static const double LAMBDA = 15.0 / 26, MU = 5.0 / 13;

typedef double node_block[MOST_UNKNOWNS][MOST_UNKNOWNS];

/* Bit `axis` of a corner's number says at which end of that axis it lies. */
typedef struct {
    int unknowns; /* at each node */
    node_block stiffness[CORNERS][CORNERS];
} element;

static int end_of(int corner, int axis)
{
    return (corner >> axis) & 1;
}

static int is_flat(const spki_box *box, int axis)
{
    return axis > 0 && box->size[axis] == 1;
}

/* The integral over an element of (d N_a / d x_i) (d N_b / d x_j), a product over the axes. */
static double gradient_product(const spki_box *box, int a, int i, int b, int j)
{
    double product = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double h = box->step[axis];
        const double slope_a = end_of(a, axis) ? 1 : -1, slope_b = end_of(b, axis) ? 1 : -1;
        if (is_flat(box, axis))
            product *= axis == i || axis == j ? 0 : h;
        else if (axis == i)
            product *= axis == j ? slope_a * slope_b / h : slope_a / 2;
        else if (axis == j)
            product *= slope_b / 2;
        else
            product *= end_of(a, axis) == end_of(b, axis) ? h / 3 : h / 6;
    }
    return product;
}

static void couple_corners(const spki_box *box, int a, int b, element *e)
{
    double conduction = 0;
    for (int i = 0; i < 3; i++)
        conduction += gradient_product(box, a, i, b, i);
    if (e->unknowns == 1) {
        e->stiffness[a][b][0][0] = conduction;
        return;
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            e->stiffness[a][b][i][j] =
                LAMBDA * gradient_product(box, a, i, b, j) +
                MU * (gradient_product(box, a, j, b, i) + (i == j ? conduction : 0));
}

/* The coefficient, from 1 to 10, of the element that has the node `at` as this corner; 0 if there
 * is none. An element takes the number of its last node. */
static double coefficient(const spki_box *box, const int at[3], int corner)
{
    int last_node = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int last = at[axis] + 1 - end_of(corner, axis);
        if (last == box->size[axis] || (last == 0 && axis > 0 && !is_flat(box, axis)))
            return 0;
        last_node += last * box->stride[axis];
    }
    return 1 + 9 * spki_random_at(box->seed, (uint64_t)last_node);
}

/* Sums a node's couplings to its neighbours over its elements. Both ends of an edge meet their
 * elements in the same order, so the matrix is symmetric to the bit. */
static void sum_elements(const spki_box *box, const element *e, const int at[3], node_block *sum)
{
    memset(sum, 0, NEIGHBOURS * sizeof *sum);
    for (int a = 0; a < CORNERS; a++) {
        const double weight = coefficient(box, at, a);
        for (int b = 0; b < CORNERS; b++) {
            int which = 0;
            for (int axis = 2; axis >= 0; axis--)
                which = 3 * which + 1 + end_of(b, axis) - end_of(a, axis);
            for (int i = 0; i < e->unknowns; i++)
                for (int j = 0; j < e->unknowns; j++)
                    sum[which][i][j] += weight * e->stiffness[a][b][i][j];
        }
    }
}

static void fill_node(const spki_box *box, const element *e, int node, spki_system *out)
{
    int at[3];
    spki_box_locate(box, node, at);
    node_block sum[NEIGHBOURS];
    sum_elements(box, e, at, sum);
    for (int i = 0; i < e->unknowns; i++) {
        const int row = node * e->unknowns + i;
        int k = out->row_ptr[row];
        for (int which = 0; which < NEIGHBOURS; which++) {
            const int other = spki_box_neighbour(box, at, which);
            for (int j = 0; other >= 0 && j < e->unknowns; j++) {
                out->col[k] = other * e->unknowns + j;
                out->val[k++] = sum[which][i][j];
            }
        }
        out->row_ptr[row + 1] = k;
        out->b[row] = spki_random_at(~box->seed, (uint64_t)row);
    }
}

static spk_status assemble(const spki_grid *grid, int unknowns, spki_system *out)
{
    *out = (spki_system){0};
    const int entries_per_node = NEIGHBOURS * unknowns * unknowns;
    spki_box box;
    spk_status status = spki_box_from_grid(grid, entries_per_node, &box);
    if (status == SPK_OK)
        status = spki_system_allocate(box.points * unknowns, (int64_t)box.points * entries_per_node,
                                      out);
    if (status != SPK_OK)
        return status;
    element e = {.unknowns = unknowns};
    for (int a = 0; a < CORNERS; a++)
        for (int b = 0; b < CORNERS; b++)
            couple_corners(&box, a, b, &e);
    for (int node = 0; node < box.points; node++)
        fill_node(&box, &e, node, out);
    return SPK_OK;
}

spk_status spki_make_hex27(const spki_grid *grid, spki_system *out)
{
    return assemble(grid, 1, out);
}

spk_status spki_make_elastic(const spki_grid *grid, spki_system *out)
{
    return assemble(grid, 3, out);
}

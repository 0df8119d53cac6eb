/* PETSc's CG, each rank holding a range of rows. The method is a string of PETSc options. */
#include <petscksp.h>

#include "bench/runners/runner.h"

#define REQUIRE(call) require((call), #call)

typedef struct {
    const bench_exchange *problem;
    int first_row, rows; /* of this rank */
    Mat a;
    Vec b, x;
    KSP solver;
} adapter;

static void require(int error, const char *call)
{
    if (error) {
        (void)fprintf(stderr, "%s returned %d\n", call, error);
        (void)MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void assemble(adapter *self)
{
    const bench_exchange *p = self->problem;
    const int n = p->task->rows, block = p->task->elastic_nodes[0] ? 3 : 1;
    PetscInt rows = PETSC_DECIDE, all_rows = n;
    REQUIRE(PetscSplitOwnershipBlock(PETSC_COMM_WORLD, block, &rows, &all_rows));
    self->rows = rows;
    REQUIRE(MPI_Scan(&self->rows, &self->first_row, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD));
    self->first_row -= rows;

    const int first_entry = p->row_ptr[self->first_row];
    const int *col = p->col + first_entry;
    const double *val = p->val + first_entry;
    PetscInt *row_ptr;
    REQUIRE(PetscMalloc1((size_t)rows + 1, &row_ptr));
    for (int i = 0; i <= rows; i++)
        row_ptr[i] = p->row_ptr[self->first_row + i] - first_entry;
    REQUIRE(MatCreate(PETSC_COMM_WORLD, &self->a));
    REQUIRE(MatSetSizes(self->a, rows, rows, n, n));
    REQUIRE(MatSetBlockSize(self->a, block));
    REQUIRE(MatSetType(self->a, MATAIJ));
    /* PETSc ignores whichever of these two does not match the number of ranks. */
    REQUIRE(MatSeqAIJSetPreallocationCSR(self->a, row_ptr, col, val));
    REQUIRE(MatMPIAIJSetPreallocationCSR(self->a, row_ptr, col, val));
    REQUIRE(MatSetOption(self->a, MAT_SPD, PETSC_TRUE));
    REQUIRE(PetscFree(row_ptr));

    REQUIRE(MatCreateVecs(self->a, &self->x, &self->b));
    double *b;
    REQUIRE(VecGetArray(self->b, &b));
    memcpy(b, p->in + self->first_row, (size_t)rows * sizeof *b);
    REQUIRE(VecRestoreArray(self->b, &b));
}

/* Smoothed aggregation needs the rigid motions of an elastic body. */
static void declare_rigid_motions(const adapter *self)
{
    const int *nodes = self->problem->task->elastic_nodes;
    const int stride[3] = {1, nodes[0], nodes[0] * nodes[1]};
    Vec positions;
    double *position;
    REQUIRE(MatCreateVecs(self->a, &positions, NULL));
    REQUIRE(VecGetArray(positions, &position));
    for (int i = 0; i < self->rows; i++)
        position[i] = (self->first_row + i) / 3 / stride[i % 3] % nodes[i % 3];
    REQUIRE(VecRestoreArray(positions, &position));
    MatNullSpace motions;
    REQUIRE(MatNullSpaceCreateRigidBody(positions, &motions));
    REQUIRE(MatSetNearNullSpace(self->a, motions));
    REQUIRE(MatNullSpaceDestroy(&motions));
    REQUIRE(VecDestroy(&positions));
}

static void renew_solver(void *data)
{
    adapter *self = data;
    REQUIRE(KSPDestroy(&self->solver));
    REQUIRE(KSPCreate(PETSC_COMM_WORLD, &self->solver));
    REQUIRE(KSPSetOperators(self->solver, self->a, self->a));
    REQUIRE(KSPSetType(self->solver, KSPCG));
    REQUIRE(KSPSetNormType(self->solver, KSP_NORM_UNPRECONDITIONED));
    REQUIRE(KSPSetTolerances(self->solver, self->problem->task->rtol, 0, 1e30, 1000000));
    REQUIRE(KSPSetFromOptions(self->solver));
    REQUIRE(MPI_Barrier(PETSC_COMM_WORLD));
}

static void solve(void *data)
{
    const adapter *self = data;
    REQUIRE(KSPSolve(self->solver, self->b, self->x));
}

static double slowest(double seconds)
{
    double most;
    REQUIRE(MPI_Allreduce(&seconds, &most, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
    return most;
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    static adapter self;
    self.problem = problem;
    REQUIRE(PetscInitializeNoArguments());
    REQUIRE(PetscOptionsInsertString(NULL, method));
    assemble(&self);
    if (problem->task->elastic_nodes[0])
        declare_rigid_motions(&self);
    return (bench_call){.run = solve, .data = &self, .prepare = renew_solver, .slowest = slowest};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    adapter *self = data;
    const double *x;
    REQUIRE(VecGetArrayRead(self->x, &x));
    memcpy(problem->out + self->first_row, x, (size_t)self->rows * sizeof *x);
    REQUIRE(VecRestoreArrayRead(self->x, &x));
    if (self->first_row == 0) {
        int ranks;
        REQUIRE(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
        REQUIRE(KSPGetIterationNumber(self->solver, &problem->outcome->iterations));
        (void)snprintf(problem->outcome->note, sizeof problem->outcome->note,
                       "PETSc %d.%d.%d, %d rank%s", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
                       PETSC_VERSION_SUBMINOR, ranks, ranks == 1 ? "" : "s");
    }
    REQUIRE(KSPDestroy(&self->solver));
    REQUIRE(VecDestroy(&self->x));
    REQUIRE(VecDestroy(&self->b));
    REQUIRE(MatDestroy(&self->a));
    REQUIRE(PetscFinalize());
}

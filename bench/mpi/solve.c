/* This library's ICCG, each rank holding an equal range of rows. Spreading the matrix is timed. */
#include <stdlib.h>

#include "bench/common/ours.h"
#include "bench/runners/runner.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "spkernels/mpi.h"

typedef struct {
    const bench_exchange *problem;
    int rank, first, rows;
    int64_t *row_ptr, *col;
    iccg_result result;
} adapter;

static void start_together(void *data)
{
    (void)data;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void solve(void *data)
{
    adapter *self = data;
    const bench_exchange *p = self->problem;
    bench_require(iccg_mpi_solve(MPI_COMM_WORLD, self->rows, self->row_ptr, self->col,
                                 p->val + p->row_ptr[self->first], p->in + self->first,
                                 p->out + self->first, &p->task->options, &self->result));
}

static double slowest(double seconds)
{
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int64_t *widened(const int *from, int count, int less)
{
    int64_t *to = spki_alloc(count, sizeof *to);
    bench_require(to ? SPK_OK : SPK_OUT_OF_MEMORY);
    for (int i = 0; to && i < count; i++)
        to[i] = from[i] - less;
    return to;
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    (void)method;
    static adapter self;
    int level, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int node_rows = problem->task->elastic_nodes[0] ? 3 : 1;
    const spki_range nodes = spki_share(problem->task->rows / node_rows, self.rank, size);
    self.problem = problem;
    self.first = (int)nodes.begin * node_rows;
    self.rows = (int)nodes.end * node_rows - self.first;
    const int *row_ptr = problem->row_ptr + self.first;
    self.row_ptr = widened(row_ptr, self.rows + 1, *row_ptr);
    self.col = widened(problem->col + *row_ptr, row_ptr[self.rows] - *row_ptr, 0);
    return (bench_call){.run = solve, .data = &self, .prepare = start_together, .slowest = slowest};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    adapter *self = data;
    if (self->rank == 0) {
        problem->outcome->iterations = self->result.iterations;
        bench_describe_plan(&self->result, problem->outcome->note, sizeof problem->outcome->note);
    }
    free(self->row_ptr);
    free(self->col);
    MPI_Finalize();
}

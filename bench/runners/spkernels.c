/* This library, through its public interface. It takes its options from the task. */
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/runners/runner.h"

typedef struct {
    const bench_exchange *problem;
    iccg_result result;
    spk_matrix *matrix;
    spk_spmv_plan plan;
} adapter;

static void solve(void *data)
{
    adapter *self = data;
    const bench_exchange *p = self->problem;
    const iccg_options *options = &p->task->options;
    const spk_status status = iccg_solve(p->task->rows, p->row_ptr, p->col, p->val, p->in, p->out,
                                         options, &self->result);
    if (status != SPK_NOT_CONVERGED || options->max_iterations == 0)
        bench_require(status);
}

static void multiply(void *data)
{
    const adapter *self = data;
    bench_require(spk_spmv(self->matrix, 1, self->problem->in, 0, self->problem->out));
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    (void)method;
    static adapter self;
    self.problem = problem;
    const bench_task *task = problem->task;
    if (task->job == BENCH_SOLVE)
        return (bench_call){.run = solve, .data = &self};
    bench_require(spk_matrix_from_crs(task->rows, task->cols, problem->row_ptr, problem->col,
                                      problem->val, &self.matrix));
    bench_require(spk_matrix_set_threads(self.matrix, task->options.threads));
    bench_require(spk_spmv_prepare(self.matrix, &self.plan));
    return (bench_call){.run = multiply, .data = &self};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    adapter *self = data;
    char *note = problem->outcome->note;
    const size_t size = sizeof problem->outcome->note;
    if (problem->task->job == BENCH_SOLVE) {
        const iccg_result *result = &self->result;
        problem->outcome->iterations = result->iterations;
        bench_describe_plan(result, note, size);
        (void)snprintf(note + strlen(note), size - strlen(note), ", set-up %.0f%%",
                       100 * result->setup_seconds /
                           (result->setup_seconds + result->solve_seconds));
    } else {
        (void)snprintf(note, size, "%s, %d thr, %.1f bytes an entry", self->plan.variant,
                       self->plan.threads, (double)self->plan.bytes / problem->task->entries);
    }
    spk_matrix_destroy(self->matrix);
}

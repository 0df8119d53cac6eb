#include "bench/driver/launch.h"

#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const double PRODUCT_TOLERANCE = 1e-12;

bench_contender bench_ours(const char *name, const iccg_options *options)
{
    static const bench_runner spkernels = {.program = "spkernels"};
    return (bench_contender){.name = name, .runner = &spkernels, .options = *options};
}

bench_arena bench_arena_open(const bench_settings *settings, const bench_problem *problem,
                             bench_job job)
{
    const spki_system *s = &problem->system;
    bench_task task = {.job = job,
                       .rows = s->n,
                       .cols = problem->cols,
                       .entries = s->row_ptr[s->n],
                       .symmetric = problem->symmetric};
    memcpy(task.elastic_nodes, problem->elastic_nodes, sizeof task.elastic_nodes);
    const int file = bench_memory_file();
    const bench_exchange to = bench_exchange_map(file, &task);
    *to.task = task;
    memcpy(to.row_ptr, s->row_ptr, ((size_t)task.rows + 1) * sizeof *to.row_ptr);
    memcpy(to.col, s->col, (size_t)task.entries * sizeof *to.col);
    memcpy(to.val, s->val, (size_t)task.entries * sizeof *to.val);
    memcpy(to.in, s->b, (size_t)task.cols * sizeof *to.in);
    return (bench_arena){.settings = settings, .problem = problem, .exchange = to, .file = file};
}

void bench_arena_close(const bench_arena *arena)
{
    (void)munmap(arena->exchange.task, arena->exchange.bytes);
    (void)close(arena->file);
}

/* The largest error of any row, over the sum of its terms' magnitudes. */
static double product_error(const spki_system *s, const double *y)
{
    double worst = 0;
    for (int i = 0; i < s->n; i++) {
        double sum = 0, scale = 0;
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++) {
            const double term = s->val[k] * s->b[s->col[k]];
            sum += term;
            scale += fabs(term);
        }
        if (isnan(y[i]))
            return HUGE_VAL;
        if (y[i] != sum)
            worst = fmax(worst, fabs(y[i] - sum) / scale);
    }
    return worst;
}

static void check_answer(const bench_arena *arena, bench_outcome *outcome)
{
    const spki_system *s = &arena->problem->system;
    const bench_exchange *e = &arena->exchange;
    const bool solving = e->task->job == BENCH_SOLVE;
    outcome->error = solving ? spki_system_residual(s, e->out) : product_error(s, e->out);
    const bool meant_to_finish = e->task->options.max_iterations == 0;
    if (meant_to_finish &&
        !(outcome->error <= (solving ? BENCH_ACCEPTED_RESIDUAL : PRODUCT_TOLERANCE)))
        outcome->state = BENCH_WRONG;
}

bool bench_find_program(const char *name, char *path, size_t size)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(EXIT_FAILURE, "cannot find this program's folder");
    (void)snprintf(path, size, "%s/%s", dirname(self), name);
    return access(path, X_OK) == 0;
}

bool bench_find_runner(const bench_runner *runner, char *path, size_t size)
{
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, "bench-%s", runner->program);
    return bench_find_program(name, path, size);
}

bool bench_mention_if_missing(const bench_runner *runner)
{
    char program[PATH_MAX + NAME_MAX];
    if (bench_find_runner(runner, program, sizeof program))
        return false;
    (void)printf("(left out: %s, which needs %s)\n", runner->program,
                 runner->package ? runner->package : "./configure --with-mpi");
    return true;
}

void bench_run_contender(const bench_settings *settings, const bench_contender *contender, int file,
                         bench_child *child, bench_outcome *outcome)
{
    char program[PATH_MAX + NAME_MAX];
    outcome->state = BENCH_ABSENT;
    if (!child->pid && !bench_find_runner(contender->runner, program, sizeof program))
        return;

    /* By name, because MPI's launcher does not pass open files on. */
    char exchange[64];
    (void)snprintf(exchange, sizeof exchange, "/proc/%d/fd/%d", (int)getpid(), file);
    const int cores = contender->cores ? contender->cores : settings->cores;
    const bench_process process = {
        .argv = {program, exchange, contender->method ? contender->method : ""},
        .uses_mpi = contender->runner->uses_mpi,
        .is_peer = contender->runner->package != NULL,
        .one_core = contender->cores == 1,
        .crowded = contender->threads > cores,
        .width = contender->threads ? contender->threads : cores};
    char complaint[sizeof outcome->note];
    outcome->state = BENCH_FAILED;
    bench_run_process(&process, child, complaint, sizeof complaint);
    if (outcome->state == BENCH_FAILED)
        memcpy(outcome->note, complaint, sizeof complaint);
}

static bench_outcome attempt(const bench_arena *arena, const bench_contender *contender)
{
    const bench_exchange *e = &arena->exchange;
    *e->outcome = (bench_outcome){0};
    for (int i = 0; i < e->task->rows; i++)
        e->out[i] = (double)NAN;
    bench_run_contender(arena->settings, contender, arena->file, &(bench_child){0}, e->outcome);

    bench_outcome outcome = *e->outcome;
    if (outcome.state == BENCH_DONE)
        check_answer(arena, &outcome);
    else if (outcome.state == BENCH_CUT_OFF)
        outcome.seconds = e->task->limit;
    return outcome;
}

bench_outcome bench_launch(const bench_arena *arena, const bench_contender *contender, double limit)
{
    bench_task *task = arena->exchange.task;
    task->limit = limit;
    task->options = contender->options;
    task->rtol = BENCH_RTOL;
    const bench_outcome outcome = attempt(arena, contender);

    /* A peer stops by CG's recurrence, which drifts from the true residual. If it just missed, its
     * user would ask for a little more. */
    const bool near_miss =
        task->job == BENCH_SOLVE && outcome.state == BENCH_WRONG && outcome.error < 10 * BENCH_RTOL;
    if (!near_miss || !contender->runner->package)
        return outcome;
    task->rtol *= 0.5 * BENCH_RTOL / outcome.error;
    return attempt(arena, contender);
}

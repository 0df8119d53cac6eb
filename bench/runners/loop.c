/* The product as one would write it: a loop over compressed rows, with the entries shared evenly
 * among the threads. The method "serial" leaves OpenMP out. */
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/runners/runner.h"

typedef struct {
    const bench_exchange *problem;
    int parts;
    int *first_row, *col;
    double *val;
} adapter;

static void multiply_part(const adapter *self, int part)
{
    const int *row_ptr = self->problem->row_ptr, *col = self->col;
    const double *val = self->val, *x = self->problem->in;
    double *restrict y = self->problem->out;
    for (int i = self->first_row[part]; i < self->first_row[part + 1]; i++) {
        double sum = 0;
        for (int k = row_ptr[i]; k < row_ptr[i + 1]; k++)
            sum += val[k] * x[col[k]];
        y[i] = sum;
    }
}

static void multiply_serially(void *data)
{
    multiply_part(data, 0);
}

static void multiply(void *data)
{
    const adapter *self = data;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < self->parts; part++)
        multiply_part(self, part);
}

/* Each thread copies its own entries, which puts them in its own memory. */
static void share_out(adapter *self)
{
    const bench_exchange *p = self->problem;
    for (int part = 0, row = 0; part < self->parts; part++) {
        while (p->row_ptr[row] < (int64_t)p->task->entries * part / self->parts)
            row++;
        self->first_row[part] = row;
    }
    self->first_row[self->parts] = p->task->rows;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < self->parts; part++)
        for (int k = p->row_ptr[self->first_row[part]]; k < p->row_ptr[self->first_row[part + 1]];
             k++) {
            self->col[k] = p->col[k];
            self->val[k] = p->val[k];
        }
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    static adapter self;
    const size_t entries = (size_t)problem->task->entries;
    const int parts = strcmp(method, "serial") == 0 ? 1 : omp_get_max_threads();
    self = (adapter){.problem = problem,
                     .parts = parts,
                     .first_row = calloc((size_t)parts + 1, sizeof(int)),
                     .col = calloc(entries, sizeof(int)),
                     .val = calloc(entries, sizeof(double))};
    if (!self.first_row || !self.col || !self.val)
        errx(EXIT_FAILURE, "out of memory");
    share_out(&self);
    return (bench_call){.run = parts == 1 ? multiply_serially : multiply, .data = &self};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    adapter *self = data;
    (void)snprintf(problem->outcome->note, sizeof problem->outcome->note, "%d thr", self->parts);
    free(self->first_row);
    free(self->col);
    free(self->val);
}

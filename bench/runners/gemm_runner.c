#include "bench/runners/gemm_runner.h"

#include <math.h>
#include <signal.h>

#include "bench/common/timing.h"

static const double TURN = 5e-4;

typedef struct {
    bench_product product;
    void (*multiply)(void *product);
} job;

static bench_product describe(bench_gemm_exchange *e)
{
    const bench_gemm_shape *s = &e->shape;
    return (bench_product){.shape = *s,
                           .lda = s->transa == 'N' ? s->m : s->k,
                           .ldb = s->transb == 'N' ? s->k : s->n,
                           .ldc = s->m,
                           .stride_a = (int)bench_gemm_entries(s, BENCH_A),
                           .stride_b = (int)bench_gemm_entries(s, BENCH_B),
                           .stride_c = (int)bench_gemm_entries(s, BENCH_C),
                           .alpha = 1,
                           .beta = s->beta,
                           .alpha_single = 1,
                           .beta_single = (float)s->beta,
                           .a = bench_gemm_matrix(e, BENCH_A),
                           .b = bench_gemm_matrix(e, BENCH_B),
                           .c = bench_gemm_matrix(e, BENCH_C)};
}

static void loop_over_batch(void *data)
{
    const job *self = data;
#pragma omp parallel
    {
        const bench_product *all = &self->product;
        const size_t a_bytes = bench_gemm_bytes(&all->shape, BENCH_A),
                     b_bytes = bench_gemm_bytes(&all->shape, BENCH_B),
                     c_bytes = bench_gemm_bytes(&all->shape, BENCH_C);
        bench_product one = *all;
#pragma omp for schedule(static) nowait
        for (size_t i = 0; i < (size_t)all->shape.batch; i++) {
            one.a = all->a + i * a_bytes;
            one.b = all->b + i * b_bytes;
            one.c = all->c + i * c_bytes;
            self->multiply(&one);
        }
    }
}

/* The call has no function if the adapter declines. */
static bench_call prepare(bench_gemm_exchange *e, const char *method)
{
    static job self;
    self.product = describe(e);
    const bench_multiplier m = bench_gemm_prepare(&self.product, method, &e->outcome);
    self.multiply = e->shape.single ? m.in_single : m.in_double;
    if (self.multiply && e->shape.batch && !m.whole_batch)
        return (bench_call){.run = loop_over_batch, .data = &self};
    return (bench_call){.run = self.multiply, .data = &self.product};
}

/* The first call of a turn finds the caches and the threads cold, so short ones are repeated. */
static double take_turn(const bench_call *call, bool once)
{
    const double first = bench_time_once(call);
    if (once || first > BENCH_GEMM_LONG_CALL)
        return first;
    return bench_time_for(call, first, first + fmax(TURN, first));
}

int main(int argc, char **argv)
{
    bench_gemm_exchange *e = bench_join_driver(argc, argv);
    for (bench_call call = {0};; (void)raise(SIGSTOP)) {
        if (e->fresh)
            call = prepare(e, argv[2]);
        if (call.run)
            e->outcome.seconds = take_turn(&call, e->fresh);
        e->outcome.state = call.run ? BENCH_DONE : BENCH_ABSENT;
    }
}

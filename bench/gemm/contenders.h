/* Who races on dense products. A column of the tables shows the best of one library's settings. */
#ifndef BENCH_GEMM_CONTENDERS_H
#define BENCH_GEMM_CONTENDERS_H

#include "bench/common/gemm_exchange.h"
#include "bench/driver/launch.h"

/* Those before BENCH_PLAN are BLAS-style calls. The last two are prepared for their shape. */
typedef enum {
    BENCH_OURS,
    BENCH_OPENBLAS,
    BENCH_BLIS,
    BENCH_MKL,
    BENCH_XSMM,
    BENCH_PLAN,
    BENCH_XSMM_KERNEL,
    BENCH_COLUMNS
} bench_column;

enum { BENCH_MOST_ENTRANTS = 32 };

/* Above this many operations a second thread always pays, and libxsmm, which does not block for
 * the caches, is far behind. */
#define BENCH_GEMM_LARGE 2e8

typedef struct {
    bench_column column;
    bench_contender contender;
} bench_entrant;

const char *bench_column_name(bench_column column);

static inline bool bench_is_ours(bench_column column)
{
    return column == BENCH_OURS || column == BENCH_PLAN;
}

/* Lists the entrants for lone products or for batches, and returns their number. */
int bench_gemm_entrants(const bench_settings *settings, bool batches, bool prepared,
                        bench_entrant entrants[BENCH_MOST_ENTRANTS]);

/* Whether it has any chance on this shape. */
bool bench_gemm_suits(const bench_settings *settings, const bench_entrant *entrant,
                      const bench_gemm_shape *shape);

#endif

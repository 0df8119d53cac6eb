/* A runner is a program that times one library on one problem: bench-NAME EXCHANGE METHOD.
 * A process each keeps the libraries' threads, OpenMP runtimes and heaps apart. */
#ifndef BENCH_RUNNERS_RUNNER_H
#define BENCH_RUNNERS_RUNNER_H

#ifdef __cplusplus
extern "C" {
#endif

#include "bench/common/exchange.h"
#include "bench/common/timing.h"

/* Each adapter defines these two, and exits on an error. The first puts the problem in the
 * library's own form and returns the call to time. The second leaves the answer in `out`, and the
 * iterations and a note in the outcome. */
bench_call bench_adapter_open(const bench_exchange *problem, const char *method);
void bench_adapter_close(const bench_exchange *problem, void *data);

#ifdef __cplusplus
}
#endif

#endif

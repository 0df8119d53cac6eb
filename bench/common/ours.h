/* Calling this library from a benchmark. */
#ifndef BENCH_COMMON_OURS_H
#define BENCH_COMMON_OURS_H

#include <stddef.h>

#include "spkernels.h"

/* Exits with the library's message unless the status is SPK_OK. */
void bench_require(spk_status status);

/* Writes a plan's choices on one line. */
void bench_describe_plan(const iccg_result *plan, char *text, size_t size);

#endif

/* Surviving crashes and hangs. A worker process says which step it is at; its supervisor watches,
 * and starts it again with the step that killed it barred. The worker is the same program started
 * afresh, since neither OpenMP nor CUDA works in a forked child. */
#ifndef SPKI_TUNER_GUARD_H
#define SPKI_TUNER_GUARD_H

#include <stdio.h>

#include "lib/autotune/region.h"

/* Runs workers until one finishes, and returns its status and message. They share the `bytes` of
 * `state`, which is copied back, and print to `out`, as the reports of their deaths are. A
 * candidate hangs if its turn takes `patience` seconds more than 20 of the step's longest; other
 * work gets twelve times that patience. */
spk_status spki_supervise(void *state, size_t bytes, double patience, FILE *out, int *deaths);

/* In a worker, calls `work` with the shared state, and exits. Elsewhere it does nothing. */
void spki_work_if_worker(spk_status (*work)(void *state));

/* Names the step that begins. Fails if that step has killed a worker. Outside a worker, this and
 * the next do nothing. */
spk_status spki_begin_step(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Blames each turn on its candidate, and has the region decline those that have killed a worker.
 * The default's turns are blamed on the step. One region at a time is guarded. */
void spki_guard_region(spki_region *region);

/* Until the next turn, the step itself is to blame again. */
void spki_end_turns(void);

#endif

/* Starting a runner with the cores and the environment that suit it. */
#ifndef BENCH_DRIVER_PROCESS_H
#define BENCH_DRIVER_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *argv[3];
    int width; /* ranks if it uses MPI, otherwise threads */
    bool uses_mpi, is_peer, one_core;
} bench_process;

/* Waits for the process, and keeps the first line that it printed. */
void bench_run_process(const bench_process *process, char *first_line, size_t size);

#endif

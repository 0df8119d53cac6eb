/* Starting a runner with the cores and the environment that suit it. */
#ifndef BENCH_DRIVER_PROCESS_H
#define BENCH_DRIVER_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    const char *argv[3];
    int width; /* ranks if it uses MPI, otherwise threads */
    bool uses_mpi, is_peer, one_core;
    bool crowded; /* more ranks than cores */
} bench_process;

/* Starts zeroed, and is zero again once the process has ended. */
typedef struct {
    pid_t pid;
    int log;
} bench_child;

/* Starts the process, or resumes it if it stopped itself before, and waits until it stops or ends.
 * If it ends, keeps the first line that it printed. False if it failed. */
bool bench_run_process(const bench_process *process, bench_child *child, char *first_line,
                       size_t size);

/* Ends a stopped process, if there is one. */
void bench_end_process(bench_child *child);

/* The path of a new, empty file in TMPDIR. The caller removes it, and frees the path. */
char *bench_temporary_file(const char *suffix);

#endif

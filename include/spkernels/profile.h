/* The profiler: named, nested regions on each thread, among them the library's own phases.
 *
 * It is off until spk_profile_start() is called, or SPK_PROFILE is set in the environment. Any
 * thread may make any of these calls at any time. */
#ifndef SPKERNELS_PROFILE_H
#define SPKERNELS_PROFILE_H

#include "spkernels/element.h"
#include "spkernels/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SPK_PROFILE_MAX_NAME 255   /* bytes */
#define SPK_PROFILE_MAX_DEPTH 128  /* of nested regions */
#define SPK_PROFILE_MAX_COUNTERS 8 /* in one profile */

/* How a profile is written; docs/profiling.md describes each. */
typedef enum spk_profile_format {
    SPK_PROFILE_AUTO = 0, /* CSV for a path that ends in .csv, JSON for .json, otherwise a table */
    SPK_PROFILE_TABLE,
    SPK_PROFILE_CSV,
    SPK_PROFILE_JSON
} spk_profile_format;

/* Begins a new profile, unless one is running. `counters` is NULL, or PAPI events to add to it,
 * such as "PAPI_TOT_CYC,perf::PAGE-FAULTS". One that cannot be counted is no error: it is absent.
 */
spk_status spk_profile_start(const char *counters);

/* Ends every open region and cancels the alerts. The figures can still be read and written. */
void spk_profile_stop(void);

/* Zeroes the figures, as after a warm-up. Open regions count from now. */
void spk_profile_reset(void);

/* Each thread ends its regions in the reverse of the order in which it began them; any other end is
 * an error, and changes nothing. Both calls do nothing while the profiler is off. */
spk_status spk_profile_begin(const char *name);
spk_status spk_profile_end(const char *name);

/* One figure, over all threads, with the time so far of calls that are still open. `region` is a
 * name, wherever it is nested, or the end of a path, as in "step/spmv". `metric` is one of
 *
 *   calls, threads
 *   seconds, own_seconds     of the thread with the most; own_seconds leaves out nested regions
 *   total_seconds            summed over the threads
 *   wait_seconds             the part of that sum in which the library's threads awaited each other
 *   imbalance                the busiest thread's time over the mean, waits left out: 1 is even
 *   shortest_call, mean_call, longest_call, last_call     in seconds, of calls that have ended
 *   communication_seconds    the part of seconds in regions whose names start with "MPI_" or "mpi "
 *   computation_seconds      the rest
 *   messages, bytes, reductions     that the library sent and made between MPI ranks
 *   launches, device_seconds        of CUDA kernels; reading these or the next four waits for them
 *   registers, static_shared_bytes, dynamic_shared_bytes     the most of any of those launches
 *   occupancy                       the least, from 0 to 1
 *
 * or a counter's name, for its sum over the threads. A figure that is absent gives SPK_UNSUPPORTED,
 * and a region that has not begun SPK_INVALID_ARGUMENT. After any failure *value is NaN. */
spk_status spk_profile_get(const char *region, const char *metric, double *value);

/* Called on the thread that ended the region, with the figure that set the alert off. */
typedef void (*spk_profile_handler)(void *data, const char *region, const char *metric,
                                    double value);

/* Tests "metric relation threshold" whenever the region ends, and calls the handler each time that
 * turns true. `relation` is <, <=, >, >=, == or !=. A NULL handler prints a line on standard error.
 * Repeating a call adds no second alert. */
spk_status spk_profile_alert(const char *region, const char *metric, const char *relation,
                             double threshold, spk_profile_handler handler, void *data);

/* Tests the region's alerts now, if a call of it has ended. */
void spk_profile_test_alerts(const char *region);

/* Writes the profile so far: to standard error if `path` is NULL, and to standard output if it is
 * "-". In a path, %p stands for the process's number and %% for %. If `region` is not NULL, only it
 * is written, with the regions inside and around it. */
spk_status spk_profile_write(const char *path, spk_profile_format format, const char *region);

/* The same, when the program exits. Regions that are given the same path share the file. */
spk_status spk_profile_write_at_exit(const char *path, spk_profile_format format,
                                     const char *region);

/* Whether the profiler is running. */
int spk_profile_is_on(void);

/* What a kernel takes of a device: registers for a thread, memory for a block, and the share of a
 * multiprocessor's warps that can be resident. NaN stands for unknown. */
typedef struct spk_profile_resources {
    double registers, static_shared_bytes, dynamic_shared_bytes, occupancy;
} spk_profile_resources;

/* Returns 0 if the kernel has not finished and `wait` is 0. Otherwise it sets *seconds, to NaN
 * after a failure, releases `data`, and returns 1. It may be called on any thread, and must not
 * call the profiler. */
typedef int (*spk_profile_timer)(void *data, int wait, double *seconds);

/* Adds a kernel's launch to the thread's open regions, without waiting for it. A NULL timer says
 * that it cannot be timed, which makes their figures of launches absent. `resources` may be NULL.
 * spkernels/profile.cuh makes this call for CUDA. */
void spk_profile_launch(spk_profile_timer timer, void *data,
                        const spk_profile_resources *resources);

/* Waits for the time of every launch so far. Call it before a device is reset, or the code of a
 * timer is unloaded. */
void spk_profile_wait(void);

/* These two serve the code that spk translate writes.
 *
 * The first starts the profiler and, given a region, has it written at exit. It does so once for
 * each `done`, which is static and starts as zero. An empty string stands for NULL. A failure is
 * also printed on standard error. */
spk_status spk_profile_prepare(int *done, const char *counters, const char *path,
                               const char *region);

/* A figure that a variable of this kind and size can hold. The calls, threads and sums of seconds
 * of a region that has not begun are 0. Any other absent figure is NaN for a real variable, -1 for
 * a signed one, and the top of its range for an unsigned one. */
double spk_profile_value(const char *region, const char *metric, spk_element element, int size);

#ifdef __cplusplus
}
#endif

#endif

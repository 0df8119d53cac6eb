#include "tuner/peak.h"

#include <math.h>

#include "kernels/probe/probe.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"

enum { STEPS_BETWEEN_CLOCKS = 1 << 14, PASSES = 5 };

/* The streams are this many times the last cache, and no less than this for each thread. */
enum { CACHES_PER_STREAM = 4, LEAST_BYTES_PER_THREAD = 16 << 20 };

static const spki_probe_kernels *const PROBES[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_probe)};

typedef struct {
    const spki_probe_kernels *probe;
    double seconds;
    double rate[SPKI_MAX_PARTS];
} arithmetic;

/* Each thread keeps its own time, so that waking it does not count. */
static void multiply_add(void *context, const spki_team *team)
{
    arithmetic *job = context;
    spki_team_barrier(team);
    const double start = spki_seconds();
    double steps = 0, elapsed;
    do {
        (void)job->probe->multiply_add(STEPS_BETWEEN_CLOCKS);
        steps += STEPS_BETWEEN_CLOCKS;
        elapsed = spki_seconds() - start;
    } while (elapsed < job->seconds);
    job->rate[team->rank] = steps * job->probe->flops_per_step / elapsed;
}

double spki_measure_fma_peak(spki_isa isa, int threads, double seconds)
{
    arithmetic job = {.probe = PROBES[isa], .seconds = seconds};
    const int parts = spki_parts_for(SPKI_MAX_PARTS, 1, threads);
    spki_team_run(parts, multiply_add, &job);
    double rate = 0;
    for (int part = 0; part < parts; part++)
        rate += job.rate[part];
    return rate;
}

/* A part owns `length` entries of x, and as many of y right after them. */
typedef struct {
    const spki_probe_kernels *probe;
    int parts;
    int64_t length;
    double *data;
} streams;

static double *share_of(const streams *s, int part)
{
    return s->data + 2 * s->length * part;
}

static void fill(void *context, int part)
{
    const streams *s = context;
    double *x = share_of(s, part);
    for (int64_t i = 0; i < 2 * s->length; i++)
        x[i] = 1;
}

static void sum(void *context, int part)
{
    const streams *s = context;
    (void)s->probe->sum(2 * s->length, share_of(s, part));
}

static void add(void *context, int part)
{
    const streams *s = context;
    double *x = share_of(s, part);
    s->probe->add(s->length, x, x + s->length);
}

static double best_rate(streams *s, void (*pass)(void *context, int part), int streams_moved)
{
    double best = HUGE_VAL;
    for (int i = 0; i < PASSES; i++) {
        const double start = spki_seconds();
        spki_for_parts(s->parts, pass, s);
        best = fmin(best, spki_seconds() - start);
    }
    return (double)(s->length * s->parts * streams_moved) * sizeof(double) / best;
}

spk_status spki_measure_bandwidth(spki_isa isa, int threads, spki_bandwidth *bandwidth)
{
    streams s = {.probe = PROBES[isa], .parts = spki_parts_for(SPKI_MAX_PARTS, 1, threads)};
    const int64_t for_cache = CACHES_PER_STREAM * spki_get_topology()->l3_bytes / s.parts;
    const int64_t bytes = for_cache > LEAST_BYTES_PER_THREAD ? for_cache : LEAST_BYTES_PER_THREAD;
    s.length = bytes / (int64_t)sizeof(double) / SPKI_PROBE_BLOCK * SPKI_PROBE_BLOCK;
    s.data = spki_alloc(2 * s.length * s.parts, sizeof *s.data);
    if (!s.data)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(s.parts, fill, &s);
    bandwidth->read = best_rate(&s, sum, 2);
    bandwidth->update = best_rate(&s, add, 3);
    free(s.data);
    return SPK_OK;
}

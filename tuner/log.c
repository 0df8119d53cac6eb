#include "tuner/log.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "tuner/counted_run.h"
#include "tuner/peak.h"

enum { PEAK_SAMPLES = 3 };
static const double PEAK_SECONDS = 0.02;

static FILE *stream;
static spki_isa isa;

/* A line is far shorter than the stream's buffer, and leaves it when it ends. */
__attribute__((format(printf, 1, 2))) static void put(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (stream)
        (void)vfprintf(stream, format, arguments);
    va_end(arguments);
}

const char *spki_verdict_name(int verdict)
{
    switch ((spki_verdict)verdict) {
    case SPKI_UNDECIDED:
        return "undecided";
    case SPKI_FASTER:
        return "faster";
    case SPKI_LEVEL:
        return "level";
    case SPKI_SLOWER:
        return "slower";
    case SPKI_DECLINED:
        return "declined";
    case SPKI_WRONG:
        return "wrong";
    }
    return NULL;
}

/* Names sort by time, and no two tunes share one, whichever nodes they run on. */
static spk_status create_file(const char *folder, const char *time)
{
    for (int serial = 1; !stream; serial++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s.%s.%d" SPKI_LOG_SUFFIX, folder, spki_cpu_model(),
                     time, serial) >= PATH_MAX)
            return SPKI_FAIL(SPK_IO_ERROR, "the path %.200s... is too long", folder);
        stream = fopen(path, "axe");
        if (!stream && errno != EEXIST)
            return SPKI_FAIL(SPK_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    (void)setvbuf(stream, NULL, _IOLBF, BUFSIZ);
    return SPK_OK;
}

spk_status spki_open_log(const char *folder)
{
    const time_t now = time(NULL);
    struct tm utc;
    char stamp[SPKI_NAME_ROOM];
    (void)strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
    spk_status status = spki_choose_isa(&isa);
    if (status == SPK_OK)
        status = create_file(folder, stamp);
    const spki_topology t = spki_survey_topology();
    put(SPKI_LOG_HEADING "\nmachine %s %s %lld %d %d %d %" PRId64 " %" PRId64 " %" PRId64 "\n",
        spki_cpu_model(), spki_isa_name(isa), (long long)now, t.cores, t.hardware_threads,
        t.numa_nodes, t.l1_bytes, t.l2_bytes, t.l3_bytes);
    return status;
}

void spki_close_log(void)
{
    if (stream)
        (void)fclose(stream);
    stream = NULL;
}

void spki_log_roofs(void)
{
    const int threads = spki_threads_on_offer(0);
    spki_bandwidth bandwidth;
    if (!stream || spki_measure_bandwidth(isa, threads, &bandwidth) != SPK_OK)
        return;
    double peak = 0;
    for (int i = 0; i < PEAK_SAMPLES; i++)
        peak = fmax(peak, spki_measure_fma_peak(isa, threads, PEAK_SECONDS));
    put("roofs %d %.4g %.4g %.4g\n", threads, peak, bandwidth.read, bandwidth.update);
}

static void put_key(const char *kind, const spki_key *key)
{
    put("%s %s %s %d %" PRId64 "\n", kind, key->operation, key->shape, key->threads, key->size);
}

void spki_log_job(const spki_key *key)
{
    put_key("job", key);
}

void spki_log_survey(const spki_key *key)
{
    put_key("survey", key);
}

void spki_log_contest(const spki_region *region, int count, const spki_candidate candidates[])
{
    put("contest %" PRId64 "\n", region->key.size);
    for (const spki_candidate *c = candidates; c < candidates + count; c++) {
        put("try %s %s", *c->choices ? c->choices : "default", spki_verdict_name((int)c->verdict));
        for (int round = 0; round < c->rounds; round++)
            put(" %.4g", c->seconds[round]);
        put("\n");
    }
}

void spki_log_best(const spki_region *region, const char *choices)
{
    double counts[SPKI_RUN_EVENTS];
    if (!stream || spki_count_run(region, choices, counts) != SPK_OK)
        return;
    const double passes = region->passes ? region->passes(region->data) : 1;
    put("best %s %.6g %.6g\n", *choices ? choices : "default", passes * region->flops,
        passes * region->bytes);
    for (int i = 0; i < SPKI_RUN_EVENTS; i++)
        if (isnan(counts[i]))
            put("counter %s absent\n", spki_run_events[i]);
        else
            put("counter %s %.4g\n", spki_run_events[i], counts[i]);
}

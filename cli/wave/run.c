/* spk wave: stepping a scenario, and pausing for its results. */
#include <math.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/wave/platform.h"
#include "lib/core/clock.h"
#include "lib/core/memory.h"

static const spk_wave_field velocities[] = {SPK_VX, SPK_VY, SPK_VZ};

static spk_status create_wave(const scenario *s, const material *m, spk_wave **w)
{
    spk_status status = s->platform->create(&m->model, w);
    for (int i = 0; status == SPK_OK && i < s->source_count; i++) {
        status = spk_wave_add_source(*w, &s->sources[i].wave);
        if (status != SPK_OK)
            spki_set_error("source %d: %s", i + 1, spk_last_error());
    }
    for (int i = 0; status == SPK_OK && i < COMPONENTS * s->station_count; i++) {
        const station *at = &s->stations[i / COMPONENTS];
        status = spk_wave_add_receiver(*w, velocities[i % COMPONENTS], at->place[0], at->place[1],
                                       at->place[2], NULL);
        if (status != SPK_OK)
            spki_set_error("receiver \"%s\": %s", at->name, spk_last_error());
    }
    return status;
}

static spk_status allocate_results(results *r)
{
    const scenario *s = r->scenario;
    const int traces = is_first_rank() ? COMPONENTS * s->station_count : s->station_count > 0;
    r->traces = spki_alloc((int64_t)traces * s->steps, sizeof(float));
    r->component = spki_alloc(cells_in(&s->own), sizeof *r->component);
    r->nodes = spki_alloc(s->snapshots > 0 ? cells_in(&s->own) : 0, sizeof *r->nodes);
    return agree(r->traces && r->component && r->nodes ? SPK_OK : SPK_OUT_OF_MEMORY);
}

static void free_results(results *r)
{
    free(r->component);
    free(r->nodes);
    free(r->traces);
    free(r->section.values);
    free(r->map.values);
}

/* Steps to `goal`, in calls long enough for tiles in time and short enough to show progress. */
static spk_status advance(spk_wave *w, results *r, int goal, double *seconds)
{
    const scenario *s = r->scenario;
    spk_wave_info info = {0};
    spk_status status = spk_wave_get_info(w, &info);
    const double depth = fmax(info.steps, 1);
    const double updates = info.device_bytes > 0 ? 1e10 : 1e8;
    const double most = depth * ceil(fmax(32, updates / (double)cell_count(s)) / depth);
    const bool watched = is_first_rank() && isatty(STDERR_FILENO);
    while (status == SPK_OK && r->step < goal) {
        const int steps = (int)fmin(most, goal - r->step);
        const double start = spki_seconds();
        status = spk_wave_step(w, steps);
        *seconds += spki_seconds() - start;
        r->step += steps;
        if (watched)
            (void)fprintf(stderr, "\rstep %d of %d, about %.0f s left\033[K", r->step, s->steps,
                          *seconds * (s->steps - r->step) / r->step);
    }
    if (watched && (status != SPK_OK || r->step == s->steps))
        (void)fputs("\r\033[K", stderr);
    return status;
}

static spk_status propagate(spk_wave *w, results *r, double *seconds)
{
    const scenario *s = r->scenario;
    r->slice_step = (int)fmin(1 + floor(s->slice_time / s->dt), s->steps);
    spk_status status = SPK_OK;
    for (int saved = 0; status == SPK_OK && r->step < s->steps;) {
        int goal =
            s->snapshots > 0 ? (int)((int64_t)s->steps * (saved + 1) / s->snapshots) : s->steps;
        const bool slices = r->slice_step > r->step && r->slice_step <= goal;
        const bool saves = s->snapshots > 0 && !(slices && r->slice_step < goal);
        goal = slices ? r->slice_step : goal;
        status = advance(w, r, goal, seconds);
        if (status == SPK_OK && (slices || saves))
            status = take_velocity(w, r, saves);
        if (status == SPK_OK && slices)
            status = take_slices(r);
        if (status == SPK_OK && saves)
            status = save_snapshot(r, saved++);
    }
    return status;
}

/* The ranks after the first take part, with room for one trace. */
static spk_status fetch_traces(const spk_wave *w, const results *r)
{
    const scenario *s = r->scenario;
    spk_status status = SPK_OK;
    for (int i = 0; i < COMPONENTS * s->station_count && status == SPK_OK; i++) {
        float *trace = is_first_rank() ? trace_of(r, i / COMPONENTS, i % COMPONENTS) : r->traces;
        status = spk_wave_get_trace(w, i, 0, s->steps, trace);
        for (int n = 0; status == SPK_OK && i % COMPONENTS == UP && n < s->steps; n++)
            trace[n] = 0 - trace[n]; /* z is down; unlike a negation, this gives no -0 */
    }
    return status;
}

static spk_status report_speed(const spk_wave *w, const scenario *s, double seconds)
{
    spk_wave_info info;
    const spk_status status = spk_wave_get_info(w, &info);
    if (status != SPK_OK)
        return status;
    const double rate = (double)cell_count(s) * s->steps / seconds;
    say("ran         in %.3g s, %.0f million cell updates a second: %s", seconds, rate / 1e6,
        info.variant);
    if (info.device_bytes > 0)
        say(" on the GPU\n");
    else
        say(" on %d thread%s\n", info.threads, info.threads == 1 ? "" : "s");
    json_string("device", info.device_bytes > 0 ? "gpu" : "cpu");
    json_string("variant", info.variant);
    json_integer("threads", info.threads);
    json_bool("tuned", info.tuned);
    json_integer("bytes", info.bytes);
    json_real("seconds", seconds);
    json_real("updates_per_second", rate);
    return SPK_OK;
}

static spk_status simulate(spk_wave *w, const scenario *s)
{
    results r = {.scenario = s};
    double seconds = 0;
    spk_status status = allocate_results(&r);
    if (status == SPK_OK)
        status = prepare_folder(s);
    if (status == SPK_OK)
        status = propagate(w, &r, &seconds);
    if (status == SPK_OK)
        status = report_speed(w, s, spki_fold_one(world, SPKI_MOST, seconds));
    if (status == SPK_OK)
        status = fetch_traces(w, &r);
    if (status == SPK_OK)
        status = save_results(&r);
    free_results(&r);
    return status;
}

spk_status run_wave(const platform *p)
{
    requested.platform = p;
    material m = {0};
    spk_wave *w = NULL;
    spk_status status = prepare_scenario(&requested, &m);
    if (status == SPK_OK) {
        describe_scenario(&requested, &m);
        warn_about_scenario(&requested, &m);
        status = create_wave(&requested, &m, &w);
    }
    free_material(&m);
    if (status == SPK_OK)
        status = simulate(w, &requested);
    spk_wave_destroy(w);
    free_scenario(&requested);
    return status;
}

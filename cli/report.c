#include "cli/report.h"

#include <math.h>

#include "cli/command.h"
#include "cli/json.h"
#include "lib/core/memory.h"
#include "spkernels/variants.h"

static void report_variants(const iccg_result *r)
{
    const struct {
        const char *table;
        int value;
    } choices[] = {{"ordering", (int)r->ordering}, {"layout", (int)r->layout},
                   {"factor", (int)r->factor},     {"format", (int)r->format},
                   {"form", (int)r->form},         {"precision", (int)r->precision}};
    const char *device = r->device == SPK_DEVICE_GPU ? "gpu" : "cpu";
    say("chosen      device=%s", device);
    json_string("device", device);
    for (int i = 0; i < SPKI_COUNT(choices); i++) {
        const int value = choices[i].value;
        const char *name = value > 0 ? spk_variant_name(choices[i].table, value - 1) : NULL;
        json_string(choices[i].table, name);
        if (name)
            say(" %s=%s", choices[i].table, name);
    }
    say("\n");
}

static void report_plan(const iccg_result *r)
{
    report_variants(r);
    say("            %d thread%s, %s", r->threads, r->threads == 1 ? "" : "s",
        r->tuned ? "tuned" : "no tuning record used");
    if (r->colors > 0)
        say(", %d colour%s", r->colors, r->colors == 1 ? "" : "s");
    if (r->relaxation > 0)
        say(", relaxation %g", r->relaxation);
    if (r->shift > 0)
        say(", diagonal shifted by %g", r->shift);
    if (r->replans > 0)
        say(", plan strengthened %d time%s", r->replans, r->replans == 1 ? "" : "s");
    say("\n");
    if (r->null_dimension > 0)
        say("null space  dimension %d\n", r->null_dimension);
    json_integer("colors", r->colors);
    json_integer("stages", r->stages);
    json_integer("threads", r->threads);
    json_bool("tuned", r->tuned);
    json_real("relaxation", r->relaxation);
    json_real("shift", r->shift);
    json_integer("replans", r->replans);
    json_real("balance", r->balance);
    json_integer("null_dimension", r->null_dimension);
}

static void report_column(const iccg_result *r)
{
    static const char *const stops[] = {[ICCG_STOP_ERROR] = "error",
                                        [ICCG_STOP_RTOL] = "rtol",
                                        [ICCG_STOP_ATOL] = "atol",
                                        [ICCG_STOP_REDUCTION] = "reduction",
                                        [ICCG_STOP_MAX_ITERATIONS] = "max-iterations",
                                        [ICCG_STOP_STAGNATION] = "stagnation",
                                        [ICCG_STOP_MONITOR] = "monitor"};
    say("%s after %d iteration%s, true relative residual %.2e",
        r->status == SPK_OK ? "converged" : spk_status_name(r->status), r->iterations,
        r->iterations == 1 ? "" : "s", r->residual);
    if (r->removed > 0)
        say(", with %.2e of b in the null space", r->removed);
    say("\n");
    json_open(NULL, '{');
    json_string("status", spk_status_name(r->status));
    json_string("stop", stops[r->stop]);
    json_integer("iterations", r->iterations);
    json_real("residual", r->residual);
    json_real("initial_residual", r->initial_residual);
    json_real("removed", r->removed);
    json_real("condition", r->condition > 0 ? r->condition : (double)NAN);
    json_close();
}

void report_results(const iccg_result results[], int count)
{
    const iccg_result *last = &results[count - 1]; /* a plan may grow stronger along the way */
    report_plan(last);

    int iterations = 0;
    double residual = 0;
    json_open("columns", '[');
    for (int j = 0; j < count; j++) {
        if (count > 1)
            say("column %-4d ", j + 1);
        else
            say("result      ");
        report_column(&results[j]);
        iterations = results[j].iterations > iterations ? results[j].iterations : iterations;
        residual = fmax(residual, results[j].residual);
    }
    json_close();
    json_integer("iterations", iterations);
    json_real("residual", residual);

    const double seconds = last->setup_seconds + last->solve_seconds;
    say("time        %.3g s: set-up %.3g s, solve %.3g s\n", seconds, last->setup_seconds,
        last->solve_seconds);
    json_real("setup_seconds", last->setup_seconds);
    json_real("solve_seconds", last->solve_seconds);
    json_real("seconds", seconds);
}

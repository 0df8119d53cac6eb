/* The whole of iccg_solve() beside the peer, in the caller's order and in cuSPARSE's colours. */
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/gpu/bench.h"
#include "lib/core/clock.h"

/* In seconds. A peer that takes longer than the first is not timed again. */
static const double SHORT_RUN = 1, LONGEST_RUN = 30;

/* The first run of all also loads kernels, so there is one more than the rounds. */
static bench_outcome time_peer(const bench_settings *settings, const spki_system *s, bool colored)
{
    bench_outcome best = {INFINITY, 0};
    bench_peer_plan winner = {colored, true};
    for (int round = 0; round <= settings->rounds && (round == 0 || best.seconds < SHORT_RUN);
         round++) {
        const bench_peer_plan plan = round < 2 ? (bench_peer_plan){colored, round == 0} : winner;
        const bench_outcome outcome = bench_peer_solve(s, plan, fmin(best.seconds, LONGEST_RUN));
        if (settings->verbose)
            (void)printf("    %s, %s: %.1f ms, %d iterations\n", colored ? "coloured" : "natural",
                         plan.transposes ? "L and L^T" : "L alone", 1e3 * outcome.seconds,
                         outcome.iterations);
        if (outcome.seconds < best.seconds) {
            best = outcome;
            winner = plan;
        }
    }
    return best;
}

static double time_ours(const bench_settings *settings, const spki_system *s, iccg_result *best)
{
    iccg_options options = settings->options;
    options.device = options.device ? options.device : SPK_DEVICE_GPU;
    double *x = bench_alloc(s->n, sizeof *x), least = INFINITY;
    for (int round = 0; round < settings->rounds; round++) {
        iccg_result result;
        const double began = spki_seconds();
        bench_require(iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, &options, &result));
        const double seconds = spki_seconds() - began;
        *best = seconds < least ? result : *best;
        least = fmin(least, seconds);
    }
    if (!(spki_system_residual(s, x) <= 1.01e-8))
        errx(EXIT_FAILURE, "our answer is wrong");
    free(x);
    return least;
}

void bench_iccg(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    const spki_system *s = &problem->system;
    iccg_result result = {0};
    const double ours = time_ours(settings, s, &result);
    bench_outcome peer[2];
    for (int colored = 0; colored < 2 && !settings->ours_only; colored++)
        peer[colored] = time_peer(settings, s, colored);
    (void)printf("%-12s %10d %7.1f %7.1f %10.1f %5d", problem->name, s->n,
                 1e3 * result.setup_seconds, 1e3 * result.solve_seconds, 1e3 * ours,
                 result.iterations);
    for (int k = 0; k < 2 && !settings->ours_only; k++)
        (void)printf(" %11.1f %5d %5.1fx", 1e3 * peer[k].seconds, peer[k].iterations,
                     peer[k].seconds / ours);
    char plan[128] = "";
    if (settings->verbose || settings->ours_only)
        bench_describe_plan(&result, plan, sizeof plan);
    (void)printf("%s%s\n", *plan ? "  " : "", plan);
}

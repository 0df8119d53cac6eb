#include "bench/driver/solve.h"

#include "bench/common/ours.h"
#include "bench/driver/launch.h"
#include "bench/driver/report.h"

bench_solve bench_solve_for(const spki_system *system, const iccg_options *options)
{
    return (bench_solve){
        .system = system, .options = *options, .x = bench_alloc(system->n, sizeof(double))};
}

void bench_solve_run(void *data)
{
    bench_solve *solve = data;
    const spki_system *s = solve->system;
    (void)iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, solve->x, &solve->options,
                     &solve->result);
}

bool bench_time_solves(const bench_settings *settings, const char *name, bench_solve *solves,
                       int count, double *seconds)
{
    bench_call calls[BENCH_MOST_SOLVES] = {0};
    for (int i = 0; i < count; i++)
        calls[i] = (bench_call){.run = bench_solve_run, .data = &solves[i]};
    bench_time_in_turn(calls, count, settings->rounds, seconds);
    for (int i = 0; i < count; i++) {
        const spk_status status = solves[i].result.status;
        if (status != SPK_OK ||
            !(spki_system_residual(solves[i].system, solves[i].x) <= BENCH_ACCEPTED_RESIDUAL)) {
            bench_report_fault(name, status == SPK_OK ? "a wrong answer" : spk_status_name(status));
            return false;
        }
    }
    return true;
}

spk_matrix *bench_matrix_of(const spki_system *system)
{
    spk_matrix *matrix;
    bench_require(spk_matrix_from_crs(system->n, system->n, system->row_ptr, system->col,
                                      system->val, &matrix));
    return matrix;
}

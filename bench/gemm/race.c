#include "bench/gemm/race.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/common/ours.h"
#include "bench/common/timing.h"
#include "bench/gemm/operands.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "tuner/peak.h"

/* A setting that has lost on so many large shapes in a row is not tried on more of them. */
enum { LOSSES_TO_RETIRE = 4 };
static const double SHORTEST_PROBE = 2e-4;

/* The seconds of each turn that an entrant has taken. */
typedef struct {
    bool running;
    int turns;
    double fastest, seconds[BENCH_MOST_ROUNDS];
} record;

static void note_turn(record *r, double seconds)
{
    r->fastest = r->turns == 0 ? seconds : fmin(r->fastest, seconds);
    r->seconds[r->turns++] = seconds;
}

void bench_race_open(bench_race *race, size_t bytes)
{
    race->file = bench_memory_file();
    race->exchange = bench_share(race->file, bytes);
    race->bytes = bytes;
}

void bench_race_close(bench_race *race)
{
    for (int i = 0; i < race->count; i++)
        bench_end_process(&race->children[i]);
    (void)munmap(race->exchange, race->bytes);
    (void)close(race->file);
}

static bool take_turn(bench_race *race, int entrant, bool fresh, bench_outcome *outcome)
{
    bench_gemm_exchange *e = race->exchange;
    e->fresh = fresh;
    e->outcome = *outcome;
    bench_run_contender(race->settings, &race->entrants[entrant].contender, race->file,
                        &race->children[entrant], &e->outcome);
    *outcome = e->outcome;
    return outcome->state == BENCH_DONE;
}

/* Each entrant multiplies once, and stays in only if it is right. */
static void qualify(bench_race *race, record *records, bench_outcome *outcomes)
{
    bench_gemm_exchange *e = race->exchange;
    const uint64_t fingerprint = bench_gemm_fill(e, race->settings->seed);
    for (int i = 0; i < race->count; i++) {
        records[i].running = false;
        records[i].turns = 0;
        const bool retired =
            race->losses[i] >= LOSSES_TO_RETIRE && bench_gemm_flops(&e->shape) > BENCH_GEMM_LARGE;
        if (retired || !bench_gemm_suits(race->settings, &race->entrants[i], &e->shape))
            continue;
        const bool warm = race->children[i].pid != 0;
        bench_gemm_reset(e);
        if (!take_turn(race, i, true, &outcomes[i]))
            continue;
        records[i].running = bench_gemm_is_right(e, fingerprint);
        if (!records[i].running)
            outcomes[i].state = BENCH_WRONG;
        else if (warm && outcomes[i].seconds > BENCH_GEMM_LONG_CALL)
            note_turn(&records[i], outcomes[i].seconds);
    }
    /* The timed calls must not start from what a wrong entrant left. */
    bench_gemm_reset(e);
}

/* Whether another setting of the same library is clearly faster. More turns make that clearer. */
static bool is_beaten(const bench_race *race, const record *records, int entrant)
{
    const record *own = &records[entrant];
    if (own->turns < 2)
        return false;
    for (int i = 0; i < race->count; i++)
        if (race->entrants[i].column == race->entrants[entrant].column && records[i].running &&
            records[i].turns > 0 && own->fastest > (1.05 + 0.5 / own->turns) * records[i].fastest)
            return true;
    return false;
}

/* Each round starts with another entrant. A beaten one may have been unlucky, so it returns in
 * rounds 4, 8, 16 and so on. */
static void run_round(bench_race *race, int round, record *records, bench_outcome *outcomes)
{
    const bool everyone = round >= 4 && (round & (round - 1)) == 0;
    for (int place = 0; place < race->count; place++) {
        const int i = (place + round) % race->count;
        record *r = &records[i];
        if (!r->running || r->turns > round || (!everyone && is_beaten(race, records, i)))
            continue;
        r->running = take_turn(race, i, false, &outcomes[i]);
        if (r->running)
            note_turn(r, outcomes[i].seconds);
    }
}

/* The seconds of a billion operations at the peak, over about as long as this library's call. */
static double probe_peak(const bench_race *race, const bench_outcome *ours)
{
    spki_isa isa;
    bench_require(spki_choose_isa(&isa));
    const double seconds = fmax(SHORTEST_PROBE, fmin(ours->seconds, BENCH_GEMM_LONG_CALL));
    const int lanes = race->exchange->shape.single ? 2 : 1;
    return 1e9 / (lanes * spki_measure_fma_peak(isa, race->peak_cores, seconds));
}

static void rank(bench_race *race, record *records, bench_race_result *result)
{
    for (int column = 0; column < BENCH_COLUMNS; column++)
        result->best[column] = -1;
    for (int i = 0; i < race->count; i++) {
        bench_outcome *outcome = &result->outcomes[i];
        if (outcome->state != BENCH_DONE)
            continue;
        const bool beaten = is_beaten(race, records, i);
        if (bench_gemm_flops(&race->exchange->shape) > BENCH_GEMM_LARGE)
            race->losses[i] = beaten ? race->losses[i] + 1 : 0;
        outcome->seconds = bench_lower_quartile(records[i].seconds, records[i].turns);
        const double rate = 1e-9 * bench_gemm_flops(&race->exchange->shape) / outcome->seconds;
        const bench_column column = race->entrants[i].column;
        if (!beaten && rate > result->rate[column]) {
            result->rate[column] = rate;
            result->best[column] = i;
        }
    }
}

void bench_race_run(bench_race *race, const bench_gemm_shape *shape, double seconds,
                    bench_race_result *result)
{
    static record records[BENCH_MOST_ENTRANTS];
    record peak = {0};
    *result = (bench_race_result){0};
    race->exchange->shape = *shape;
    qualify(race, records, result->outcomes);

    const double deadline = spki_seconds() + seconds;
    for (int round = 0;
         round < race->settings->rounds || (round < BENCH_MOST_ROUNDS && spki_seconds() < deadline);
         round++) {
        run_round(race, round, records, result->outcomes);
        if (race->peak_cores > 0)
            note_turn(&peak, probe_peak(race, &result->outcomes[0]));
    }
    rank(race, records, result);
    if (peak.turns > 0)
        result->peak = 1 / bench_lower_quartile(peak.seconds, peak.turns);
}

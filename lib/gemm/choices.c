#include "lib/gemm/choices.h"

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"

enum { VARIANT, DRIVER, SPLIT, MC, NC, KC, THREADS };

const spki_knob spki_gemm_knobs[] = {[VARIANT] = {"gemm", .row_name = spki_gemm_variant_name},
                                     [DRIVER] = {"gemm_driver", .row_name = spki_gemm_driver_name},
                                     [SPLIT] = {"gemm_split", .row_name = spki_gemm_split_name},
                                     [MC] = {"gemm_mc", .most = 1 << 20},
                                     [NC] = {"gemm_nc", .most = 1 << 20},
                                     [KC] = {"gemm_kc", .most = 1 << 20},
                                     [THREADS] = {"threads", .most = SPKI_MAX_PARTS},
                                     {0}};

/* A side is short if the longest is this many times as long. */
enum { SKEW = 8 };

#define EACH_TRANSPOSE(name) name "-nn", name "-tn", name "-nt", name "-tt"

/* Named by what is left when the short sides are taken away. */
static const char *shape_of(const spki_product *p)
{
    static const char *const names[][4] = {
        {EACH_TRANSPOSE("cube")}, {EACH_TRANSPOSE("few-rows")}, {EACH_TRANSPOSE("few-columns")},
        {EACH_TRANSPOSE("deep")}, {EACH_TRANSPOSE("shallow")},  {EACH_TRANSPOSE("wide")},
        {EACH_TRANSPOSE("tall")}};
    int64_t longest = p->m > p->n ? p->m : p->n;
    longest = p->k > longest ? p->k : longest;
    const int short_sides =
        (p->m * SKEW < longest) + 2 * (p->n * SKEW < longest) + 4 * (p->k * SKEW < longest);
    /* The longest side is never short, which the analyser cannot see. */
    return names[short_sides % SPKI_COUNT(names)][(p->a_row != 1) + 2 * (p->b_row != 1)];
}

spki_key spki_gemm_key(spki_precision precision, const spki_product *p, int threads, spki_isa isa)
{
    const uint64_t elements =
        (uint64_t)(p->m * p->k) + (uint64_t)(p->k * p->n) + (uint64_t)(p->m * p->n);
    const int octave = 63 - __builtin_clzll(elements | 2);
    return (spki_key){.operation = precision == SPKI_DOUBLE ? "dgemm" : "sgemm",
                      .shape = shape_of(p),
                      .size = INT64_C(3) << ((octave < 60 ? octave : 60) - 1),
                      .threads = threads,
                      .isa = isa};
}

/* Reading the records may allocate and lock, which a small or empty product must not. */
static bool takes_records(const spki_product *p)
{
    return spki_multiplies(p) && !spki_is_small(p);
}

spk_status spki_gemm_look_up(spki_precision precision, const spki_product *p, int threads,
                             const char *named, const char *tuned, spki_gemm_choices *choices)
{
    spki_isa isa;
    spki_knob_settings found;
    spk_status status = spki_choose_isa(&isa);
    const spki_key key = spki_gemm_key(precision, p, threads, isa);
    if (status == SPK_OK)
        status = spki_look_up_knobs(spki_gemm_knobs, &key, named,
                                    !tuned && !takes_records(p) ? "" : tuned, &found);
    if (status != SPK_OK)
        return status;
    const spki_gemm_kernels *kernels = spki_gemm_kernels_for(precision, isa);
    const int *value = found.value;
    *choices = (spki_gemm_choices){.kernels = kernels,
                                   .variant = kernels->variant(value[VARIANT] - 1),
                                   .driver = value[DRIVER],
                                   .split = value[SPLIT],
                                   .mc = value[MC],
                                   .nc = value[NC],
                                   .kc = value[KC],
                                   .threads = value[THREADS],
                                   .tuned = found.tuned};
    return SPK_OK;
}

spk_status spki_gemm_recall(spki_precision precision, const spki_product *p, int threads,
                            spki_gemm_choices *choices)
{
    enum { SLOT_BITS = 5 };
    static _Thread_local struct memory {
        spki_key key;
        spki_gemm_choices choices;
    } memories[1 << SLOT_BITS];

    /* Names are constants, so their addresses identify them. Without records the size is moot. */
    spki_key key = spki_gemm_key(precision, p, threads, spki_isa_baseline);
    key.size = takes_records(p) ? key.size : 0;
    const uint64_t mixed = (uintptr_t)key.shape + (uint64_t)key.size + precision;
    struct memory *slot = &memories[mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
    if (slot->key.operation == key.operation && slot->key.shape == key.shape &&
        slot->key.size == key.size && slot->key.threads == threads) {
        *choices = slot->choices;
        return SPK_OK;
    }
    const spk_status status = spki_gemm_look_up(precision, p, threads, "", NULL, choices);
    if (status == SPK_OK)
        *slot = (struct memory){key, *choices};
    return status;
}

bool spki_leaves_small_alone(const spki_gemm_choices *c)
{
    return !c->variant && !c->driver && !c->split && !c->mc && !c->nc && !c->kc;
}

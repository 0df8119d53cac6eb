#include "lib/gemm/choices.h"

#include <string.h>

#include "lib/autotune/choices.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

enum { VARIANT, DRIVER, SPLIT, MC, NC, KC, THREADS, PARAMETERS };
static const char *const parameters[PARAMETERS] = {
    "gemm", "gemm_driver", "gemm_split", "gemm_mc", "gemm_nc", "gemm_kc", "threads"};

enum { MAX_BLOCK = 1 << 20 };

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

static spk_status read_variant(const char *name, spki_gemm_choices *choices)
{
    for (int i = 0; choices->kernels->variant(i); i++)
        if (strcmp(choices->kernels->variant(i)->name, name) == 0) {
            choices->variant = choices->kernels->variant(i);
            return SPK_OK;
        }
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "there is no gemm \"%s\" for this instruction set: `spk info` lists them",
                     name);
}

static spk_status read_name(int parameter, const char *name, const char *(*name_of)(int), int *out)
{
    for (int i = 0; name_of(i); i++)
        if (strcmp(name_of(i), name) == 0) {
            *out = i + 1;
            return SPK_OK;
        }
    spki_set_error("there is no %s \"%s\": choose from auto", parameters[parameter], name);
    for (int i = 0; name_of(i); i++)
        spki_set_error("%s, %s", spk_last_error(), name_of(i));
    return SPK_INVALID_ARGUMENT;
}

static spk_status read_number(int parameter, const char *text, int most, int *out)
{
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is \"%s\"; it must be a number from 1 to %d",
                         parameters[parameter], text, most);
    *out = (int)number;
    return SPK_OK;
}

static spk_status read_choice(int parameter, const char *value, spki_gemm_choices *choices)
{
    int *const blocks[] = {&choices->mc, &choices->nc, &choices->kc};
    switch (parameter) {
    case VARIANT:
        return read_variant(value, choices);
    case DRIVER:
        return read_name(parameter, value, spki_gemm_driver_name, &choices->driver);
    case SPLIT:
        return read_name(parameter, value, spki_gemm_split_name, &choices->split);
    case THREADS:
        return read_number(parameter, value, SPKI_MAX_PARTS, &choices->threads);
    default:
        return read_number(parameter, value, MAX_BLOCK, blocks[parameter - MC]);
    }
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
    spki_choice found[PARAMETERS];
    spk_status status = spki_choose_isa(&isa);
    *choices = (spki_gemm_choices){.kernels = spki_gemm_kernels_for(precision, isa)};
    const spki_key key = spki_gemm_key(precision, p, threads, isa);
    if (status == SPK_OK)
        status = spki_lookup_for(!tuned && !takes_records(p) ? "" : tuned, &key, PARAMETERS,
                                 parameters, found);
    for (int i = 0; status == SPK_OK && i < PARAMETERS; i++) {
        const bool is_named = spki_find_choice(named, parameters[i], found[i].value);
        if (is_named)
            status = read_choice(i, found[i].value, choices);
        else if (found[i].origin == SPKI_FROM_PIN && read_choice(i, found[i].value, choices))
            status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: %s", spk_last_error());
        else if (found[i].origin != SPKI_FROM_PIN && found[i].origin != SPKI_FROM_DEFAULT)
            choices->tuned |= read_choice(i, found[i].value, choices) == SPK_OK;
    }
    return status;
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

spk_status spki_gemm_check_parameter(const char *name)
{
    for (int i = 0; i < PARAMETERS; i++)
        if (strcmp(name, parameters[i]) == 0)
            return SPK_OK;
    spki_set_error("a product has no parameter \"%.40s\": choose from %s", name, parameters[0]);
    for (int i = 1; i < PARAMETERS; i++)
        spki_set_error("%s, %s", spk_last_error(), parameters[i]);
    return SPK_INVALID_ARGUMENT;
}

bool spki_leaves_small_alone(const spki_gemm_choices *c)
{
    return !c->variant && !c->driver && !c->split && !c->mc && !c->nc && !c->kc;
}

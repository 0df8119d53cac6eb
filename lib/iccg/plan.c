#include "lib/iccg/plan.h"

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/defaults.h"
#include "lib/iccg/offload.h"
#include "lib/iccg/tables.h"
#include "lib/sparse/pack.h"

static void fill_in_defaults(const spki_problem *problem, spki_plan *plan)
{
    if (plan->chosen.device == SPK_DEVICE_GPU)
        spki_get_device()->iccg->fill_in(&plan->chosen);
    spki_fill_in_defaults(problem, plan);
}

/* The one place that says which plans are legal. */
static spk_status check_legal(const spki_problem *problem, const spki_plan *plan)
{
    const iccg_options *o = &plan->chosen;
    if (o->form == ICCG_FORM_EISENSTAT && !spki_allows_eisenstat(plan))
        return SPKI_FAIL(
            SPK_UNSUPPORTED,
            "Eisenstat's form needs a factor whose off-diagonals are the matrix's, and "
            "\"%s\" is not one on this matrix: use the plain form, or dic, rmic or ssor",
            spki_factor_of(o->factor)->name);
    if (o->factor == ICCG_FACTOR_BDIC && !problem->partition && !spki_has_blocks(problem->a))
        return SPKI_FAIL(
            SPK_UNSUPPORTED,
            "the factor \"bdic\" declines this matrix: most of its rows do not come in threes with "
            "the same columns; store whole 3x3 blocks, zeros too, or use \"dic\"");
    if (o->factor == ICCG_FACTOR_DEFLATED && o->device == SPK_DEVICE_GPU)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the factor \"deflated\" runs on the CPU only: use \"rmic\"");
    if (o->format == ICCG_FORMAT_ELL && spki_ell_explodes(problem->a))
        return SPKI_FAIL(
            SPK_UNSUPPORTED,
            "the format \"ell\" declines this matrix: padding every row to the longest "
            "would take many times its size; use \"sell\" or \"crs\"");
    return SPK_OK;
}

enum { COLORS = SPKI_ICCG_TABLES, THREADS, DEVICE, PARAMETERS };

static spk_status read_count(const char *parameter, const char *text, int *count)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (*end != '\0' || value < 1 || value > INT32_MAX)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s must be a positive number, not \"%s\"",
                         parameter, text);
    *count = (int)value;
    return SPK_OK;
}

/* Gives the options that are still automatic their values from the pins, or from the record. */
static spk_status apply(const spki_choice found[], bool pins, const spki_key *key, iccg_options *o,
                        bool *any)
{
    spk_status status = SPK_OK;
    for (int k = 0; k < PARAMETERS && status == SPK_OK; k++) {
        if (found[k].origin == SPKI_FROM_DEFAULT || (found[k].origin == SPKI_FROM_PIN) != pins)
            continue;
        *any = true;
        if (k < SPKI_ICCG_TABLES && spki_get_choice(o, k) == 0)
            status = iccg_options_choose(o, spki_iccg_table_name(k), found[k].value);
        else if (k == COLORS && o->colors == 0)
            status = read_count("colors", found[k].value, &o->colors);
        else if (k == THREADS && !o->reproducible)
            status = read_count("threads", found[k].value, &o->threads);
    }
    o->threads = o->threads < key->threads ? o->threads : key->threads;
    return status;
}

spk_status spki_choose_plan(const spki_problem *problem, const iccg_options *options,
                            const char *tuned, spki_plan *plan)
{
    *plan = (spki_plan){.wanted = *options};
    plan->wanted.threads = 0;
    plan->key = (spki_key){.operation = "iccg", .shape = spki_shape_of(&problem->survey)};
    plan->key.size = spki_mean_share(problem->partition, spki_total_entries(problem));
    if (problem->partition && options->device == SPK_DEVICE_GPU)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "a matrix that is spread over ranks is solved on the CPU");
    if (problem->partition)
        plan->wanted.device = SPK_DEVICE_CPU;
    plan->key.threads =
        options->reproducible ? problem->parts : spki_threads_on_offer(options->threads);
    const char *parameters[PARAMETERS] = {
        [COLORS] = "colors", [THREADS] = "threads", [DEVICE] = "device"};
    for (int table = 0; table < SPKI_ICCG_TABLES; table++)
        parameters[table] = spki_iccg_table_name(table);
    spki_choice found[PARAMETERS];
    spk_status status = spki_choose_isa(&plan->key.isa);
    if (status == SPK_OK)
        status = spki_lookup_for(tuned, &plan->key, PARAMETERS, parameters, found);
    if (status != SPK_OK)
        return status;
    bool pinned = false, recorded = false;
    status = apply(found, true, &plan->key, &plan->wanted, &pinned);
    if (status != SPK_OK)
        return SPKI_FAIL(status, "SPK_PIN: %s", spk_last_error());
    status = spki_place_plan(plan, PARAMETERS, parameters, found);
    if (status != SPK_OK)
        return status;

    plan->chosen = plan->wanted;
    if (apply(found, false, &plan->key, &plan->chosen, &recorded) == SPK_OK && recorded) {
        fill_in_defaults(problem, plan);
        plan->tuned = check_legal(problem, plan) == SPK_OK;
    }
    if (plan->tuned)
        return SPK_OK;
    plan->chosen = plan->wanted;
    fill_in_defaults(problem, plan);
    return check_legal(problem, plan);
}

spk_status spki_agree_on_plan(const spki_problem *problem, spki_plan *plan)
{
    const spki_ranks *ranks = spki_ranks_of(problem->partition);
    if (!ranks)
        return SPK_OK;
    spki_plan first = *plan;
    spki_broadcast(ranks, 0, &first, sizeof first);
    iccg_options *o = &plan->chosen;
    o->factor = first.chosen.factor;
    o->form = first.chosen.form;
    o->precision = first.chosen.precision;
    o->relaxation = first.chosen.relaxation;
    plan->patience = first.patience;
    plan->is_triangle_free = spki_fold_one(ranks, SPKI_LEAST, plan->is_triangle_free) > 0;
    if (!first.wanted.form && !spki_allows_eisenstat(plan))
        o->form = ICCG_FORM_PLAIN;
    return spki_agree(ranks, check_legal(problem, plan));
}

void spki_steady_plan(spki_plan *plan)
{
    if (plan->chosen.precision == ICCG_PRECISION_MIXED)
        plan->chosen.precision = plan->wanted.precision = ICCG_PRECISION_DOUBLE;
    else
        plan->chosen.factor = ICCG_FACTOR_DIC;
}

void spki_strengthen_plan(const spki_problem *problem, spki_plan *plan)
{
    plan->chosen = plan->wanted;
    plan->strength++;
    plan->tuned = false;
    fill_in_defaults(problem, plan);
}

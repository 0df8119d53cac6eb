/* Checking the caller's options. */
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/plan.h"
#include "lib/iccg/tables.h"

static spk_status check_numbers(const iccg_options *o)
{
    const struct {
        const char *name;
        double value, most;
    } numbers[] = {
        {"rtol", o->rtol, DBL_MAX},
        {"atol", o->atol, DBL_MAX},
        {"reduction", o->reduction, DBL_MAX},
        {"min_iterations", o->min_iterations, o->max_iterations > 0 ? o->max_iterations : DBL_MAX},
        {"max_iterations", o->max_iterations, DBL_MAX},
        {"history_length", o->history_length, DBL_MAX},
        {"threads", o->threads, DBL_MAX},
        {"colors", o->colors, DBL_MAX},
        {"fill_level", o->fill_level, DBL_MAX},
        {"relaxation", o->relaxation, 1},
        {"drop_tolerance", o->drop_tolerance, 1},
        {"null_vectors", o->null_vectors, DBL_MAX},
    };
    for (int k = 0; k < SPKI_COUNT(numbers); k++) {
        if (!isfinite(numbers[k].value) || numbers[k].value < 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "the option %s is %g: give a positive number, or zero for the default",
                             numbers[k].name, numbers[k].value);
        if (numbers[k].value > numbers[k].most)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the option %s is %g, but can be at most %g",
                             numbers[k].name, numbers[k].value, numbers[k].most);
    }
    return SPK_OK;
}

spk_status spki_check_options(const iccg_options *o)
{
    if (!o)
        return SPK_OK;
    for (int k = 0; k < SPKI_COUNT(o->reserved); k++)
        if (o->reserved[k] != 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "the options' reserved space is not zero: start from `iccg_options "
                             "options = {0}`");
    for (int table = 0; table < SPKI_ICCG_TABLES; table++) {
        const int value = spki_get_choice(o, table);
        if (value != 0 && !spki_iccg_variant_name(table, value))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the option %s is %d, which names no variant",
                             spki_iccg_table_name(table), value);
    }
    if (o->null_vectors == 0 && o->null_space)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "null_space is given, but null_vectors is 0");
    if ((o->history_length > 0) != (o->history != NULL) && o->history_length >= 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "history and history_length must be set together");
    const spk_status status = spki_require_host(o->history, "history");
    return status == SPK_OK ? check_numbers(o) : status;
}

spk_status spki_agree_on_options(const spki_ranks *ranks, spk_status status,
                                 const iccg_options *options, int columns)
{
    if (status == SPK_OK)
        status = spki_check_options(options);
    if (!ranks)
        return status;
    const iccg_options *o = options ? options : &(iccg_options){0};
    const struct {
        const char *name;
        double value;
    } shared[] = {
        {"count", columns},
        {"rtol", o->rtol},
        {"atol", o->atol},
        {"reduction", o->reduction},
        {"min_iterations", o->min_iterations},
        {"max_iterations", o->max_iterations},
        {"use_initial_guess", o->use_initial_guess != 0},
        {"reproducible", o->reproducible != 0},
        {"factor", o->factor},
        {"form", o->form},
        {"precision", o->precision},
        {"relaxation", o->relaxation},
        {"null_vectors", o->null_vectors},
        {"null_constants", o->null_constants != 0},
    };
    double values[SPKI_COUNT(shared)];
    for (int k = 0; k < SPKI_COUNT(shared); k++)
        values[k] = shared[k].value + 0.0; /* which has one zero */
    if (spki_all_concur(ranks, status, values, sizeof values))
        return status;
    status = spki_agree(ranks, status);
    for (int k = 0; k < SPKI_COUNT(shared) && status == SPK_OK; k++)
        if (!spki_all_concur(ranks, status, &values[k], sizeof values[k]))
            status =
                SPKI_FAIL(SPK_INVALID_ARGUMENT,
                          "%s differs between the ranks; all must give the same", shared[k].name);
    return status;
}

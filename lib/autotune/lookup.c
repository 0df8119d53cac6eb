#include "lib/autotune/lookup.h"

#include <string.h>

#include "lib/autotune/records.h"
#include "lib/autotune/tune_path.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

/* What SPK_PIN may name. The tables themselves are in later layers; a test keeps the two in
 * step. */
static const char pinnable[] =
    "spmv ordering layout factor format form precision colors threads device block "
    "gemm gemm_driver gemm_split gemm_mc gemm_nc gemm_kc "
    "jacobi jacobi_rows jacobi_levels jacobi_planes "
    "stress stress_rows stress_ahead "
    "wave wave_columns wave_rows wave_planes wave_steps wave_halo";

bool spki_is_parameter(const char *parameter)
{
    if (strchr(parameter, '.')) /* a parameter of a user's region, which checks it */
        return true;
    const size_t length = strlen(parameter);
    for (const char *at = pinnable; (at = strstr(at, parameter)); at += length)
        if ((at == pinnable || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static spk_status check_pins(const char *pins)
{
    if (spki_check_choices(pins) != SPK_OK)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: %s", spk_last_error());
    for (spki_setting pin; spki_next_setting(&pins, &pin);)
        if (!spki_is_parameter(pin.parameter))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "SPK_PIN: there is no table \"%s\"; choose from %s", pin.parameter,
                             pinnable);
    return SPK_OK;
}

spk_status spki_pins(const char **pins)
{
    const char *set = getenv("SPK_PIN");
    *pins = set ? set : "";
    return set ? check_pins(set) : SPK_OK;
}

static void choose(const char *list, spki_origin origin, int count, const char *const parameters[],
                   spki_choice choices[])
{
    for (spki_setting setting; spki_next_setting(&list, &setting);)
        for (int i = 0; i < count; i++)
            if (strcmp(setting.parameter, parameters[i]) == 0) {
                choices[i].origin = origin;
                memcpy(choices[i].value, setting.value, strlen(setting.value) + 1);
            }
}

static _Thread_local const spki_record *only_record;

void spki_lookup_only(const spki_record *record)
{
    only_record = record;
}

spk_status spki_find_record(const spki_key *key, spki_record *record, spki_origin *origin)
{
    const char *path = getenv("SPK_TUNE_PATH");
    *origin = SPKI_FROM_DEFAULT;
    if (path && *path) {
        bool found = false;
        const spk_status status = spki_search_tune_path(path, key, &found, record);
        if (found)
            *origin =
                record->smallest == record->largest ? SPKI_FROM_OWN_TUNE : SPKI_FROM_USER_RESULTS;
        if (found || status != SPK_OK)
            return status;
    }
    int compiled_count;
    const spki_record *compiled = spki_compiled_records(&compiled_count);
    const spki_record *nearest = spki_nearest_record(compiled, compiled_count, key);
    if (nearest) {
        *record = *nearest;
        *origin = SPKI_FROM_COMPILED;
    }
    return SPK_OK;
}

static spk_status choose_by_record(const spki_key *key, int count, const char *const parameters[],
                                   spki_choice choices[])
{
    spki_record record;
    spki_origin origin;
    const spk_status status = spki_find_record(key, &record, &origin);
    if (origin != SPKI_FROM_DEFAULT)
        choose(record.choices, origin, count, parameters, choices);
    return status;
}

spk_status spki_lookup(const spki_key *key, int count, const char *const parameters[],
                       spki_choice choices[])
{
    return spki_lookup_for(NULL, key, count, parameters, choices);
}

spk_status spki_lookup_for(const char *tuned, const spki_key *key, int count,
                           const char *const parameters[], spki_choice choices[])
{
    for (int i = 0; i < count; i++)
        choices[i] = (spki_choice){.origin = SPKI_FROM_DEFAULT};
    if (only_record) {
        choose(only_record->choices, SPKI_FROM_USER_RESULTS, count, parameters, choices);
        return SPK_OK;
    }
    spk_status status = SPK_OK;
    if (tuned)
        choose(tuned, SPKI_FROM_OWN_TUNE, count, parameters, choices);
    else
        status = choose_by_record(key, count, parameters, choices);
    const char *pins = "";
    if (status == SPK_OK)
        status = spki_pins(&pins);
    choose(pins, SPKI_FROM_PIN, count, parameters, choices);
    return status;
}

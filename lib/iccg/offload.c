#include "lib/iccg/offload.h"

#include <string.h>

#include "lib/core/status.h"

/* The GPU is never the default: it takes a wish, a pin or a record. A reproducible plan ignores the
 * record, which depends on the machine. */
static bool record_chooses_gpu(const spki_device *device, const spki_key *key,
                               const iccg_options *wanted)
{
    spki_choice recorded;
    return !wanted->reproducible && wanted->factor != ICCG_FACTOR_DEFLATED &&
           spki_lookup(key, 1, (const char *[]){"device"}, &recorded) == SPK_OK &&
           strcmp(recorded.value, "gpu") == 0 && device->iccg->accepts(wanted) == SPK_OK;
}

spk_status spki_place_plan(spki_plan *plan, int count, const char *const parameters[],
                           spki_choice found[])
{
    const spki_device *device = spki_get_device();
    spk_device *where = &plan->wanted.device;
    const spki_choice *pin = &found[count - 1];
    if (*where == SPK_DEVICE_AUTO && pin->origin == SPKI_FROM_PIN &&
        spki_parse_device(pin->value, where) != SPK_OK)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: %s", spk_last_error());
    spk_status status = spki_check_device(*where);
    spki_key key = plan->key;
    if (device)
        key.operation = device->operation(SPKI_ICCG_FROM_HOST);
    if (*where == SPK_DEVICE_AUTO)
        *where = device && record_chooses_gpu(device, &key, &plan->wanted) ? SPK_DEVICE_GPU
                                                                           : SPK_DEVICE_CPU;
    if (status != SPK_OK || !device || *where == SPK_DEVICE_CPU)
        return status;
    plan->key = key;
    status = device->iccg->accepts(&plan->wanted);
    return status == SPK_OK ? spki_lookup(&key, count, parameters, found) : status;
}

#include "lib/jacobi/place.h"

#include <string.h>

#include "lib/core/status.h"

const spki_jacobi_class spki_jacobi_device_classes[SPKI_JACOBI_DEVICE_CLASSES] = {
    {"from-1", 1}, {"from-8", 8}, {"from-32", 32}, {"from-128", 128}};

spki_device_job spki_jacobi_device_job(const spk_jacobi_stencil *s)
{
    const spki_jacobi_grid grid = spki_jacobi_grid_of(s);
    int resident = 0;
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        resident += spki_on_device(grid.coefficient[name]);
    return 2 * resident > SPKI_COEFFICIENTS ? SPKI_JACOBI_ON_DEVICE : SPKI_JACOBI_FROM_HOST;
}

spki_key spki_jacobi_device_key(int sweeps, spki_device_job job, spki_key key)
{
    int k = SPKI_JACOBI_DEVICE_CLASSES - 1;
    while (k > 0 && sweeps < spki_jacobi_device_classes[k].fewest_sweeps)
        k--;
    key.operation = spki_get_device()->operation(job);
    key.shape = spki_jacobi_device_classes[k].shape;
    return key;
}

static bool is_device_variant(const char *name)
{
    for (int v = SPKI_JACOBI_CPU_VARIANTS; spki_jacobi_variant_name(v); v++)
        if (strcmp(spki_jacobi_variant_name(v), name) == 0)
            return true;
    return false;
}

/* A pinned variant says where it runs. The GPU is never the default. */
static spk_status look_up(const spk_jacobi_stencil *s, int sweeps, spki_jacobi_plan *plan,
                          spk_device *where)
{
    enum { DEVICE, VARIANT, PARAMETERS };
    spki_choice found[PARAMETERS];
    const bool has_gpu = spki_get_device() != NULL;
    const spki_key key =
        has_gpu ? spki_jacobi_device_key(sweeps, spki_jacobi_device_job(s), plan->key) : plan->key;
    /* With no GPU only a pin can speak, and no record is read. */
    const spk_status status = spki_lookup_for(has_gpu ? NULL : "", &key, PARAMETERS,
                                              (const char *[]){"device", "jacobi"}, found);
    if (status != SPK_OK)
        return status;
    if (found[VARIANT].origin == SPKI_FROM_PIN) {
        *where = is_device_variant(found[VARIANT].value) ? SPK_DEVICE_GPU : SPK_DEVICE_CPU;
    } else if (found[DEVICE].origin == SPKI_FROM_PIN) {
        if (spki_parse_device(found[DEVICE].value, where) != SPK_OK)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: %s", spk_last_error());
    } else if (strcmp(found[DEVICE].value, "gpu") == 0) {
        *where = SPK_DEVICE_GPU;
        plan->tuned = true;
    }
    return SPK_OK;
}

spk_status spki_jacobi_place(const spk_jacobi_stencil *s, int sweeps, spki_jacobi_plan *plan)
{
    spk_device where = s->device;
    spk_status status = where == SPK_DEVICE_AUTO ? look_up(s, sweeps, plan, &where) : SPK_OK;
    if (status == SPK_OK)
        status = spki_check_device(where);
    plan->on_device = status == SPK_OK && where == SPK_DEVICE_GPU;
    return status;
}

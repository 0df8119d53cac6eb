#include "lib/core/device.h"

#include <stdatomic.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

static const spki_device *_Atomic the_device;

void spki_set_device(const spki_device *device)
{
    the_device = device;
}

const spki_device *spki_get_device(void)
{
    return the_device;
}

spk_status spki_check_device(spk_device device)
{
    if ((unsigned)device > SPK_DEVICE_GPU)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the device is %d, which names none", (int)device);
    if (device == SPK_DEVICE_GPU && !the_device)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the device \"gpu\" was chosen, but no GPU is enabled: enable one first, "
                         "or choose \"auto\"");
    return SPK_OK;
}

spk_status spki_parse_device(const char *name, spk_device *device)
{
    static const char *const names[] = {
        [SPK_DEVICE_AUTO] = "auto", [SPK_DEVICE_CPU] = "cpu", [SPK_DEVICE_GPU] = "gpu"};
    for (int k = 0; k < SPKI_COUNT(names); k++) {
        if (strcmp(name, names[k]) == 0) {
            *device = (spk_device)k;
            return SPK_OK;
        }
    }
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "there is no device \"%s\": choose from auto, cpu, gpu",
                     name);
}

bool spki_on_device(const void *address)
{
    const spki_device *device = the_device;
    return device && address && device->holds(address);
}

spk_status spki_require_host(const void *array, const char *name)
{
    if (spki_on_device(array))
        return SPKI_FAIL(SPK_UNSUPPORTED, "%s is in the GPU's memory, and must be in the host's",
                         name);
    return SPK_OK;
}

const void *spki_take_array(spk_status *status, spki_host_copies *copies, const void *array,
                            const char *name, int64_t count, size_t size)
{
    if (*status == SPK_OK && count > 0 && !array)
        *status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", name);
    if (*status != SPK_OK || count <= 0 || !spki_on_device(array))
        return array;
    void *copy = copies->copy[copies->count++] = spki_alloc(count, size);
    *status = copy ? spki_get_device()->copy(copy, array, (size_t)count * size) : SPK_OUT_OF_MEMORY;
    return copy;
}

void spki_free_copies(spki_host_copies *copies)
{
    while (copies->count > 0)
        free(copies->copy[--copies->count]);
}

spk_status spki_deliver(void *to, const void *from, size_t bytes)
{
    if (spki_on_device(to))
        return spki_get_device()->copy(to, from, bytes);
    memcpy(to, from, bytes);
    return SPK_OK;
}

spk_status spki_fetch(const double *array, int64_t count, double **copy)
{
    spk_status status = SPK_OK;
    spki_host_copies copies = {0};
    if (array)
        (void)spki_take_array(&status, &copies, array, "a vector", count, sizeof *array);
    *copy = copies.copy[0];
    return status;
}

spk_status spki_put_back(double *array, int64_t count, const double *copy)
{
    return copy ? spki_get_device()->copy(array, copy, (size_t)count * sizeof *copy) : SPK_OK;
}

/* A wave on the device. The host keeps the material, the sources and the traces; the fields are in
 * one place or the other. */
#ifndef SPKI_FDM_WAVE_OFFLOAD_H
#define SPKI_FDM_WAVE_OFFLOAD_H

#include "lib/core/device.h"
#include "lib/fdm/wave_plan.h"

typedef struct spki_resident_wave spki_resident_wave;

typedef struct spki_device_wave {
    const char *(*variant_name)(int index);

    /* With the material, and fields of zero. */
    spk_status (*create)(const spki_medium *m, spki_resident_wave **out);

    /* What is zero is left to the device. After a failure the last arrangement stands. */
    spk_status (*arrange)(spki_resident_wave *r, spki_wave_wishes wishes);

    /* `values` may be in either memory. Unless `finite` is NULL they are vetted, and the field is
     * changed only if they pass. */
    spk_status (*set)(spki_resident_wave *r, int field, const float *values, bool *finite);
    spk_status (*get)(spki_resident_wave *r, int field, float *values);

    /* Takes a run of steps, and fills in the receivers' notes. The taps are sorted. */
    spk_status (*run)(const spk_wave *w, int64_t steps, bool *overflowed);

    /* Puts in the variant and the tile, and the bytes on the device. */
    void (*describe)(const spki_resident_wave *r, spk_wave_info *info);

    void (*destroy)(spki_resident_wave *r);
} spki_device_wave;

typedef struct {
    spk_device wanted;
    const spki_device_wave *device;
    spki_resident_wave *resident; /* NULL while the fields are on the host */
    bool from_record;
} spki_wave_offload;

/* Moves the fields to where these choices put them, which spki_wave_replan() has accepted.
 * `at_rest` says that they are zero. Collective. After a failure the handle is as it was. */
spk_status spki_wave_settle(spk_wave *w, spk_device wanted, const char *named, bool at_rest);

void spki_wave_leave_device(spki_wave_offload *offload);

#endif

/* ICCG on a device: its back end, and the choice between it and the CPU. */
#ifndef SPKI_ICCG_OFFLOAD_H
#define SPKI_ICCG_OFFLOAD_H

#include "lib/core/device.h"
#include "lib/iccg/backend.h"
#include "lib/iccg/plan.h"

typedef struct spki_device_iccg {
    /* Fails, with a message, if the device cannot run what these options fix. */
    spk_status (*accepts)(const iccg_options *options);

    /* Sets those automatic options for which the CPU's defaults would not suit the device. */
    void (*fill_in)(iccg_options *options);

    /* As spki_cpu_backend_create(). It looks up its other parameters with `key`. The back end takes
     * vectors in either memory. */
    spk_status (*create)(const spki_setup *setup, const iccg_options *plan, const spki_key *key,
                         spki_backend **out);
} spki_device_iccg;

/* Settles plan->wanted.device. `found` is the look-up of `parameters`, of which the last is
 * "device". On the GPU, it and the plan's key become the device's own. */
spk_status spki_place_plan(spki_plan *plan, int count, const char *const parameters[],
                           spki_choice found[]);

#endif

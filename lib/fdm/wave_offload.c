#include "lib/fdm/wave_offload.h"

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/fdm/wave.h"

typedef struct {
    spk_device where;
    bool by_record;
    spki_wave_wishes wishes;
} placement;

/* A variant says where it runs. The GPU is never the default: it takes a wish, a pin or a record.
 */
static spk_status place(const spk_wave *w, spk_device wanted, const char *named, placement *p)
{
    enum { DEVICE, VARIANT, PARAMETERS };
    const bool spread = w->medium.place.ranks != NULL;
    spki_key key = spki_wave_key(&w->medium, w->plan.threads);
    if (spki_get_device() && !spread)
        key.operation = spki_get_device()->operation(SPKI_WAVE_STEPS);
    spki_choice found[PARAMETERS];
    spk_status status = spki_lookup(&key, PARAMETERS, (const char *[]){"device", "wave"}, found);
    if (status == SPK_OK)
        status = spki_wave_device_wishes(&key, named, &p->wishes);
    if (status != SPK_OK)
        return status;
    p->where = wanted;
    if (spki_find_choice(named, "wave", found[VARIANT].value) ||
        (wanted == SPK_DEVICE_AUTO && found[VARIANT].origin == SPKI_FROM_PIN)) {
        p->where = p->wishes.variant ? SPK_DEVICE_GPU : SPK_DEVICE_CPU;
    } else if (wanted == SPK_DEVICE_AUTO && found[DEVICE].origin != SPKI_FROM_DEFAULT) {
        p->by_record = found[DEVICE].origin != SPKI_FROM_PIN;
        status = spki_parse_device(found[DEVICE].value, &p->where);
    }
    if (status == SPK_OK && spread && p->where == SPK_DEVICE_GPU)
        return SPKI_FAIL(SPK_UNSUPPORTED, "a wave that is spread over ranks cannot use the device "
                                          "\"gpu\": choose \"cpu\" or \"auto\"");
    return status == SPK_OK ? spki_check_device(p->where) : status;
}

/* Whatever the values: a field that has overflowed moves too. */
static spk_status carry_fields(const spki_medium *m, const spki_wave_offload *o, bool to_device)
{
    float *values = spki_alloc(spki_own_cells(m), sizeof *values);
    spk_status status = values ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (int field = 0; status == SPK_OK && field < SPKI_WAVE_FIELDS; field++) {
        if (to_device) {
            spki_read_field(m, field, values);
            status = o->device->set(o->resident, field, values, NULL);
        } else if ((status = o->device->get(o->resident, field, values)) == SPK_OK) {
            spki_write_field(m, field, values);
        }
    }
    free(values);
    return status;
}

static spk_status move_to_device(spk_wave *w, spki_wave_wishes wishes, bool at_rest)
{
    spki_wave_offload o = {.device = spki_get_device()->wave};
    spk_status status = o.device->create(&w->medium, &o.resident);
    if (status == SPK_OK)
        status = o.device->arrange(o.resident, wishes);
    if (status == SPK_OK && !at_rest)
        status = carry_fields(&w->medium, &o, true);
    if (status == SPK_OK)
        w->offload = o;
    else
        spki_wave_leave_device(&o);
    return status;
}

static spk_status move(spk_wave *w, const placement *p, bool at_rest)
{
    spki_wave_offload *o = &w->offload;
    if (p->where == SPK_DEVICE_GPU && o->resident)
        return o->device->arrange(o->resident, p->wishes);
    if (p->where == SPK_DEVICE_GPU) {
        const spk_status status = move_to_device(w, p->wishes, at_rest);
        return status == SPK_OUT_OF_MEMORY && p->by_record ? SPK_OK : status; /* the CPU has room */
    }
    const spk_status status = o->resident ? carry_fields(&w->medium, o, false) : SPK_OK;
    if (status == SPK_OK)
        spki_wave_leave_device(o);
    return status;
}

spk_status spki_wave_settle(spk_wave *w, spk_device wanted, const char *named, bool at_rest)
{
    placement p = {0};
    spk_status status = spki_agree(w->medium.place.ranks, place(w, wanted, named, &p));
    if (status == SPK_OK)
        status = move(w, &p, at_rest);
    if (status == SPK_OK) {
        w->offload.wanted = wanted;
        w->offload.from_record = p.by_record || p.wishes.from_record;
    }
    return status;
}

void spki_wave_leave_device(spki_wave_offload *offload)
{
    if (offload->resident)
        offload->device->destroy(offload->resident);
    offload->resident = NULL;
}

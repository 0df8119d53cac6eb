#include "lib/sparse/offload.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/matrix.h"
#include "lib/sparse/spmv.h"

enum { DEVICE, VARIANT, PARAMETERS };

int spki_offload_find(const char *name)
{
    const spki_device *device = spki_get_device();
    for (int k = 0; device && name && device->spmv->variant_name(k); k++)
        if (strcmp(device->spmv->variant_name(k), name) == 0)
            return k;
    return -1;
}

static spk_status check_variant(const spk_matrix *a, int variant)
{
    const spki_device_spmv *spmv = spki_get_device()->spmv;
    if (spmv->declines(variant, &a->crs))
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the spmv variant \"%s\" declines this matrix: choose another",
                         spmv->variant_name(variant));
    return SPK_OK;
}

spk_status spki_offload_set_variant(spk_matrix *a, int variant)
{
    const spk_status status = check_variant(a, variant);
    if (status == SPK_OK) {
        a->spmv_variant = NULL;
        a->offload.variant = variant + 1;
        spki_spmv_forget(a);
    }
    return status;
}

spk_status spk_matrix_set_device(spk_matrix *a, spk_device device)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    spk_status status = device == SPK_DEVICE_GPU ? spki_require_whole(a, "the GPU") : SPK_OK;
    if (status == SPK_OK)
        status = spki_check_device(device);
    status = spki_agree(spki_ranks_of(a->partition), status);
    if (status != SPK_OK)
        return status;
    a->offload.wanted = device;
    return spk_matrix_set_variant(a, NULL);
}

static spk_status look_up(const spk_matrix *a, spki_device_job job, spki_key *key,
                          spki_choice found[PARAMETERS])
{
    *key = spki_spmv_key(a);
    if (spki_get_device())
        key->operation = spki_get_device()->operation(job);
    return spki_lookup(key, PARAMETERS, (const char *[]){"device", "spmv"}, found);
}

/* A variant says where it runs. The GPU is never the default: it takes a wish, a pin or a
 * record. */
static spk_status place(const spk_matrix *a, spki_device_job job, spk_device *where)
{
    *where = a->offload.variant ? SPK_DEVICE_GPU
             : a->spmv_variant  ? SPK_DEVICE_CPU
                                : a->offload.wanted;
    if (*where != SPK_DEVICE_AUTO)
        return SPK_OK;
    spki_key key;
    spki_choice found[PARAMETERS];
    spk_status status = look_up(a, job, &key, found);
    if (status == SPK_OK && found[VARIANT].origin == SPKI_FROM_PIN)
        *where = spki_offload_find(found[VARIANT].value) >= 0 ? SPK_DEVICE_GPU : SPK_DEVICE_CPU;
    else if (status == SPK_OK && found[DEVICE].origin != SPKI_FROM_DEFAULT)
        status = spki_parse_device(found[DEVICE].value, where);
    *where = *where == SPK_DEVICE_AUTO ? SPK_DEVICE_CPU : *where;
    return status == SPK_OK ? spki_check_device(*where) : status;
}

static spk_status pack(const spk_matrix *a, spki_device_matrix **out)
{
    spki_key key;
    spki_choice found[PARAMETERS];
    spk_status status = look_up(a, SPKI_SPMV_ON_DEVICE, &key, found);
    if (status != SPK_OK)
        return status;
    int variant = a->offload.variant - 1;
    const bool pinned = found[VARIANT].origin == SPKI_FROM_PIN;
    if (variant < 0 && (variant = spki_offload_find(found[VARIANT].value)) >= 0) {
        status = check_variant(a, variant);
        if (status != SPK_OK && pinned)
            return status;
        variant = status == SPK_OK ? variant : -1;
    }
    status = spki_get_device()->spmv->pack(&a->crs, variant, &key, out);
    if (status == SPK_OK)
        (*out)->plan.tuned = !a->offload.variant && !pinned &&
                             found[DEVICE].origin != SPKI_FROM_DEFAULT &&
                             found[DEVICE].origin != SPKI_FROM_PIN;
    return status;
}

/* Threads that make the first product together each pack, and all use the first to finish. */
spk_status spki_offload_prepare(const spk_matrix *a, spki_device_job job, spki_device_matrix **out)
{
    spki_offload *cache = spki_unconst(&a->offload);
    spk_device where = cache->placed[job];
    *out = NULL;
    if (where == SPK_DEVICE_AUTO) {
        const spk_status status = place(a, job, &where);
        if (status != SPK_OK)
            return status;
        cache->placed[job] = where;
    }
    if (where == SPK_DEVICE_CPU || (*out = cache->packed))
        return SPK_OK;
    spki_device_matrix *mine;
    const spk_status status = pack(a, &mine);
    if (status != SPK_OK)
        return status;
    if (atomic_compare_exchange_strong(&cache->packed, out, mine))
        *out = mine;
    else
        spki_get_device()->spmv->destroy(mine);
    return SPK_OK;
}

spk_status spki_offload_resident(const spk_matrix *a, const spki_spmv_product *p)
{
    spki_device_matrix *packed;
    spk_status status = spki_offload_prepare(a, SPKI_SPMV_ON_DEVICE, &packed);
    if (status != SPK_OK || packed)
        return packed ? spki_get_device()->spmv->multiply(packed, p) : status;
    double *x, *y = NULL;
    status = spki_fetch(p->x, a->crs.cols, &x);
    if (status == SPK_OK)
        status = spki_fetch(p->y, a->crs.rows, &y);
    if (status == SPK_OK)
        status = spki_spmv_from_host(a, p->alpha, x ? x : p->x, p->beta, y ? y : p->y);
    if (status == SPK_OK)
        status = spki_put_back(p->y, a->crs.rows, y);
    free(x);
    free(y);
    return status;
}

void spki_offload_forget(spki_offload *offload)
{
    offload->placed[0] = offload->placed[1] = SPK_DEVICE_AUTO;
    spki_offload_drop_values(offload);
}

void spki_offload_drop_values(spki_offload *offload)
{
    spki_device_matrix *packed = atomic_exchange(&offload->packed, NULL);
    if (packed)
        spki_get_device()->spmv->destroy(packed);
}

#include "lib/region/protected.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static const double FLOAT_TOLERANCE = 1e-4, DOUBLE_TOLERANCE = 1e-10;

typedef struct spki_block {
    struct spki_block *next;
    void *data, *before, *reference; /* the last is NULL if there is no check */
    size_t bytes;
    spk_check check;
} block;

static size_t element_bytes(spk_check check)
{
    if (check == SPK_CHECK_FLOAT)
        return sizeof(float);
    return check == SPK_CHECK_DOUBLE ? sizeof(double) : 1;
}

static void release_block(block *b)
{
    free(b->before);
    free(b->reference);
    free(b);
}

spk_status spki_protect(spki_protected *all, void *data, int64_t bytes, spk_check check)
{
    if ((unsigned)check > SPK_CHECK_DOUBLE)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "check is %d, which is no SPK_CHECK_", (int)check);
    if (bytes < 0 || (size_t)bytes % element_bytes(check) != 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "bytes is %" PRId64 "; it must be zero or a positive multiple of %zu",
                         bytes, element_bytes(check));
    if (bytes == 0)
        return SPK_OK;
    if (!data)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "data is NULL");
    block *b = spki_alloc(1, sizeof *b);
    if (!b)
        return SPK_OUT_OF_MEMORY;
    *b = (block){.next = all->blocks, .data = data, .bytes = (size_t)bytes, .check = check};
    b->before = spki_alloc(bytes, 1);
    b->reference = check == SPK_CHECK_NONE ? NULL : spki_alloc(bytes, 1);
    if (!b->before || (check != SPK_CHECK_NONE && !b->reference)) {
        release_block(b);
        return SPK_OUT_OF_MEMORY;
    }
    memcpy(b->before, data, b->bytes);
    all->blocks = b;
    all->bytes += bytes;
    all->has_reference = false;
    return SPK_OK;
}

static double element(const block *b, const void *array, size_t i)
{
    return b->check == SPK_CHECK_FLOAT ? ((const float *)array)[i] : ((const double *)array)[i];
}

/* Only what the body changed sets the scale: the rest may be padding, or a huge fill value. */
void spki_widen_gap(spki_gap *gap, double before, double right, double got)
{
    if (isfinite(right) && right != before)
        gap->largest = fmax(gap->largest, fabs(right));
    if (got != right && !(isnan(got) && isnan(right)))
        gap->error =
            isfinite(got) && isfinite(right) ? fmax(gap->error, fabs(got - right)) : INFINITY;
}

bool spki_gap_is_small(spki_gap gap, spk_check check, double tolerance)
{
    const double usual = check == SPK_CHECK_FLOAT ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
    return isfinite(gap.error) && gap.error <= (tolerance > 0 ? tolerance : usual) * gap.largest;
}

static bool is_close(const block *b, double tolerance)
{
    spki_gap gap = {0};
    for (size_t i = 0; i < b->bytes / element_bytes(b->check); i++)
        spki_widen_gap(&gap, element(b, b->before, i), element(b, b->reference, i),
                       element(b, b->data, i));
    return spki_gap_is_small(gap, b->check, tolerance);
}

bool spki_protected_agrees(spki_protected *all, double tolerance)
{
    const spki_fp_mode callers = spki_fp_get();
    spki_fp_set_default();
    bool agrees = true;
    for (const block *b = all->blocks; b && agrees; b = b->next) {
        if (b->reference && !all->has_reference)
            memcpy(b->reference, b->data, b->bytes);
        else if (b->reference && memcmp(b->data, b->reference, b->bytes) != 0)
            agrees = b->check != SPK_CHECK_BITS && is_close(b, tolerance);
    }
    all->has_reference = true;
    spki_fp_set(callers);
    return agrees;
}

void spki_protected_copy(const spki_protected *all)
{
    for (const block *b = all->blocks; b; b = b->next)
        memcpy(b->before, b->data, b->bytes);
}

void spki_protected_restore(const spki_protected *all)
{
    for (const block *b = all->blocks; b; b = b->next)
        memcpy(b->data, b->before, b->bytes);
}

void spki_protected_release(spki_protected *all)
{
    for (block *b = all->blocks, *next; b; b = next) {
        next = b->next;
        release_block(b);
    }
    *all = (spki_protected){0};
}

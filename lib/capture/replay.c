#include "lib/capture/replay.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/autotune/race.h"
#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static bool are_alike(const spk_argument *a, const spk_argument *b)
{
    return strcmp(a->name, b->name) == 0 && a->element == b->element && a->size == b->size &&
           a->access == b->access && !a->is_array == !b->is_array;
}

spk_status spki_check_signature(const spki_captured *c, int count, const spk_argument expected[])
{
    if (c->count != count)
        return SPKI_FAIL(SPK_BAD_FILE, "the capture, of %s, has %d arguments, and this driver %d",
                         c->name, c->count, count);
    for (const spk_argument *a = c->arguments, *b = expected; b < expected + count; a++, b++)
        if (!are_alike(a, b))
            return SPKI_FAIL(SPK_BAD_FILE,
                             "the capture, of %s, has %s %s%s %s (%d bytes each) where this driver "
                             "has %s %s%s %s (%d)",
                             c->name, a->type, a->name, a->is_array ? "[]" : "",
                             spki_access_name(a->access), a->size, b->type, b->name,
                             b->is_array ? "[]" : "", spki_access_name(b->access), b->size);
    return SPK_OK;
}

spk_status spki_override(spki_captured *c, const char *setting)
{
    const size_t length = strcspn(setting, "=");
    if (!setting[length])
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--set takes NAME=VALUE, not \"%s\"", setting);
    for (int i = 0; i < c->count; i++) {
        const spk_argument *a = &c->arguments[i];
        if (strlen(a->name) != length || memcmp(a->name, setting, length) != 0)
            continue;
        const spk_status status = spki_set_scalar(a, setting + length + 1);
        if (status != SPK_OK)
            return status;
        spki_captured_block *b = &c->blocks[i];
        b->checksum = spki_checksum(0, b->start, b->bytes);
        if (b->before)
            memcpy(b->before, b->start, (size_t)b->bytes);
        return SPK_OK;
    }
    spki_set_error("the capture has no \"%.*s\"; its scalars are:", (int)length, setting);
    for (int i = 0; i < c->count; i++)
        if (!c->arguments[i].is_array)
            spki_set_error("%s %s", spk_last_error(), c->arguments[i].name);
    return SPK_INVALID_ARGUMENT;
}

int spk_replay_fits(const spk_argument *array, int64_t least, int64_t needed)
{
    if (needed < least)
        spki_set_error("%s would have a negative length or subscript", array->name);
    else if (needed > array->count)
        spki_set_error("that would overrun %s: it needs %" PRId64
                       " elements, and the capture has %" PRId64,
                       array->name, needed, array->count);
    return needed >= least && needed <= array->count;
}

static long double magnitude(const spk_argument *a, const char *element)
{
    long double most = 0;
    for (int part = 0; part < spki_parts_of(a); part++) {
        const long double value = fabsl(spki_load_number(a, element, part));
        most = isfinite(value) && value > most ? value : most;
    }
    return most;
}

/* Of an argument in a block that is written. */
static const char *before_of(const spki_captured *c, int i)
{
    return c->blocks[c->rows[i].owner].before + c->rows[i].offset;
}

/* What the captured call did not write may be rubbish, of any size, so it sets no scale. */
static void survey(const spki_captured *c, int i, spki_comparison *result)
{
    const spk_argument *a = &c->arguments[i];
    const char *before = before_of(c, i);
    for (int64_t at = 0; at < a->count * a->size; at += a->size) {
        if (memcmp(before + at, c->after[i] + at, (size_t)a->size) != 0) {
            result->changed++;
            result->scale = fmaxl(result->scale, magnitude(a, c->after[i] + at));
        }
    }
}

/* A NaN matches any NaN and nothing else. */
static long double distance(const spk_argument *a, const char *got, const char *expected)
{
    long double most = spki_parts_of(a) == 0 ? INFINITY : 0;
    for (int part = 0; part < spki_parts_of(a); part++) {
        const long double x = spki_load_number(a, got, part);
        const long double y = spki_load_number(a, expected, part);
        if (x != y && !(isnan(x) && isnan(y)))
            most = fmaxl(most, isfinite(x) && isfinite(y) ? fabsl(x - y) : INFINITY);
    }
    return most;
}

static void compare(const spk_argument *a, const char *after, double tolerance, spki_comparison *r)
{
    const bool is_exact = a->element != SPK_ELEMENT_REAL && a->element != SPK_ELEMENT_COMPLEX;
    if (memcmp(a->data, after, (size_t)(a->count * a->size)) == 0)
        return;
    for (int64_t i = 0; i < a->count; i++) {
        const char *got = (const char *)a->data + i * a->size, *expected = after + i * a->size;
        const long double off =
            memcmp(got, expected, (size_t)a->size) == 0 ? 0 : distance(a, got, expected);
        if (off == 0)
            continue;
        const long double scale = fmaxl(r->scale, magnitude(a, expected));
        const bool is_wrong = is_exact || isinf(off) || off > tolerance * scale;
        if (is_wrong && r->wrong++ == 0)
            r->first = i;
        if (off > r->difference || (is_wrong && r->wrong == 1)) {
            r->worst = i;
            r->difference = (double)off;
            r->relative = scale > 0 ? (double)(off / scale) : INFINITY;
        }
    }
    if (r->difference > 0 || r->wrong > 0) {
        spki_element_text(a, (const char *)a->data + r->worst * a->size, r->got);
        spki_element_text(a, after + r->worst * a->size, r->expected);
    }
}

static void judge_outputs(const spki_captured *c, spki_replay *replay)
{
    for (int i = 0; i < c->count; i++) {
        if (c->after[i] && replay->of[i].wrong == 0)
            compare(&c->arguments[i], c->after[i], replay->tolerance, &replay->of[i]);
        replay->matches &= replay->of[i].wrong == 0;
    }
}

static spk_status checksum_now(const spki_captured *c, const spki_staged *device, int owner,
                               uint64_t *sum)
{
    if (device && c->rows[owner].is_array)
        return spki_staged_checksum(c, device, owner, sum);
    *sum = spki_checksum(0, c->blocks[owner].start, c->blocks[owner].bytes);
    return SPK_OK;
}

/* Most inputs have no second copy, so a change shows only in a checksum. One that shares a block
 * with an output has, and must equal it once the outputs are put back. */
static spk_status judge_inputs(const spki_captured *c, spki_replay *replay, int run)
{
    for (int i = 0; i < c->count; i++)
        if (c->after[i])
            memcpy(c->arguments[i].data, before_of(c, i), (size_t)spki_row_bytes(&c->rows[i]));
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < c->count; i++) {
        const spki_captured_block *b = &c->blocks[c->rows[i].owner];
        bool *overwritten = &replay->of[i].overwritten;
        uint64_t sum = b->checksum;
        if (b->before && !c->after[i])
            *overwritten = memcmp(c->arguments[i].data, before_of(c, i),
                                  (size_t)spki_row_bytes(&c->rows[i])) != 0;
        else if (!b->before && c->rows[i].owner == i)
            status = checksum_now(c, replay->device, i, &sum);
        *overwritten |= sum != b->checksum;
        if (*overwritten) {
            replay->matches = false;
            replay->repeat = run + 1; /* a spoilt length or index could make the next one crash */
        }
    }
    return status;
}

static spk_status run_once(const spki_captured *c, spk_replay_kernel kernel,
                           const spki_staged *device, int run, double *seconds)
{
    for (const spki_captured_block *b = c->blocks; b < c->blocks + c->count; b++)
        if (b->before)
            memcpy(b->start, b->before, (size_t)b->bytes);
    if (device)
        return spki_launch_staged(c, device, run == 0, seconds);
    const int64_t start = spki_nanoseconds();
    kernel(c->arguments);
    *seconds = 1e-9 * (double)(spki_nanoseconds() - start);
    return SPK_OK;
}

/* Runs are timed one by one, and not in the tuner's batches, as each needs its inputs put back. */
spk_status spki_run_replay(const spki_captured *c, spk_replay_kernel kernel, spki_replay *replay)
{
    double *seconds = spki_alloc(replay->repeat, sizeof *seconds);
    if (!seconds)
        return SPK_OUT_OF_MEMORY;
    for (int i = 0; i < c->count; i++) {
        replay->has_outputs |= c->after[i] != NULL;
        if (c->after[i])
            survey(c, i, &replay->of[i]);
    }
    replay->matches = replay->has_outputs;
    spk_status status = SPK_OK;
    for (int run = 0; status == SPK_OK && run < replay->repeat; run++) {
        status = run_once(c, kernel, replay->device, run, &seconds[run]);
        if (status == SPK_OK)
            judge_outputs(c, replay);
        if (status == SPK_OK && (run == 0 || run == replay->repeat - 1))
            status = judge_inputs(c, replay, run);
    }
    if (status == SPK_OK) {
        replay->median = spki_median(replay->repeat, seconds);
        replay->least = seconds[0];
    }
    replay->matches &= status == SPK_OK;
    free(seconds);
    return status;
}

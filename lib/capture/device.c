#include "lib/capture/device.h"

#include "lib/core/memory.h"
#include "lib/core/status.h"

spk_status spki_device_status(const char *reason, const char *what, const char *name)
{
    return reason ? SPKI_FAIL(SPK_DEVICE_ERROR, "%s%s: %s", what, name, reason) : SPK_OK;
}

static bool is_on_device(const spki_captured *c, int i)
{
    return c->rows[i].is_array && c->rows[i].owner == i;
}

static char *start_of(const spki_captured *c, const spki_staged *s, int owner)
{
    return (char *)s->memory[owner] + c->rows[owner].phase;
}

spk_status spki_stage(const spki_captured *c, spki_staged *s)
{
    s->chunk = spki_alloc(SPKI_CAPTURE_CHUNK, 1);
    if (!s->chunk)
        return SPK_OUT_OF_MEMORY;
    spk_status status = spki_device_status(s->hooks->wait(NULL), "there is no usable GPU", "");
    for (int i = 0; status == SPK_OK && i < c->count; i++) {
        const size_t bytes = (size_t)c->blocks[i].bytes + SPKI_KEPT_ALIGNMENT;
        if (is_on_device(c, i))
            status = spki_device_status(s->hooks->allocate(&s->memory[i], bytes),
                                        "the GPU has no room for ", c->arguments[i].name);
    }
    for (int i = 0; status == SPK_OK && i < c->count; i++) {
        s->arguments[i] = c->arguments[i];
        if (c->rows[i].is_array)
            s->arguments[i].data = start_of(c, s, c->rows[i].owner) + c->rows[i].offset;
    }
    return status;
}

void spki_unstage(spki_staged *s)
{
    for (int i = 0; i < SPKI_COUNT(s->memory); i++)
        if (s->memory[i])
            s->hooks->release(s->memory[i]);
    free(s->chunk);
}

static spk_status copy(const spki_staged *s, int owner, void *to, const void *from, int64_t bytes)
{
    return spki_device_status(s->hooks->copy(to, from, (size_t)bytes, NULL), "cannot copy ",
                              s->arguments[owner].name);
}

spk_status spki_launch_staged(const spki_captured *c, const spki_staged *s, bool is_first,
                              double *seconds)
{
    const spki_captured_block *b = c->blocks;
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < c->count; i++)
        if (is_on_device(c, i) && (is_first || b[i].before))
            status = copy(s, i, start_of(c, s, i), b[i].start, b[i].bytes);
    if (status == SPK_OK)
        status = spki_device_status(s->launcher(s->arguments, &s->launch, seconds),
                                    "the launch failed", "");
    for (int i = 0; status == SPK_OK && i < c->count; i++)
        if (is_on_device(c, i) && b[i].before)
            status = copy(s, i, b[i].start, start_of(c, s, i), b[i].bytes);
    return status;
}

spk_status spki_staged_checksum(const spki_captured *c, const spki_staged *s, int owner,
                                uint64_t *sum)
{
    const int64_t bytes = c->blocks[owner].bytes;
    *sum = 0;
    for (int64_t done = 0; done < bytes; done += SPKI_CAPTURE_CHUNK) {
        const int64_t piece = spki_next_piece(bytes, done);
        const spk_status status = copy(s, owner, s->chunk, start_of(c, s, owner) + done, piece);
        if (status != SPK_OK)
            return status;
        *sum = spki_checksum(*sum, s->chunk, piece);
    }
    return SPK_OK;
}

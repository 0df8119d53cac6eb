#include "lib/capture/read.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "lib/capture/launch.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/io/channel.h"

typedef struct {
    spki_channel channel;
    int64_t position;
    uint64_t checksum;       /* of the last section */
    const char *part, *name; /* of the section, for messages */
    char *chunk;             /* takes what is not kept */
    bool with_arrays;
} reader;

static spk_status get_bytes(reader *r, void *to, int64_t bytes)
{
    size_t got;
    const spk_status status = spki_channel_read(&r->channel, to, (size_t)bytes, &got);
    r->position += (int64_t)got;
    if (status == SPK_OK && (int64_t)got < bytes)
        return SPKI_FAIL(SPK_BAD_FILE, "the capture is truncated after %" PRId64 " bytes, in %s%s",
                         r->position, r->part, r->name);
    return status;
}

static spk_status check_sum(reader *r)
{
    uint64_t stored;
    const spk_status status = get_bytes(r, &stored, sizeof stored);
    if (status == SPK_OK && stored != r->checksum)
        return SPKI_FAIL(SPK_BAD_FILE, "the capture is corrupt: the checksum of %s%s is wrong",
                         r->part, r->name);
    return status;
}

/* `to` may be NULL. */
static spk_status get_section(reader *r, const char *part, const char *name, void *to,
                              int64_t bytes)
{
    r->part = part;
    r->name = name;
    r->checksum = 0;
    for (int64_t done = 0; done < bytes; done += SPKI_CAPTURE_CHUNK) {
        const int64_t piece = spki_next_piece(bytes, done);
        char *place = to ? (char *)to + done : r->chunk;
        const spk_status status = get_bytes(r, place, piece);
        if (status != SPK_OK)
            return status;
        r->checksum = spki_checksum(r->checksum, place, piece);
    }
    return check_sum(r);
}

static spk_status impossible(const reader *r)
{
    return SPKI_FAIL(SPK_BAD_FILE, "the capture is corrupt: %s cannot be right", r->part);
}

/* The version comes before the checksum, which a later format may compute otherwise. */
static spk_status get_head(reader *r, spki_capture_head *head)
{
    spk_status status = get_bytes(r, head, sizeof *head);
    const size_t seen = r->position < 8 ? (size_t)r->position : 8;
    if (memcmp(head->magic, SPKI_CAPTURE_MAGIC, seen) != 0)
        return SPKI_FAIL(SPK_BAD_FILE, "this is not a capture: it does not start with SPKCAPT");
    if (status != SPK_OK)
        return status;
    if (head->order_mark == __builtin_bswap32(SPKI_ORDER_MARK))
        return SPKI_FAIL(SPK_UNSUPPORTED, "the capture is from a machine of the other byte order");
    if (head->order_mark == SPKI_ORDER_MARK && head->version > SPK_CAPTURE_VERSION)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the capture has format version %" PRIu32
                         ", and libspkernels %s reads version %d: use a newer one",
                         head->version, SPK_VERSION, SPK_CAPTURE_VERSION);
    r->checksum = spki_checksum(0, head, sizeof *head);
    status = check_sum(r);
    const bool is_sound = head->order_mark == SPKI_ORDER_MARK && head->version > 0 &&
                          head->count <= SPK_CAPTURE_MAX_ARGUMENTS && head->is_launch <= 1 &&
                          head->text_bytes <= SPKI_MAX_TEXT_BYTES;
    return status == SPK_OK && !is_sound ? impossible(r) : status;
}

static spk_status get_shape(reader *r, spk_launch *launch)
{
    const spk_status status = get_section(r, "its launch", "", launch, SPKI_SHAPE_BYTES);
    return status == SPK_OK && !spki_shape_is_sound(launch) ? impossible(r) : status;
}

static bool has_sound_place(const spki_captured *c, int i)
{
    const spki_capture_row *row = &c->rows[i];
    if (row->owner == i)
        return row->offset == 0 && row->phase < SPKI_KEPT_ALIGNMENT;
    return row->owner >= 0 && row->owner < c->count && c->rows[row->owner].owner == row->owner &&
           row->is_array && c->rows[row->owner].is_array && row->offset >= 0 &&
           row->offset <= SPKI_MAX_ARGUMENT_BYTES;
}

static spk_status get_table(reader *r, spki_captured *c)
{
    c->count = (int)c->head.count;
    const spk_status status =
        get_section(r, "its table", "", c->rows, c->count * (int64_t)sizeof *c->rows);
    for (int i = 0; status == SPK_OK && i < c->count; i++) {
        const spki_capture_row *row = &c->rows[i];
        if (!spki_row_is_sound(row) || !has_sound_place(c, i))
            return impossible(r);
        c->arguments[i] = (spk_argument){.element = row->element,
                                         .size = row->size,
                                         .access = row->access,
                                         .is_array = row->is_array != 0,
                                         .count = row->count};
    }
    return status;
}

static const char *next_text(const char **rest)
{
    const char *text = *rest;
    *rest += strlen(text) + 1;
    return text;
}

static spk_status get_names(reader *r, spki_captured *c)
{
    const uint32_t bytes = c->head.text_bytes;
    const char *rest = c->texts = spki_alloc(bytes, 1);
    const spk_status status =
        rest ? get_section(r, "its names", "", c->texts, bytes) : SPK_OUT_OF_MEMORY;
    if (status != SPK_OK)
        return status;
    int texts = 0;
    for (uint32_t i = 0; i < bytes; i++)
        texts += rest[i] == '\0';
    if (texts != 2 + 2 * c->count)
        return impossible(r);
    c->name = next_text(&rest);
    c->kernel = next_text(&rest);
    for (int i = 0; i < c->count; i++) {
        c->arguments[i].name = next_text(&rest);
        c->arguments[i].type = next_text(&rest);
    }
    return SPK_OK;
}

static spk_status get_block(reader *r, spki_captured *c, int owner)
{
    spki_captured_block *b = &c->blocks[owner];
    b->bytes = spki_block_bytes(c->count, c->rows, owner);
    if (r->with_arrays || !c->rows[owner].is_array) {
        b->memory = spki_alloc(c->rows[owner].phase + b->bytes, 1);
        if (!b->memory)
            return SPK_OUT_OF_MEMORY;
        b->start = b->memory + c->rows[owner].phase;
    }
    const spk_status status =
        get_section(r, "the input ", c->arguments[owner].name, b->start, b->bytes);
    b->checksum = r->checksum;
    for (int i = 0; b->start && i < c->count; i++)
        if (c->rows[i].owner == owner)
            c->arguments[i].data = b->start + c->rows[i].offset;
    return status;
}

static spk_status get_output(reader *r, spki_captured *c, int i)
{
    spki_captured_block *b = &c->blocks[c->rows[i].owner];
    const int64_t bytes = spki_row_bytes(&c->rows[i]);
    if (r->with_arrays && !b->before) {
        b->before = spki_alloc(b->bytes, 1);
        if (!b->before)
            return SPK_OUT_OF_MEMORY;
        memcpy(b->before, b->start, (size_t)b->bytes);
    }
    c->after[i] = r->with_arrays ? spki_alloc(bytes, 1) : NULL;
    if (r->with_arrays && !c->after[i])
        return SPK_OUT_OF_MEMORY;
    return get_section(r, "the output ", c->arguments[i].name, c->after[i], bytes);
}

static spk_status get_capture(reader *r, spki_captured *c)
{
    spk_status status = spki_channel_start_reading(&r->channel);
    if (status == SPK_OK)
        status = get_head(r, &c->head);
    if (status == SPK_OK && c->head.is_launch)
        status = get_shape(r, &c->launch);
    if (status == SPK_OK)
        status = get_table(r, c);
    if (status == SPK_OK)
        status = get_names(r, c);
    for (int i = 0; status == SPK_OK && i < c->count; i++)
        status = c->rows[i].owner == i ? get_block(r, c, i) : SPK_OK;
    for (int i = 0; status == SPK_OK && i < c->count; i++)
        status = c->rows[i].access & SPK_ACCESS_W ? get_output(r, c, i) : SPK_OK;
    size_t more = 0;
    if (status == SPK_OK)
        status = spki_channel_read(&r->channel, r->chunk, 1, &more);
    if (more > 0)
        return SPKI_FAIL(SPK_BAD_FILE, "the capture is corrupt: more follows its %" PRId64 " bytes",
                         r->position);
    return status;
}

spk_status spki_read_capture(const char *path, bool with_arrays, spki_captured **out)
{
    reader r = {.part = "its head", .name = "", .with_arrays = with_arrays};
    *out = NULL;
    r.channel.descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (r.channel.descriptor < 0)
        return spki_name_file(spki_fail_with_errno("read"), path, path);
    *out = spki_alloc_zeroed(1, sizeof **out);
    r.chunk = spki_alloc(SPKI_CAPTURE_CHUNK, 1);
    const spk_status status = *out && r.chunk ? get_capture(&r, *out) : SPK_OUT_OF_MEMORY;
    (void)spki_channel_end(&r.channel);
    (void)close(r.channel.descriptor);
    free(r.chunk);
    return spki_name_file(status, path, path);
}

void spki_free_captured(spki_captured *captured)
{
    if (!captured)
        return;
    for (int i = 0; i < captured->count; i++) {
        free(captured->blocks[i].memory);
        free(captured->blocks[i].before);
        free(captured->after[i]);
    }
    free(captured->texts);
    free(captured);
}

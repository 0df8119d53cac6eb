/* Writing a capture, straight from the program's arrays. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/capture/device.h"
#include "lib/capture/launch.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/text.h"
#include "lib/io/output.h"

struct spk_capture {
    spki_output output;
    char path[PATH_MAX], name[256];
    uint64_t room; /* past the limit on file size, a write would kill the program */
    int count;
    spk_argument arguments[SPK_CAPTURE_MAX_ARGUMENTS];
    spki_capture_row rows[SPK_CAPTURE_MAX_ARGUMENTS];
    spk_launch launch;
    spk_capture_device device;
    char *chunk; /* arrays pass through it from the device; NULL unless this is a launch */
};

/* What a caller says of a call. Only a launch has the last two. */
typedef struct {
    const spk_capture_site *site;
    const char *name, *path, *kernel;
    int count;
    const spk_argument *arguments;
    const spk_launch *launch;
    const spk_capture_device *device;
} request;

static spk_status describe(const spk_argument *a, int index, spki_capture_row *row)
{
    if (!a->name || !a->type)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "argument %d lacks a name or a type", index + 1);
    *row = (spki_capture_row){.count = a->count,
                              .size = a->size,
                              .owner = index,
                              .element = (uint8_t)a->element,
                              .access = (uint8_t)a->access,
                              .is_array = a->is_array != 0,
                              .phase = (uintptr_t)a->data % SPKI_KEPT_ALIGNMENT};
    if (!spki_row_is_sound(row))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s has an impossible length (%" PRId64 "), size (%d) or access (%d)",
                         a->name, a->count, a->size, (int)a->access);
    if (!a->data && a->count > 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL, but its length is %" PRId64, a->name,
                         a->count);
    return SPK_OK;
}

static uintptr_t start_of(const spk_capture *c, int i)
{
    return (uintptr_t)c->arguments[i].data;
}

static bool overlap(const spk_capture *c, int i, int j)
{
    return c->rows[i].count > 0 && c->rows[j].count > 0 &&
           start_of(c, i) < start_of(c, j) + (uintptr_t)spki_row_bytes(&c->rows[j]) &&
           start_of(c, j) < start_of(c, i) + (uintptr_t)spki_row_bytes(&c->rows[i]);
}

/* A driver keeps scalars in variables of its own, where no array can reach them. */
static spk_status join(spk_capture *c, int i, int j)
{
    spki_capture_row *rows = c->rows;
    if (!rows[i].is_array || !rows[j].is_array)
        return (rows[i].access | rows[j].access) & SPK_ACCESS_W
                   ? SPKI_FAIL(SPK_UNSUPPORTED, "%s and %s overlap: describe both as arrays",
                               c->arguments[j].name, c->arguments[i].name)
                   : SPK_OK;
    const int a = rows[i].owner, b = rows[j].owner;
    const int owner = start_of(c, a) < start_of(c, b) ? a : b;
    for (int k = 0; k <= i; k++) {
        if (rows[k].owner == a || rows[k].owner == b) {
            rows[k].owner = owner;
            rows[k].offset = (int64_t)(start_of(c, k) - start_of(c, owner));
        }
    }
    return SPK_OK;
}

static spk_status lay_out(spk_capture *c)
{
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < c->count; i++) {
        status = describe(&c->arguments[i], i, &c->rows[i]);
        for (int j = 0; status == SPK_OK && j < i; j++)
            status = overlap(c, i, j) ? join(c, i, j) : SPK_OK;
    }
    return status;
}

/* Each piece is written before it is summed: the system refuses an address at which a load would
 * end the program. */
static spk_status put_piece(spk_capture *c, const char *what, const char *from, int64_t bytes,
                            uint64_t *sum)
{
    const spk_status status = spki_channel_write(&c->output.channel, from, (size_t)bytes);
    if (status != SPK_OK && errno == EFAULT)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s leaves the program's memory: is its length right?", what);
    if (status == SPK_OK)
        *sum = spki_checksum(*sum, from, bytes);
    return status;
}

static spk_status put_from_device(spk_capture *c, const char *what, const char *from, int64_t bytes,
                                  uint64_t *sum)
{
    const char *reason = c->device.copy(c->chunk, from, (size_t)bytes, c->launch.stream);
    if (reason)
        return SPKI_FAIL(SPK_DEVICE_ERROR, "cannot copy %s (%s): is its length right?", what,
                         reason);
    return put_piece(c, what, c->chunk, bytes, sum);
}

static spk_status put(spk_capture *c, const char *what, const void *data, int64_t bytes,
                      bool is_array)
{
    uint64_t sum = 0;
    if ((uint64_t)bytes + sizeof sum > c->room)
        return SPKI_FAIL(SPK_TOO_LARGE, "it would pass the limit on file size (ulimit -f)");
    c->room -= (uint64_t)bytes + sizeof sum;
    for (int64_t done = 0; done < bytes; done += SPKI_CAPTURE_CHUNK) {
        const int64_t piece = spki_next_piece(bytes, done);
        const spk_status status = (is_array && c->chunk ? put_from_device : put_piece)(
            c, what, (const char *)data + done, piece, &sum);
        if (status != SPK_OK)
            return status;
    }
    return spki_channel_write(&c->output.channel, (const char *)&sum, sizeof sum);
}

static spk_status put_description(spk_capture *c, int64_t call, const char *name,
                                  const char *kernel)
{
    size_t bytes = strlen(name) + strlen(kernel) + 2;
    for (int i = 0; i < c->count; i++)
        bytes += strlen(c->arguments[i].name) + strlen(c->arguments[i].type) + 2;
    if (bytes > SPKI_MAX_TEXT_BYTES)
        return SPKI_FAIL(SPK_TOO_LARGE, "its names take over %d bytes", SPKI_MAX_TEXT_BYTES);
    char *texts = spki_alloc((int64_t)bytes, 1);
    if (!texts)
        return SPK_OUT_OF_MEMORY;
    char *end = stpcpy(stpcpy(texts, name) + 1, kernel) + 1;
    for (int i = 0; i < c->count; i++)
        end = stpcpy(stpcpy(end, c->arguments[i].name) + 1, c->arguments[i].type) + 1;
    spki_capture_head head = {.order_mark = SPKI_ORDER_MARK,
                              .version = SPK_CAPTURE_VERSION,
                              .call = call,
                              .count = (uint16_t)c->count,
                              .is_launch = c->chunk != NULL,
                              .text_bytes = (uint32_t)bytes};
    memcpy(head.magic, SPKI_CAPTURE_MAGIC, sizeof head.magic);
    spk_status status = put(c, "the head", &head, sizeof head, false);
    if (status == SPK_OK && head.is_launch)
        status = put(c, "the launch", &c->launch, SPKI_SHAPE_BYTES, false);
    if (status == SPK_OK)
        status = put(c, "the table", c->rows, c->count * (int64_t)sizeof *c->rows, false);
    if (status == SPK_OK)
        status = put(c, "the names", texts, (int64_t)bytes, false);
    free(texts);
    return status;
}

/* A pipe could stall the program or kill it, and standard output is among its results. */
static spk_status open_file(spk_capture *c)
{
    struct stat file;
    if (strcmp(c->path, "-") == 0 || (stat(c->path, &file) == 0 && !S_ISREG(file.st_mode)))
        return SPKI_FAIL(SPK_IO_ERROR, "that is not a regular file");
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    (void)getrlimit(RLIMIT_FSIZE, &limit);
    c->room = limit.rlim_cur;
    return spki_output_open(&c->output, c->path);
}

static spk_status start(spk_capture *c, int64_t call, const char *name, const char *kernel)
{
    spk_status status = lay_out(c);
    if (status == SPK_OK)
        status = open_file(c);
    if (status == SPK_OK)
        status = put_description(c, call, name, kernel);
    for (int i = 0; status == SPK_OK && i < c->count; i++)
        if (c->rows[i].owner == i)
            status = put(c, c->arguments[i].name, c->arguments[i].data,
                         spki_block_bytes(c->count, c->rows, i), c->rows[i].is_array);
    return status;
}

static spk_status announce(spk_status status, const char *name, const char *path)
{
    if (status != SPK_OK)
        fprintf(stderr, "spkernels: %s is not captured in %s: %s\n", name ? name : "NULL",
                path ? path : "NULL", spk_last_error());
    return status;
}

static spk_status wait_for_stream(const spk_capture *c, const char *failure)
{
    return spki_device_status(c->device.wait(c->launch.stream), failure, "");
}

static spk_status take_launch(spk_capture *c, const request *r)
{
    char shape[SPKI_SHAPE_TEXT];
    if (!spki_shape_is_sound(r->launch))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "no launch can have %s",
                         spki_shape_text(r->launch, shape));
    c->launch = *r->launch;
    c->device = *r->device;
    c->chunk = spki_alloc(SPKI_CAPTURE_CHUNK, 1);
    return c->chunk ? wait_for_stream(c, "cannot wait for the stream before the launch")
                    : SPK_OUT_OF_MEMORY;
}

static spk_status create(const request *r, spk_capture **out)
{
    if (r->count < 0 || r->count > SPK_CAPTURE_MAX_ARGUMENTS)
        return SPKI_FAIL(SPK_TOO_LARGE, "a capture has 0 to %d arguments, not %d",
                         SPK_CAPTURE_MAX_ARGUMENTS, r->count);
    spk_capture *c = *out = spki_alloc_zeroed(1, sizeof *c);
    if (!c)
        return SPK_OUT_OF_MEMORY;
    c->output.channel.descriptor = -1;
    (void)snprintf(c->name, sizeof c->name, "%s", r->name);
    c->count = r->count;
    memcpy(c->arguments, r->arguments, (size_t)r->count * sizeof *r->arguments);
    const spk_status status = spki_expand_path(r->path, c->path);
    return status == SPK_OK && r->launch ? take_launch(c, r) : status;
}

static spk_status begin(const request *r, bool lacks_device, spk_capture **out)
{
    const int callers_errno = errno;
    spk_capture *c = NULL;
    spk_status status =
        r->site && r->name && r->path && r->kernel && r->arguments && out && !lacks_device
            ? create(r, &c)
            : SPKI_FAIL(SPK_INVALID_ARGUMENT, "an argument is NULL");
    if (status == SPK_OK)
        status = start(c, __atomic_load_n(&r->site->wanted, __ATOMIC_RELAXED), r->name, r->kernel);
    if (announce(status, r->name, r->path) != SPK_OK && c) {
        (void)spki_output_close(&c->output, status);
        free(c->chunk);
        free(c);
        c = NULL;
    }
    if (out)
        *out = c;
    errno = callers_errno;
    return status;
}

spk_status spk_capture_begin(const spk_capture_site *site, const char *name, const char *path,
                             const char *kernel, int count, const spk_argument arguments[],
                             spk_capture **out)
{
    return begin(&(request){site, name, path, kernel, count, arguments, NULL, NULL}, false, out);
}

spk_status spk_capture_begin_launch(const spk_capture_site *site, const char *name,
                                    const char *path, const char *kernel, int count,
                                    const spk_argument arguments[], const spk_launch *launch,
                                    const spk_capture_device *device, spk_capture **out)
{
    return begin(&(request){site, name, path, kernel, count, arguments, launch, device},
                 !launch || !device || !device->wait || !device->copy, out);
}

spk_status spk_capture_end(spk_capture *capture)
{
    if (!capture)
        return SPK_OK;
    const int callers_errno = errno;
    spk_status status = capture->chunk ? wait_for_stream(capture, "the launch failed") : SPK_OK;
    for (int i = 0; status == SPK_OK && i < capture->count; i++) {
        const spk_argument *a = &capture->arguments[i];
        if (a->access & SPK_ACCESS_W)
            status = put(capture, a->name, a->data, spki_row_bytes(&capture->rows[i]), a->is_array);
    }
    status = announce(spki_output_close(&capture->output, status), capture->name, capture->path);
    free(capture->chunk);
    free(capture);
    errno = callers_errno;
    return status;
}

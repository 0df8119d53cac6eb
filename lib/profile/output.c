#include "lib/profile/output.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/text.h"
#include "lib/profile/locks.h"
#include "lib/profile/writers.h"

static spk_profile_format format_for(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (dot && strcasecmp(dot, ".csv") == 0)
        return SPK_PROFILE_CSV;
    return dot && strcasecmp(dot, ".json") == 0 ? SPK_PROFILE_JSON : SPK_PROFILE_TABLE;
}

static bool is_file(const char *path)
{
    return path && strcmp(path, "-") != 0;
}

spk_status spki_write_snapshot(const char *pattern, spk_profile_format format,
                               const spki_snapshot *s)
{
    char path[PATH_MAX];
    FILE *out = pattern ? stdout : stderr;
    const char *place = pattern ? "standard output" : "standard error";
    if (is_file(pattern)) {
        const spk_status status = spki_expand_path(pattern, path);
        if (status != SPK_OK)
            return status;
        out = fopen(path, "we");
        place = path;
    }
    if (out) {
        spki_print_profile(out, format == SPK_PROFILE_AUTO ? format_for(pattern) : format, s);
        const bool intact = !ferror(out);
        if ((is_file(pattern) ? fclose(out) : fflush(out)) == 0 && intact)
            return SPK_OK;
    }
    return SPKI_FAIL(SPK_IO_ERROR, "cannot write the profile to %s: %s", place, strerror(errno));
}

static spk_status write_regions(const char *path, spk_profile_format format,
                                const char *const regions[], int count)
{
    spki_snapshot snapshot;
    spk_status status = spki_take_snapshot(regions, count, &snapshot);
    if (status == SPK_OK)
        status = spki_write_snapshot(path, format, &snapshot);
    free(snapshot.rows);
    return status;
}

spk_status spki_check_destination(const char *path, spk_profile_format format)
{
    if ((unsigned)format > SPK_PROFILE_JSON)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%d is not an spk_profile_format", (int)format);
    if (path && strnlen(path, PATH_MAX) == PATH_MAX)
        return SPKI_FAIL(SPK_TOO_LARGE, "the path \"%.40s...\" is too long", path);
    return path && !*path ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "the path is empty") : SPK_OK;
}

spk_status spk_profile_write(const char *path, spk_profile_format format, const char *region)
{
    const spk_status status = spki_check_destination(path, format);
    return status == SPK_OK ? write_regions(path, format, &region, region ? 1 : 0) : status;
}

typedef struct request {
    struct request *next;
    pid_t process; /* a forked child must not overwrite its parent's file */
    char *path;
    spk_profile_format format;
    bool is_whole, is_claimed;
    const char **regions;
    int64_t count, room;
} request;

static request *requests;

static bool is_pending(const request *r)
{
    return r->process == getpid() && !r->is_claimed;
}

static int named_regions(const request *r)
{
    return r->is_whole ? 0 : (int)r->count;
}

/* After the program's own exit handlers. No caller is left to take a status, so it is printed. */
__attribute__((destructor)) static void write_requests(void)
{
    for (const request *r = requests; r; r = r->next)
        if (is_pending(r) &&
            write_regions(r->path, r->format, r->regions, named_regions(r)) != SPK_OK)
            fprintf(stderr, "spkernels: %s\n", spk_last_error());
}

static char *copy_of(const char *text)
{
    const size_t bytes = strlen(text) + 1;
    char *copy = spki_alloc(1, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

static spk_status add_region(request *r, const char *region)
{
    r->is_whole |= !region;
    for (int64_t i = 0; region && i < r->count; i++)
        if (strcmp(r->regions[i], region) == 0)
            return SPK_OK;
    if (r->is_whole)
        return SPK_OK;
    const char **regions = spki_grow(r->regions, r->count, 1, sizeof *regions, &r->room);
    if (!regions)
        return SPK_OUT_OF_MEMORY;
    r->regions = regions;
    regions[r->count] = copy_of(region);
    return regions[r->count] ? (r->count++, SPK_OK) : SPK_OUT_OF_MEMORY;
}

static bool is_for(const request *r, const char *path)
{
    return is_pending(r) && (r->path && path ? strcmp(r->path, path) == 0 : r->path == path);
}

static spk_status add_request(const char *path, spk_profile_format format, const char *region)
{
    for (request *r = requests; r; r = r->next) {
        if (is_for(r, path)) {
            r->format = format;
            return add_region(r, region);
        }
    }
    request *r = spki_alloc(1, sizeof *r);
    if (!r)
        return SPK_OUT_OF_MEMORY;
    *r = (request){requests, getpid(), path ? copy_of(path) : NULL, .format = format};
    if ((path && !r->path) || add_region(r, region) != SPK_OK) {
        free(r->regions);
        free(r->path);
        free(r);
        return SPK_OUT_OF_MEMORY;
    }
    requests = r;
    return SPK_OK;
}

spk_status spk_profile_write_at_exit(const char *path, spk_profile_format format,
                                     const char *region)
{
    spk_status status = spki_check_destination(path, format);
    if (status != SPK_OK)
        return status;
    spki_lock(SPKI_LOCK_REQUESTS);
    status = add_request(path, format, region);
    spki_unlock(SPKI_LOCK_REQUESTS);
    return status;
}

bool spki_pending_destination(spki_destination *to)
{
    spki_lock(SPKI_LOCK_REQUESTS);
    const request *r = requests;
    while (r && !is_pending(r))
        r = r->next;
    if (r) {
        (void)snprintf(to->path, sizeof to->path, "%s", r->path ? r->path : "");
        to->format = r->format;
    }
    spki_unlock(SPKI_LOCK_REQUESTS);
    return r != NULL;
}

spk_status spki_claim_pending(const spki_destination *to, spki_snapshot *snapshot)
{
    spki_lock(SPKI_LOCK_REQUESTS);
    request *r = requests;
    while (r && !is_for(r, *to->path ? to->path : NULL))
        r = r->next;
    if (r)
        r->is_claimed = true;
    spki_unlock(SPKI_LOCK_REQUESTS);
    *snapshot = (spki_snapshot){0};
    return r ? spki_take_snapshot(r->regions, named_regions(r), snapshot) : SPK_OK;
}

#include "lib/mpi/share.h"

#include <inttypes.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

typedef struct {
    spki_inspection found;
    int64_t room;
    spk_status status;
    spki_crossing stray; /* out of range, with its column as given */
} finding;

typedef struct {
    const spki_segment *given;
    const spki_partition *p;
    int parts;
    finding *finding;
} inspecting;

static void note_crossing(const inspecting *job, int64_t row, int64_t slot, finding *f)
{
    const int64_t col = spki_index_at(job->given->col, slot), base = job->given->base;
    if (col < base || col >= job->p->total_rows + base) {
        f->stray = (spki_crossing){row, col, slot};
        f->status = SPK_INVALID_ARGUMENT;
        return;
    }
    spki_crossing *list =
        spki_grow(f->found.crossing, f->found.crossings, 1, sizeof *list, &f->room);
    if (!list) {
        f->status = SPK_OUT_OF_MEMORY;
        return;
    }
    list[f->found.crossings++] = (spki_crossing){row, col - base, slot};
    f->found.crossing = list;
}

static void inspect_rows(void *context, int part)
{
    const inspecting *job = context;
    const int64_t *ptr = job->given->ptr.data, *col = job->given->col.data;
    const int64_t low = job->p->first_row + job->given->base, high = low + job->given->lines;
    const spki_range mine = spki_share(job->given->lines, part, job->parts);
    finding f = {0};
    bool is_unsorted = false, has_lower = false, has_upper = false;
    for (int64_t i = mine.begin; i < mine.end && f.status == SPK_OK; i++) {
        const int64_t begin = ptr[i] - ptr[0], end = ptr[i + 1] - ptr[0];
        if (begin == end)
            continue;
        for (int64_t e = begin + 1; e < end; e++)
            is_unsorted |= col[e] <= col[e - 1];
        int64_t least = col[begin], most = col[end - 1];
        for (int64_t e = begin; is_unsorted && e < end; e++) {
            least = col[e] < least ? col[e] : least;
            most = col[e] > most ? col[e] : most;
        }
        has_lower |= least < low + i;
        has_upper |= most > low + i;
        if (least >= low && most < high)
            continue;
        for (int64_t e = begin; e < end && f.status == SPK_OK; e++)
            if (col[e] < low || col[e] >= high)
                note_crossing(job, job->p->first_row + i, e, &f);
    }
    f.found.is_unsorted = is_unsorted;
    f.found.has_lower = has_lower;
    f.found.has_upper = has_upper;
    job->finding[part] = f;
}

static spk_status explain(const inspecting *job, const finding *f)
{
    if (f->status == SPK_OUT_OF_MEMORY)
        return SPKI_FAIL(f->status, "out of memory: could not list the entries that join ranks");
    const int base = job->given->base;
    return SPKI_FAIL(f->status,
                     "index out of range: row %" PRId64 " has an entry in column %" PRId64
                     ", but the ranks' rows, and so the columns, run from %d to %" PRId64
                     "; check the index base and each rank's count of rows",
                     f->stray.row + base, f->stray.col, base, job->p->total_rows - 1 + base);
}

static spk_status combine(const inspecting *job, spki_inspection *out)
{
    const finding *end = job->finding + job->parts;
    int64_t crossings = 0;
    for (const finding *f = job->finding; f < end; f++) {
        if (f->status != SPK_OK)
            return explain(job, f);
        out->is_unsorted |= f->found.is_unsorted;
        out->has_lower |= f->found.has_lower;
        out->has_upper |= f->found.has_upper;
        crossings += f->found.crossings;
    }
    out->crossing = spki_alloc(crossings, sizeof *out->crossing);
    if (!out->crossing)
        return SPK_OUT_OF_MEMORY;
    for (const finding *f = job->finding; f < end; f++)
        for (int64_t k = 0; k < f->found.crossings; k++)
            out->crossing[out->crossings++] = f->found.crossing[k];
    return SPK_OK;
}

spk_status spki_inspect_share(const spki_segment *given, const spki_partition *p, int parts,
                              spki_inspection *out)
{
    *out = (spki_inspection){0};
    inspecting job = {given, p, parts, spki_alloc(parts, sizeof(finding))};
    if (!job.finding)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(parts, inspect_rows, &job);
    const spk_status status = combine(&job, out);
    for (int part = 0; part < parts; part++)
        free(job.finding[part].found.crossing);
    free(job.finding);
    return status;
}

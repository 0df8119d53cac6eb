#include "lib/mpi/share.h"

#include <inttypes.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

typedef struct {
    spki_inspection found;
    bool has_stray; /* an entry out of range, with its column as given */
    int64_t stray_row, stray_col;
} finding;

typedef struct {
    const spki_segment *given;
    const spki_partition *p;
    int parts;
    int32_t *border; /* each part lists its own from its first row's place */
    finding *finding;
} inspecting;

static void inspect_rows(void *context, int part)
{
    const inspecting *job = context;
    const int64_t *ptr = job->given->ptr.data, *col = job->given->col.data, base = job->given->base;
    const int64_t low = job->p->first_row + base, high = low + job->given->lines;
    const int64_t limit = job->p->total_rows + base;
    const spki_range mine = spki_share(job->given->lines, part, job->parts);
    finding f = {.found.border = job->border + mine.begin};
    bool is_unsorted = false, has_lower = false, has_upper = false;
    for (int64_t i = mine.begin; i < mine.end && !f.has_stray; i++) {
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
        f.found.border[f.found.borders++] = (int32_t)i;
        f.has_stray = least < base || most >= limit;
        f.stray_row = low + i;
        f.stray_col = least < base ? least : most;
    }
    f.found.is_unsorted = is_unsorted;
    f.found.has_lower = has_lower;
    f.found.has_upper = has_upper;
    job->finding[part] = f;
}

static spk_status combine(const inspecting *job, spki_inspection *out)
{
    const int base = job->given->base;
    for (const finding *f = job->finding; f < job->finding + job->parts; f++) {
        if (f->has_stray)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "index out of range: row %" PRId64 " has an entry in column %" PRId64
                             ", but the ranks' rows, and so the columns, run from %d to %" PRId64
                             "; check the index base and each rank's count of rows",
                             f->stray_row, f->stray_col, base, job->p->total_rows - 1 + base);
        out->is_unsorted |= f->found.is_unsorted;
        out->has_lower |= f->found.has_lower;
        out->has_upper |= f->found.has_upper;
        memmove(out->border + out->borders, f->found.border,
                (size_t)f->found.borders * sizeof *out->border);
        out->borders += f->found.borders;
    }
    return SPK_OK;
}

spk_status spki_inspect_share(const spki_segment *given, const spki_partition *p, int parts,
                              spki_inspection *out)
{
    *out = (spki_inspection){.border = spki_alloc(given->lines, sizeof *out->border)};
    inspecting job = {given, p, parts, out->border, spki_alloc(parts, sizeof(finding))};
    spk_status status = SPK_OUT_OF_MEMORY;
    if (job.border && job.finding) {
        spki_for_parts(parts, inspect_rows, &job);
        status = combine(&job, out);
    }
    free(job.finding);
    return status;
}

/* The part of packing that all formats share: staging slices, and owning the streams. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/packer.h"

/* Place 0 belongs to no row. A whole vector is set aside, to keep the rest aligned. */
enum { UNUSED_VALUES = SPKI_MAX_LANES };

typedef struct {
    const spki_view *view;
    spki_range positions;
    int directions;
    spki_packer packer[SPKI_DIRECTIONS];
    spki_staged *staged; /* `room` for each direction, and then the scratch */
    int64_t room;
} staging;

static int32_t row_at(const staging *job, int64_t position)
{
    if (position >= job->positions.end)
        return -1;
    return job->view->row_at ? job->view->row_at[position] : (int32_t)position;
}

/* Renumbered rows lie far apart in the matrix, in an order that the hardware cannot foresee. */
SPKI_PREFETCHER void prefetch_rows(const staging *job, int64_t position)
{
    const spki_view *view = job->view;
    const int64_t ahead = position + 2 * (int64_t)view->lanes;
    if (!view->row_at || ahead + 3 * (int64_t)view->lanes > job->positions.end)
        return;
    for (int l = 0; l < view->lanes; l++) {
        const int32_t soon = view->row_at[ahead + l],
                      later = view->row_at[ahead + 2 * view->lanes + l];
        const int64_t *ptr = view->a->ptr + (soon < 0 ? 0 : soon);
        const int64_t first = ptr[0], length = ptr[1] - first;
        __builtin_prefetch(view->a->ptr + (later < 0 ? 0 : later));
        spki_prefetch_span(view->a->col + first, (size_t)length * sizeof(int32_t));
        spki_prefetch_span(view->slot + first, (size_t)length * sizeof(int32_t));
        __builtin_prefetch(view->position + (later < 0 ? 0 : later));
    }
}

static void stage_whole(const spki_view *view, int32_t length, const int32_t *col, spki_staged *out)
{
    const int32_t *position = view->position;
    for (int32_t k = 0; k < length; k++)
        out[k] = (spki_staged){position ? position[col[k]] : col[k], k};
}

/* Every entry is written to both lists and kept by at most one, so nothing branches on the data. */
static void stage_split(const spki_view *view, int32_t row, int32_t length, const int32_t *col,
                        spki_staged *const out[], int32_t kept[])
{
    const int32_t *position = view->position, *rank = view->rank, own = rank[row];
    int32_t *slot = view->slot + view->a->ptr[row];
    spki_staged *earlier = out[SPKI_FORWARD], *later = out[SPKI_BACKWARD];
    for (int32_t k = 0; k < length; k++) {
        const int32_t other = rank[col[k]];
        *earlier = *later = (spki_staged){position[col[k]], k};
        earlier += other < own;
        later += other > own;
        slot[k] = 0;
    }
    kept[SPKI_FORWARD] = (int32_t)(earlier - out[SPKI_FORWARD]);
    kept[SPKI_BACKWARD] = (int32_t)(later - out[SPKI_BACKWARD]);
}

static bool make_room(staging *job, int64_t entries)
{
    if (entries < job->room)
        return true;
    free(job->staged);
    job->room = 2 * entries + 64;
    job->staged = spki_alloc(job->room, SPKI_DIRECTIONS * sizeof *job->staged +
                                            SPKI_SCRATCH_WORDS * sizeof(int32_t));
    return job->staged && entries < INT32_MAX / 4;
}

static bool stage(staging *job, int32_t number)
{
    const spki_view *view = job->view;
    const spki_crs a = *view->a;
    const int64_t first = job->positions.begin + (int64_t)number * view->lanes;
    int32_t row[SPKI_MAX_LANES], length[SPKI_MAX_LANES];
    int64_t entries = 0;
    prefetch_rows(job, first);
    for (int l = 0; l < view->lanes; l++) {
        row[l] = row_at(job, first + l);
        entries += length[l] = row[l] < 0 ? 0 : (int32_t)(a.ptr[row[l] + 1] - a.ptr[row[l]]);
    }
    if (!make_room(job, entries))
        return false;
    spki_staged *out[SPKI_DIRECTIONS] = {job->staged, job->staged + job->room};
    int32_t longest[SPKI_DIRECTIONS] = {0};
    for (int l = 0; l < view->lanes; l++) {
        const int64_t start = row[l] < 0 ? 0 : a.ptr[row[l]];
        int32_t kept[SPKI_DIRECTIONS] = {length[l], 0};
        if (length[l] > 0 && view->rank)
            stage_split(view, row[l], length[l], a.col + start, out, kept);
        else if (length[l] > 0)
            stage_whole(view, length[l], a.col + start, out[SPKI_FORWARD]);
        for (int d = 0; d < SPKI_DIRECTIONS; d++) {
            job->packer[d].lane[l] = (spki_lane){out[d], view->slot + start, kept[d]};
            longest[d] = kept[d] > longest[d] ? kept[d] : longest[d];
            out[d] += kept[d];
        }
    }
    for (int d = 0; d < SPKI_DIRECTIONS; d++) {
        spki_packer *packer = &job->packer[d];
        packer->number = number;
        packer->first = (int32_t)first;
        packer->longest = longest[d];
        packer->entries = (int32_t)(out[d] - packer->lane[0].entry);
        packer->scratch = (int32_t *)(job->staged + SPKI_DIRECTIONS * job->room);
    }
    return true;
}

static bool for_each_slice(staging *job, bool (*visit)(spki_packer *packer))
{
    for (int32_t number = 0; visit && number < job->packer->slices; number++) {
        if (!stage(job, number))
            return false;
        for (int d = 0; d < job->directions; d++)
            if (!visit(&job->packer[d]))
                return false;
    }
    return true;
}

/* The lowest of a strand's first `words`. */
static int32_t *used_part(const spki_strand *strand, spki_direction direction, int64_t words)
{
    return direction == SPKI_FORWARD ? strand->index : strand->index + strand->room - words;
}

static bool grow(spki_strand *strand, spki_direction direction, int64_t room)
{
    spki_strand larger = *strand;
    larger.room = room;
    larger.index = spki_alloc(room, sizeof *larger.index);
    if (!larger.index)
        return false;
    if (strand->index)
        memcpy(used_part(&larger, direction, strand->words),
               used_part(strand, direction, strand->words),
               (size_t)strand->words * sizeof *larger.index);
    free(strand->index);
    *strand = larger;
    return true;
}

int32_t *spki_claim_index(spki_packer *packer, int64_t words)
{
    spki_strand *strand = &packer->strand;
    if (strand->words + words > strand->room &&
        !grow(strand, packer->direction, 2 * (strand->words + words)))
        return NULL;
    strand->words += words;
    return packer->direction == SPKI_FORWARD ? strand->index + strand->words - words
                                             : used_part(strand, SPKI_BACKWARD, strand->words);
}

spk_status spki_pack_pattern(spki_pack *pack, const spki_format *format, const spki_view *view,
                             spki_range positions, spki_mark *mark)
{
    staging job = {.view = view, .positions = positions, .directions = view->rank ? 2 : 1};
    if (pack->strand[SPKI_FORWARD].values == 0)
        pack->strand[SPKI_FORWARD].values = UNUSED_VALUES;
    bool packed = true;
    for (int d = 0; d < job.directions; d++) {
        spki_packer *packer = &job.packer[d];
        packer->view = view;
        packer->direction = (spki_direction)d;
        packer->strand = pack->strand[d];
        packer->slices =
            (int32_t)((positions.end - positions.begin + view->lanes - 1) / view->lanes);
        /* Room that is never written is never paged in, so a generous start costs nothing. */
        if (!packer->strand.index)
            packed &= grow(&packer->strand, packer->direction,
                           3 * pack->expected_entries / 2 / job.directions + 64);
    }
    packed = packed && for_each_slice(&job, format->measure) && for_each_slice(&job, format->pack);
    free(job.staged);
    bool fits = true;
    for (int d = 0; d < job.directions; d++) {
        const spki_strand *start = d == SPKI_FORWARD ? &pack->strand[d] : &job.packer[d].strand;
        mark->words[d] = start->words;
        mark->values[d] = start->values;
        pack->strand[d] = job.packer[d].strand;
        fits &= pack->strand[d].values <= INT32_MAX;
    }
    if (!packed)
        return SPK_OUT_OF_MEMORY;
    return fits ? SPK_OK : SPK_TOO_LARGE;
}

static int64_t value_size(const spki_pack *pack)
{
    return pack->single ? sizeof(float) : sizeof(double);
}

spk_status spki_pack_allocate(spki_pack *pack, bool single)
{
    const int64_t below = pack->strand[SPKI_BACKWARD].values;
    pack->single = single;
    pack->values =
        spki_alloc_zeroed(below + pack->strand[SPKI_FORWARD].values, (size_t)value_size(pack));
    if (!pack->values)
        return SPK_OUT_OF_MEMORY;
    pack->origin = (char *)pack->values + below * value_size(pack);
    return SPK_OK;
}

spk_status spki_pack_failure(spk_status status)
{
    if (status == SPK_TOO_LARGE)
        spki_set_error("one thread's share of the matrix passes 2^31 values; use more threads");
    else if (status != SPK_OK)
        spki_set_error("out of memory while packing the matrix");
    return status;
}

spki_stream spki_pack_stream(const spki_pack *pack, spki_mark mark, spki_direction direction)
{
    const spki_strand *strand = &pack->strand[direction];
    const int64_t words = mark.words[direction], bytes = mark.values[direction] * value_size(pack);
    if (direction == SPKI_FORWARD)
        return (spki_stream){strand->index + words, (const char *)pack->origin + bytes};
    return (spki_stream){used_part(strand, direction, words), (const char *)pack->origin - bytes};
}

int64_t spki_pack_bytes(const spki_pack *pack)
{
    int64_t bytes = 0;
    for (const spki_strand *s = pack->strand; s < pack->strand + SPKI_DIRECTIONS; s++)
        bytes += s->words * (int64_t)sizeof *s->index + s->values * value_size(pack);
    return bytes;
}

void spki_pack_free(spki_pack *pack)
{
    for (int d = 0; d < SPKI_DIRECTIONS; d++)
        free(pack->strand[d].index);
    free(pack->values);
    *pack = (spki_pack){0};
}

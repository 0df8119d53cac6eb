/* The part of packing that all formats share: staging slices, and owning the streams. */
#include <string.h>

#include "lib/core/inline.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/packer.h"

/* The first places belong to no row. They are a whole vector, to keep the rest aligned. */
enum { UNUSED_VALUES = SPKI_MAX_LANES };

/* A matrix of fewer entries is in the nearer caches already. */
enum { PREFETCHED_ENTRIES = 1 << 16 };

typedef struct {
    spki_view view;
    spki_range positions;
    int directions;
    bool takes_followers, prefetches;
    spki_packer packer[SPKI_DIRECTIONS];
    int64_t start[SPKI_MAX_LANES]; /* of each lane's row in the matrix */
    int32_t length[SPKI_MAX_LANES];
    spki_staged *staged; /* `room` for each direction, and then the scratch */
    int64_t room;
} staging;

/* Renumbered rows lie far apart in the matrix, in an order that the hardware cannot foresee. */
SPKI_ALWAYS_INLINE void prefetch_rows(const spki_view *view, const int32_t *soon,
                                      const int32_t *later)
{
    const spki_crs a = *view->a;
    for (int l = 0; l < view->lanes; l++) {
        if ((soon[l] | later[l]) < 0)
            continue;
        const int64_t first = a.ptr[soon[l]], last = a.ptr[soon[l] + 1];
        __builtin_prefetch(a.ptr + later[l]);
        if (view->position)
            __builtin_prefetch(view->position + later[l]);
        for (int64_t e = first; e < last + 15 && e < first + 48; e += 16) {
            __builtin_prefetch(a.col + (e < last ? e : last));
            __builtin_prefetch(view->slot + (e < last ? e : last));
        }
    }
}

/* Finds the rows of the slice at `first`, and returns their entries. */
static int64_t find_rows(staging *job, int64_t first)
{
    const spki_view *view = &job->view;
    const int64_t lanes = view->lanes, *ptr = view->a->ptr, rows = job->positions.end - first;
    if (job->prefetches && 5 * lanes <= rows)
        prefetch_rows(view, view->row_at + first + 2 * lanes, view->row_at + first + 4 * lanes);
    int64_t entries = 0;
    for (int l = 0; l < lanes; l++) {
        const int64_t row = l >= rows ? -1 : view->row_at ? view->row_at[first + l] : first + l;
        job->start[l] = row < 0 ? 0 : ptr[row];
        entries += job->length[l] = row < 0 ? 0 : (int32_t)(ptr[row + 1] - ptr[row]);
    }
    return entries;
}

static bool follows(const staging *job, int leader, int lane)
{
    const int32_t *position = job->view.position, length = job->length[lane], step = lane - leader;
    const int32_t *lead = job->view.a->col + job->start[leader];
    const int32_t *col = job->view.a->col + job->start[lane];
    if (length != job->length[leader])
        return false;
    for (int32_t k = 0; k < length; k++)
        if ((position ? position[col[k]] - position[lead[k]] : col[k] - lead[k]) != step)
            return false;
    return true;
}

static void stage_whole(const spki_view *view, int32_t length, const int32_t *col, spki_staged *out)
{
    const int32_t *position = view->position;
    for (int32_t k = 0; k < length; k++)
        out[k] = (spki_staged){position ? position[col[k]] : col[k], k};
}

/* Every entry is written to both lists and kept by at most one, so nothing branches on the data. */
static void stage_split(const spki_view *view, int32_t row, int64_t start, int32_t length,
                        spki_staged *const out[], int32_t kept[])
{
    const int32_t *position = view->position, *rank = view->rank, own = rank[row];
    const int32_t *col = view->a->col + start;
    int32_t *slot = view->slot + start;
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
    const spki_view *view = &job->view;
    const int64_t first = job->positions.begin + (int64_t)number * view->lanes;
    if (!make_room(job, find_rows(job, first)))
        return false;
    spki_staged *out[SPKI_DIRECTIONS] = {job->staged, job->staged + job->room};
    int32_t longest[SPKI_DIRECTIONS] = {0};
    uint32_t leaders = 0;
    for (int l = 0, next; l < view->lanes; l = next) {
        const int64_t start = job->start[l];
        int32_t kept[SPKI_DIRECTIONS] = {job->length[l], 0};
        if (job->length[l] > 0 && view->rank)
            stage_split(view, view->row_at[first + l], start, job->length[l], out, kept);
        else if (job->length[l] > 0)
            stage_whole(view, job->length[l], view->a->col + start, out[SPKI_FORWARD]);
        for (next = l + 1; job->takes_followers && next < view->lanes && follows(job, l, next);)
            next++;
        leaders |= 1U << l;
        for (int d = 0; d < SPKI_DIRECTIONS; d++) {
            job->packer[d].lane[l] =
                (spki_staged_row){out[d], view->slot + start, kept[d], next - l - 1};
            longest[d] = kept[d] > longest[d] ? kept[d] : longest[d];
            out[d] += kept[d];
        }
    }
    for (int d = 0; d < SPKI_DIRECTIONS; d++) {
        spki_packer *packer = &job->packer[d];
        packer->number = number;
        packer->first = (int32_t)first;
        packer->leaders = leaders;
        packer->longest = longest[d];
        packer->entries = (int32_t)(out[d] - packer->lane[0].entry);
        packer->scratch = (int32_t *)(job->staged + SPKI_DIRECTIONS * job->room);
    }
    return true;
}

static void place_followers(const staging *job)
{
    SPKI_FOR_BITS (l, job->packer->leaders) {
        const spki_staged_row leader = job->packer->lane[l];
        const int32_t length = job->length[l];
        for (int32_t step = 1; step <= leader.followers; step++) {
            int32_t *slot = job->view.slot + job->start[l + (uint32_t)step];
#pragma omp simd
            for (int32_t k = 0; k < length; k++)
                slot[k] = leader.slot[k] + step;
        }
    }
}

static bool for_each_slice(staging *job, bool (*visit)(spki_packer *packer))
{
    for (int32_t number = 0; visit && number < job->packer->slices; number++) {
        if (!stage(job, number))
            return false;
        for (int d = 0; d < job->directions; d++)
            if (!visit(&job->packer[d]))
                return false;
        if (job->takes_followers)
            place_followers(job);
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
    /* A follower must split as its leader does, which only positions in order guarantee. */
    const bool splits_by_position = !view->rank || view->rank == view->position;
    staging job = {.view = *view,
                   .positions = positions,
                   .directions = view->rank ? 2 : 1,
                   .takes_followers = format->takes_followers && splits_by_position,
                   .prefetches = view->row_at && spki_entries(view->a) >= PREFETCHED_ENTRIES};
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

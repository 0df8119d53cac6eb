/* Sharing out a file's lines. The ranks read a plain file side by side, each a range of its bytes.
 * What cannot be entered in the middle is read by the first rank, which deals it out in pieces. */
#include "lib/mpi/market.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/io/parts.h"

enum { PIECE_ENTRIES = 1 << 16 };

/* What the first rank found. */
typedef struct {
    char path[PATH_MAX];
    spki_market_header header;
    bool plain;
    int64_t body; /* the byte at which the entries start */
    struct stat file;
} opening;

typedef struct {
    int64_t entries, lines;
    bool failed;
} tally;

/* The window does not depend on this, so that the longest line is the same as for one process. */
static int threads_for(const spki_ranks *ranks)
{
    return (int)least(spki_threads_on_offer(spki_threads_for(ranks, 0)), spki_io_parts());
}

static size_t window_bytes(void)
{
    return (size_t)spki_io_parts() * SPKI_IO_PART_BYTES;
}

static spk_status open_first(spki_input *input, const char *path, bool dense, opening *found)
{
    spk_status status = spki_input_open(input, path, window_bytes());
    if (status == SPK_OK)
        status = spki_read_header(input, dense, &found->header);
    if (status != SPK_OK)
        return status;
    (void)snprintf(found->path, sizeof found->path, "%s", path);
    found->body = least(spki_input_position(input), input->stored_bytes);
    found->plain = strcmp(path, "-") != 0 && input->stored_bytes > 0 &&
                   !spki_channel_expands(&input->channel) &&
                   fstat(input->channel.descriptor, &found->file) == 0;
    return SPK_OK;
}

/* On another machine, or in another folder, the path may lead nowhere or to some other file. */
static bool sees_same_file(const opening *found)
{
    struct stat file;
    return found->plain && stat(found->path, &file) == 0 && file.st_ino == found->file.st_ino &&
           file.st_size == found->file.st_size && file.st_mtime == found->file.st_mtime;
}

/* `ahead` is what the file holds before this rank's range. */
static spk_status read_range(const spki_ranks *ranks, const opening *found, tally ahead,
                             spki_triplets *entries, tally *taken)
{
    const spki_range bytes =
        spki_share(found->file.st_size - found->body, ranks->rank, ranks->size);
    spki_input input;
    spk_status status = spki_input_open_part(&input, found->path, window_bytes(),
                                             found->body + bytes.begin, found->body + bytes.end);
    input.line += ahead.lines;
    entries->count = 0;
    if (status == SPK_OK)
        status = spki_read_entries(&input, &found->header, threads_for(ranks), ahead.entries,
                                   INT64_MAX, entries);
    *taken = (tally){entries->count, input.line - 1 - ahead.lines, status != SPK_OK};
    spki_input_close(&input);
    return status;
}

static tally add_up(const spki_market_header *header, const tally all[], int count)
{
    tally sum = {.lines = header->size_line};
    for (int i = 0; i < count; i++) {
        sum.entries += all[i].entries;
        sum.lines += all[i].lines;
        sum.failed |= all[i].failed || sum.entries > header->entries;
    }
    return sum;
}

/* No rank knows at first how many lines and entries come before its own. So the one that holds the
 * first fault reads its range again, once it does, to describe it. */
static spk_status read_side_by_side(const spki_ranks *ranks, const opening *found,
                                    spki_market_part *part)
{
    tally mine, *all = spki_alloc(ranks->size, sizeof *all);
    spk_status status = spki_agree(ranks, all ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        status = read_range(ranks, found, (tally){0}, &part->entries, &mine);
        ranks->ops->gather(ranks, &mine, sizeof mine, all);
        const tally ahead = add_up(&found->header, all, ranks->rank);
        if (!ahead.failed && add_up(&found->header, all, ranks->rank + 1).failed) {
            const spk_status again = read_range(ranks, found, ahead, &part->entries, &mine);
            status = again != SPK_OK ? again : status;
        }
        part->before = ahead.entries;
        status = spki_agree_as_one(ranks, status);
    }
    if (status == SPK_OK) {
        const tally total = add_up(&found->header, all, ranks->size);
        status = spki_check_complete(&found->header, total.entries, total.lines);
    }
    free(all);
    return status;
}

/* Those of the file's entries in `piece` that are a rank's to hold. */
static spki_range overlap(const spki_ranks *ranks, int rank, int64_t total, spki_range piece)
{
    const spki_range share = spki_share(total, rank, ranks->size);
    const int64_t begin = share.begin > piece.begin ? share.begin : piece.begin;
    const int64_t end = least(share.end, piece.end);
    return (spki_range){begin, end > begin ? end : begin};
}

/* Sends entries to the other rank, or receives them from it. */
static void pass(const spki_ranks *ranks, int other, const spki_triplets *e, int64_t at,
                 int64_t count)
{
    const int64_t index_bytes = count * (int64_t)sizeof(int);
    const spki_message messages[] = {{other, e->val + at, count * (int64_t)sizeof(double)},
                                     {other, e->row ? e->row + at : NULL, index_bytes},
                                     {other, e->col ? e->col + at : NULL, index_bytes}};
    const bool sends = ranks->rank == 0;
    for (int i = 0; count > 0 && i < SPKI_COUNT(messages) && messages[i].data; i++)
        spki_exchange(ranks, &messages[i], sends, &messages[i], !sends);
}

/* The arrays grow with what has come, since the size line may be wrong. */
static spk_status deal(const spki_ranks *ranks, spki_triplets *piece, spki_range place,
                       spki_market_part *part)
{
    const int64_t total = part->header.entries;
    const spki_range share = spki_share(total, ranks->rank, ranks->size);
    const spki_range mine = overlap(ranks, ranks->rank, total, place);
    spki_triplets *held = &part->entries;
    const int64_t count = mine.end - mine.begin, needed = held->count + count;
    const int64_t room =
        needed > held->capacity ? least(4 * needed, share.end - share.begin) : held->capacity;
    const spk_status status =
        spki_agree(ranks, spki_triplets_reserve(held, room, part->header.indices > 0));
    if (status != SPK_OK)
        return status;
    if (ranks->rank == 0) {
        for (int rank = 1; rank < ranks->size; rank++) {
            const spki_range theirs = overlap(ranks, rank, total, place);
            if (theirs.end > theirs.begin)
                pass(ranks, rank, piece, theirs.begin - place.begin, theirs.end - theirs.begin);
        }
        piece->count = count;
        spki_triplets_place(held, held->count, piece);
    } else
        pass(ranks, 0, held, held->count, count);
    held->count = needed;
    part->before = share.begin;
    return SPK_OK;
}

static spk_status read_through_first(const spki_ranks *ranks, spki_input *input,
                                     spki_market_part *part)
{
    spki_triplets piece = {0};
    spki_range place = {0, 0};
    spk_status status = SPK_OK;
    do {
        place.begin = place.end;
        piece.count = 0;
        if (ranks->rank == 0)
            status = spki_read_entries(input, &part->header, threads_for(ranks), place.begin,
                                       PIECE_ENTRIES, &piece);
        if (ranks->rank == 0 && status == SPK_OK && piece.count == 0)
            status = spki_check_complete(&part->header, place.begin, input->line - 1);
        place.end += piece.count;
        spki_broadcast(ranks, 0, &place.end, sizeof place.end);
        status = spki_agree_as_one(ranks, status);
        if (status == SPK_OK)
            status = deal(ranks, &piece, place, part);
    } while (status == SPK_OK && place.end > place.begin);
    part->entries.has_lower = piece.has_lower;
    part->entries.has_upper = piece.has_upper;
    spki_triplets_free(&piece);
    return status;
}

spk_status spki_read_part(const spki_ranks *ranks, const char *path, bool dense,
                          spki_market_part *part)
{
    *part = (spki_market_part){0};
    opening found = {0};
    spki_input input = {.channel.descriptor = -1};
    spk_status status = spki_agree_as_one(
        ranks, ranks->rank == 0 ? open_first(&input, path, dense, &found) : SPK_OK);
    if (status == SPK_OK) {
        spki_broadcast(ranks, 0, &found, sizeof found);
        part->header = found.header;
        status = spki_fold_one(ranks, SPKI_LEAST, sees_same_file(&found)) > 0
                     ? read_side_by_side(ranks, &found, part)
                     : read_through_first(ranks, &input, part);
    }
    spki_input_close(&input);
    double sides[] = {part->entries.has_lower, part->entries.has_upper};
    spki_fold(ranks, SPKI_MOST, sides, SPKI_COUNT(sides));
    part->entries.has_lower = sides[0] > 0;
    part->entries.has_upper = sides[1] > 0;
    return status;
}

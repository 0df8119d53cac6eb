/* Sorting the keys of a row. */
#include <stdlib.h>
#include <string.h>

#include "lib/sparse/crs.h"

enum { MOST_EXCHANGED = 8, MOST_INSERTED = 64, MOST_MERGED = 2048 };

static int compare_keys(const void *left, const void *right)
{
    const uint64_t l = *(const uint64_t *)left, r = *(const uint64_t *)right;
    return (l > r) - (l < r);
}

/* Neither this nor the next has a branch on a key. */
static void exchange_keys(uint64_t *keys, int64_t count)
{
    for (int64_t k = 1; k < count; k++) {
        uint64_t carried = keys[k];
        for (int64_t place = 0; place < k; place++) {
            const uint64_t here = keys[place];
            keys[place] = here < carried ? here : carried;
            carried = here < carried ? carried : here;
        }
        keys[k] = carried;
    }
}

/* Works from both ends at once. The halves differ by a key at most, so no end can use one up. */
static void merge_halves(const uint64_t *from, int64_t middle, int64_t count, uint64_t *to)
{
    int64_t left = 0, right = middle, left_last = right - 1, right_last = count - 1;
    for (int64_t k = 0; k < count / 2; k++) {
        const bool right_first = from[right] < from[left];
        to[k] = right_first ? from[right] : from[left];
        right += right_first;
        left += !right_first;
        const bool left_ends = from[right_last] < from[left_last];
        to[count - 1 - k] = left_ends ? from[left_last] : from[right_last];
        left_last -= left_ends;
        right_last -= !left_ends;
    }
    if (count % 2)
        to[count / 2] = left <= left_last ? from[left] : from[right];
}

static void merge_sort(uint64_t *keys, int64_t count)
{
    uint64_t spare[MOST_MERGED], *from = keys, *to = spare;
    int depth = 0;
    while (count >> depth > MOST_EXCHANGED)
        depth++;
    for (int64_t piece = 0; piece < 1 << depth; piece++) {
        const int64_t begin = count * piece >> depth;
        exchange_keys(keys + begin, (count * (piece + 1) >> depth) - begin);
    }
    for (; depth > 0; depth--) {
        for (int64_t piece = 0; piece < 1 << depth; piece += 2) {
            const int64_t begin = count * piece >> depth;
            merge_halves(from + begin, (count * (piece + 1) >> depth) - begin,
                         (count * (piece + 2) >> depth) - begin, to + begin);
        }
        uint64_t *const merged = to;
        to = from;
        from = merged;
    }
    memmove(keys, from, (size_t)count * sizeof *keys);
}

void spki_sort_keys(uint64_t *keys, int64_t count)
{
    /* Insertion, until it has moved so much that the other way is likely to be quicker. */
    int64_t moves_left = (count > MOST_INSERTED && count <= MOST_MERGED ? 2 : 24) * count;
    for (int64_t k = 1; k < count && moves_left >= 0; k++) {
        const uint64_t key = keys[k];
        int64_t place = k;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
        moves_left -= k - place;
    }
    if (moves_left < 0 && count <= MOST_MERGED)
        merge_sort(keys, count);
    else if (moves_left < 0)
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
}

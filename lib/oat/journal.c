#include "lib/oat/journal.h"

#include <string.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/region/protected.h"

enum { PAGE = 512, FIRST_ROOM = 64 };

/* What is known of a byte. A compared item has its size at its first byte instead. */
enum { UNTOUCHED = 0, KEPT = 1 };

typedef struct spki_page {
    unsigned char *data;
    int kept;
    unsigned char state[PAGE], before[PAGE], reference[PAGE];
} page;

static page **slot_for(const spki_journal *journal, const unsigned char *data)
{
    const uint64_t mask = (uint64_t)journal->room - 1;
    uint64_t at = ((uintptr_t)data / PAGE * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    while (journal->slots[at & mask] && journal->slots[at & mask]->data != data)
        at++;
    return &journal->slots[at & mask];
}

static bool grow(spki_journal *journal)
{
    spki_journal larger = *journal;
    larger.room = journal->room > 0 ? 2 * journal->room : FIRST_ROOM;
    larger.slots = (page **)spki_alloc_zeroed(larger.room, sizeof(page *));
    if (!larger.slots)
        return false;
    for (int64_t i = 0; i < journal->room; i++)
        if (journal->slots[i])
            *slot_for(&larger, journal->slots[i]->data) = journal->slots[i];
    free((void *)journal->slots);
    *journal = larger;
    return true;
}

static page *page_at(spki_journal *journal, unsigned char *data)
{
    if (2 * journal->count >= journal->room && !grow(journal))
        return NULL;
    page **slot = slot_for(journal, data);
    if (!*slot && (*slot = spki_alloc_zeroed(1, sizeof(page)))) {
        (*slot)->data = data;
        journal->count++;
    }
    return *slot;
}

bool spki_journal_keep(spki_journal *journal, void *data, int64_t count, int size, bool compared)
{
    /* What only a later candidate writes has no reference. */
    compared = compared && !journal->has_reference &&
               (size == sizeof(float) || size == sizeof(double)) &&
               (uintptr_t)data % (unsigned)size == 0;
    unsigned char *byte = data;
    for (int64_t left = count * size; left > 0;) {
        int at = (int)((uintptr_t)byte % PAGE);
        page *p = page_at(journal, byte - at);
        if (!p)
            return false;
        for (; at < PAGE && left > 0; at++, left--, byte++) {
            if (p->state[at] != UNTOUCHED)
                continue;
            p->state[at] = compared && at % size == 0 ? (unsigned char)size : KEPT;
            p->before[at] = *byte;
            p->kept++;
        }
    }
    return true;
}

static double item(const unsigned char *bytes, int size)
{
    union {
        float single;
        double twice;
    } value;
    memcpy(&value, bytes, (size_t)size);
    return size == sizeof(float) ? value.single : value.twice;
}

/* `gaps` has one for floats and one for doubles. */
static void compare_page(page *p, bool is_reference, spki_gap gaps[2])
{
    for (int at = 0; at < PAGE; at++) {
        const int size = p->state[at];
        if (size > KEPT && is_reference)
            memcpy(p->reference + at, p->data + at, (size_t)size);
        else if (size > KEPT)
            spki_widen_gap(&gaps[size == sizeof(double)], item(p->before + at, size),
                           item(p->reference + at, size), item(p->data + at, size));
    }
}

bool spki_journal_agrees(spki_journal *journal)
{
    const spki_fp_mode callers = spki_fp_get();
    spki_fp_set_default();
    spki_gap gaps[2] = {{0}};
    for (int64_t i = 0; i < journal->room; i++)
        if (journal->slots[i])
            compare_page(journal->slots[i], !journal->has_reference, gaps);
    journal->has_reference = true;
    const bool agrees = spki_gap_is_small(gaps[0], SPK_CHECK_FLOAT, 0) &&
                        spki_gap_is_small(gaps[1], SPK_CHECK_DOUBLE, 0);
    spki_fp_set(callers);
    return agrees;
}

static void restore_page(const page *p)
{
    if (p->kept == PAGE) {
        memcpy(p->data, p->before, PAGE);
        return;
    }
    for (int at = 0; at < PAGE; at++)
        if (p->state[at] != UNTOUCHED)
            p->data[at] = p->before[at];
}

void spki_journal_restore(const spki_journal *journal)
{
    for (int64_t i = 0; i < journal->room; i++)
        if (journal->slots[i])
            restore_page(journal->slots[i]);
}

void spki_journal_clear(spki_journal *journal)
{
    for (int64_t i = 0; i < journal->room; i++)
        free(journal->slots[i]);
    free((void *)journal->slots);
    *journal = (spki_journal){0};
}

/* The bytes that a region writes, wherever they lie: what they held before, and what the first
 * candidate made of them. Bytes in between are never touched, for they may be another thread's. */
#ifndef SPKI_OAT_JOURNAL_H
#define SPKI_OAT_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct {
    struct spki_page **slots; /* a hash table, at most half full */
    int64_t count, room;
    bool has_reference;
} spki_journal;

/* Bytes that it already has keep their older value. False if memory ran out. */
bool spki_journal_keep(spki_journal *journal, void *data, int64_t count, int size, bool compared);

/* Whether the compared items are now as in the reference, which the first call takes. */
bool spki_journal_agrees(spki_journal *journal);

void spki_journal_restore(const spki_journal *journal);
void spki_journal_clear(spki_journal *journal);

#endif

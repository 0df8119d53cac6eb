/* What ranks pass each other as they walk a schedule together.
 *
 * A foreign stage holds ghosts, whose values come from their owners. A walk that reaches one sends
 * what its latest stages have made, and receives what its next ones need. */
#ifndef SPKI_ORDERING_RELAY_H
#define SPKI_ORDERING_RELAY_H

#include "lib/sparse/partition.h"

/* Two vectors in double for each right-hand side. */
enum { SPKI_MOST_TRADED_BYTES = 2 * SPKI_MAX_COLUMNS * sizeof(double) };

typedef struct {
    int rank;
    spki_range rows; /* elements of the relay's `row` */
} spki_parcel;

typedef struct {
    spki_range out, in; /* parcels */
} spki_trade;

typedef struct {
    bool is_foreign;
    spki_trade trade[SPKI_DIRECTIONS];
} spki_relay_stage;

typedef struct {
    const spki_partition *partition;
    spki_relay_stage *stage;
    spki_trade whole; /* every ghost at once */
    int32_t *row;
    spki_parcel *parcel;
    int64_t rows, parcels;
    char *buffer;
} spki_relay;

/* Has room for `stages`, and only the whole trade. NULL if memory is short. */
spki_relay *spki_relay_create(const spki_partition *partition, int stages);

/* Adds the trade of the rows of one phase that another rank's need: those with a neighbour there in
 * a later phase or, going backward, in an earlier one. */
spki_trade spki_relay_add(spki_relay *relay, const spki_crs *graph, const int32_t *phase,
                          int32_t which, spki_direction direction);

static inline bool spki_is_idle(spki_trade trade)
{
    return trade.out.begin == trade.out.end && trade.in.begin == trade.in.end;
}

typedef struct {
    int count;
    void *array[2 * SPKI_MAX_COLUMNS];
    size_t element_bytes;
    const int32_t *position; /* of each row in the arrays; NULL for the local numbering */
} spki_goods;

/* For the thread that called the library. */
void spki_relay_trade(const spki_relay *relay, spki_trade trade, const spki_goods *goods);

/* Accepts NULL. */
void spki_relay_destroy(spki_relay *relay);

#endif

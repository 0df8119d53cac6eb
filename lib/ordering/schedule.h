/* An order of elimination, cut into stages of independent ranges. */
#ifndef SPKI_ORDERING_SCHEDULE_H
#define SPKI_ORDERING_SCHEDULE_H

#include "lib/ordering/relay.h"

/* Each stage has one range of `order` for each part, perhaps empty. No edge of the graph joins two
 * ranges of one stage; within a range, rows may depend on those before them. */
typedef struct {
    int32_t n;
    int stages, parts;
    int colors;         /* or levels; zero for an ordering that has neither */
    int32_t *order;     /* the rows, in the order of elimination */
    int32_t *rank;      /* its inverse */
    int32_t *bound;     /* range r = stage * parts + part is [bound[r], bound[r + 1]) */
    int32_t *color_end; /* the rank at which each colour ends; NULL if there are none */
    spki_relay *relay;  /* NULL for a whole matrix */
} spki_schedule;

static inline bool spki_is_foreign(const spki_schedule *s, int stage)
{
    return s->relay && s->relay->stage[stage].is_foreign;
}

static inline int64_t spki_range_count(const spki_schedule *s)
{
    return (int64_t)s->stages * s->parts;
}

static inline spki_range spki_range_of(const spki_schedule *s, int stage, int part)
{
    const int32_t *bound = s->bound + (int64_t)stage * s->parts + part;
    return (spki_range){bound[0], bound[1]};
}

/* Allocates the arrays of a schedule whose n, stages and parts are set. */
spk_status spki_schedule_allocate(spki_schedule *s);

/* Turns the size of each range r, left in bound[r + 1], into its bounds. */
void spki_schedule_accumulate(spki_schedule *s);

/* The natural order as a single stage, cut into `parts`: valid if there is one, or no edges. */
spk_status spki_schedule_uncut(const spki_crs *graph, int parts, spki_schedule *s);

/* Eliminates colour after colour, given that no edge joins two rows of one. Rows of a colour keep
 * their order in `sequence`, or in the numbering if that is NULL. */
spk_status spki_schedule_colors(const spki_crs *graph, const int32_t *color, int colors,
                                const int32_t *sequence, int parts, spki_schedule *s);

/* Sorts the rows in `sequence` (NULL: 0 to n - 1) stably by key into `sorted`. Key k ends at
 * end[k]. */
void spki_sort_by_key(int32_t n, const int32_t *sequence, const int32_t *key, int keys,
                      int32_t *end, int32_t *sorted);

/* Calls `body` on every range, in parallel, with a barrier after each stage. */
void spki_schedule_walk(const spki_schedule *s, void (*body)(void *context, int part, spki_range),
                        void *context);

/* The same, except that in place of each foreign stage, ghosts get their elements of `goods`. */
void spki_schedule_walk_together(const spki_schedule *s, const spki_goods *goods,
                                 void (*body)(void *context, int part, spki_range), void *context);

/* The mean part's rows over the busiest's, each summed over the stages. */
double spki_schedule_balance(const spki_schedule *s);

void spki_schedule_free(spki_schedule *s);

#endif

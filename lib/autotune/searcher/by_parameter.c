/* Every value of one parameter at a time, with the others at their best so far. The work is the sum
 * of the parameters' counts, not their product. */
#include "lib/autotune/searcher/method.h"
#include "lib/core/memory.h"

typedef struct {
    int dimension, index;
    spki_point base;
} cursor;

static spk_status begin(spki_searcher *s)
{
    s->ledger.room = spki_searcher_line_points(s);
    s->state = spki_alloc_zeroed(1, sizeof(cursor));
    return s->state ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static bool next_on_line(spki_searcher *s, spki_point *point)
{
    cursor *c = s->state;
    if (c->index == 0)
        c->base = spki_searcher_base(s);
    while (c->index < s->space.count[c->dimension] && s->ledger.count < s->ledger.room) {
        *point = c->base;
        point->at[c->dimension] = c->index++;
        if (spki_space_mend(&s->space, c->dimension, point) &&
            spki_ledger_find(&s->ledger, point) < 0)
            return true;
    }
    return false;
}

static bool next(spki_searcher *s, spki_point *point)
{
    for (cursor *c = s->state; c->dimension < s->space.dimensions; c->dimension++, c->index = 0)
        if (next_on_line(s, point))
            return true;
    return false;
}

/* A race keeps to one line, since the next line runs through its winner. */
static int challengers(spki_searcher *s, int most, int trials[])
{
    spki_point point;
    int count = 0;
    while (count < most && (count == 0 ? next : next_on_line)(s, &point))
        trials[count++] = spki_ledger_add(&s->ledger, &point);
    return count;
}

const spki_method spki_by_parameter = {.begin = begin, .next = next, .challengers = challengers};

/* Every allowed point, in order. */
#include "lib/autotune/searcher/method.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static spk_status begin(spki_searcher *s)
{
    const double size = spki_space_size(&s->space);
    if (size > SPKI_WALK_LIMIT && s->search.budget > SPKI_WALK_LIMIT)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%.3g combinations are too many for an exhaustive search, which takes %d; "
                         "set a budget or choose another method",
                         size, SPKI_WALK_LIMIT);
    s->ledger.room = spki_space_count(&s->space, s->search.budget);
    s->state = spki_alloc_zeroed(1, sizeof(spki_walk));
    return s->state ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static bool next(spki_searcher *s, spki_point *point)
{
    return spki_searcher_walk(s, s->state, point);
}

bool spki_searcher_walk(const spki_searcher *s, spki_walk *walk, spki_point *point)
{
    while (spki_space_walk(&s->space, walk, point))
        if (spki_ledger_find(&s->ledger, point) < 0)
            return true;
    return false;
}

const spki_method spki_exhaustively = {.begin = begin, .next = next};

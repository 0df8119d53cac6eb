#include "spkernels/footprint.h"

#include "lib/core/memory.h"

enum { RECENT = 64 };

/* The bytes of an array or a row, or the positions of an axis, from low to high inclusive. */
typedef struct {
    int64_t owner, part; /* an axis's owner is negative */
    int64_t low, high;
    double stride;
    bool written;
} span;

struct spk_footprint {
    span *spans;
    int64_t count, room;
    bool incomplete;
};

spk_footprint *spk_footprint_begin(void)
{
    return spki_alloc_zeroed(1, sizeof(spk_footprint));
}

static bool absorb(span *into, const span *more)
{
    if (into->owner != more->owner || into->part != more->part)
        return false;
    into->low = more->low < into->low ? more->low : into->low;
    into->high = more->high > into->high ? more->high : into->high;
    into->written |= more->written;
    return true;
}

/* Most repeats are recent. The verdict merges the rest. */
static void note(spk_footprint *f, span new)
{
    if (!f)
        return;
    for (int64_t i = f->count - 1; i >= 0 && i >= f->count - RECENT; i--)
        if (absorb(&f->spans[i], &new))
            return;
    span *spans = spki_grow(f->spans, f->count, 1, sizeof(span), &f->room);
    if (!spans) {
        f->incomplete = true;
        return;
    }
    f->spans = spans;
    spans[f->count++] = new;
}

void spk_footprint_add_row(spk_footprint *footprint, int array, int64_t row, int written,
                           const void *element, int bytes)
{
    const int64_t low = (int64_t)(uintptr_t)element;
    note(footprint, (span){array, row, low, low + bytes - 1, .written = written});
}

void spk_footprint_add(spk_footprint *footprint, int array, int written, const void *element,
                       int bytes)
{
    spk_footprint_add_row(footprint, array, 0, written, element, bytes);
}

void spk_footprint_add_axis(spk_footprint *footprint, int subscript, int axis, int64_t stride,
                            int64_t position)
{
    const double length = stride < 0 ? -(double)stride : (double)stride;
    note(footprint, (span){-1 - (int64_t)subscript, axis, position, position, .stride = length});
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_name(const void *left, const void *right)
{
    const span *a = left, *b = right;
    return a->owner != b->owner ? compare(a->owner, b->owner) : compare(a->part, b->part);
}

/* Axes come first, by subscript and then by stride; then memory, by address. */
static int by_place(const void *left, const void *right)
{
    const span *a = left, *b = right;
    if (a->owner >= 0 && b->owner >= 0)
        return compare(a->low, b->low);
    if (a->owner != b->owner)
        return compare(a->owner, b->owner);
    return (a->stride > b->stride) - (a->stride < b->stride);
}

static int64_t merge_repeats(span *spans, int64_t count)
{
    qsort(spans, (size_t)count, sizeof(span), by_name);
    int64_t kept = 1;
    for (int64_t i = 1; i < count; i++)
        if (!absorb(&spans[kept - 1], &spans[i]))
            spans[kept++] = spans[i];
    return kept;
}

/* As with a number's digits, each stride must exceed all that the shorter ones can add up to. */
static bool axes_are_distinct(const span *spans, int64_t count)
{
    double reach = 0;
    for (int64_t i = 0; i < count && spans[i].owner < 0; i++) {
        if (i > 0 && spans[i].owner != spans[i - 1].owner)
            reach = 0;
        if (spans[i].high > spans[i].low && spans[i].stride <= reach)
            return false;
        reach += spans[i].stride * ((double)spans[i].high - (double)spans[i].low);
    }
    return true;
}

static bool writes_are_alone(const span *spans, int64_t count)
{
    int64_t touched = INT64_MIN, written = INT64_MIN; /* the highest bytes so far */
    for (const span *s = spans; s < spans + count; s++) {
        if (s->owner < 0)
            continue;
        if (s->low <= (s->written ? touched : written))
            return false;
        touched = s->high > touched ? s->high : touched;
        written = s->written ? s->high : written;
    }
    return true;
}

int spk_footprint_end(spk_footprint *footprint)
{
    if (!footprint)
        return 0;
    span *spans = footprint->spans;
    bool safe = !footprint->incomplete;
    if (safe && spans) {
        const int64_t count = merge_repeats(spans, footprint->count);
        qsort(spans, (size_t)count, sizeof(span), by_place);
        safe = axes_are_distinct(spans, count) && writes_are_alone(spans, count);
    }
    free(spans);
    free(footprint);
    return safe;
}

#include "lib/autotune/searcher/line.h"

#include <math.h>

#include "lib/core/memory.h"

spk_status spki_line_begin(spki_searcher *s)
{
    size_t longest = 0;
    for (int d = 0; d < s->space.dimensions; d++)
        longest = (size_t)s->space.count[d] > longest ? (size_t)s->space.count[d] : longest;
    spki_line *line = s->state = spki_alloc(
        1, sizeof *line + longest * ((1 + SPKI_LINE_SCRATCH) * sizeof(double) + sizeof(int)));
    if (!line)
        return SPK_OUT_OF_MEMORY;
    *line = (spki_line){.fit = (double *)(line + 1), .dimension = -1};
    line->scratch = line->fit + longest;
    line->trial = (int *)(line->scratch + SPKI_LINE_SCRATCH * longest);
    s->ledger.room = spki_searcher_line_points(s);
    return SPK_OK;
}

static bool point_at(const spki_searcher *s, const spki_line *line, int index, spki_point *point)
{
    *point = line->base;
    point->at[line->dimension] = index;
    return spki_space_mend(&s->space, line->dimension, point);
}

static bool turn_to_next_dimension(const spki_searcher *s, spki_line *line)
{
    if (line->dimension + 1 == s->space.dimensions)
        return false;
    line->dimension++;
    line->count = s->space.count[line->dimension];
    line->values = s->space.values[line->dimension];
    line->base = spki_searcher_base(s);
    line->step = line->minimum = line->agreed = 0;
    for (int i = 0; i < line->count; i++) {
        spki_point point;
        line->trial[i] =
            point_at(s, line, i, &point) ? spki_ledger_find(&s->ledger, &point) : SPKI_BARRED;
    }
    return true;
}

static int next_index(const spki_searcher *s, spki_line_rule *rule, spki_line *line)
{
    if (!line->values)
        return line->step < line->count ? line->step++ : -1;
    for (int i = 0; i < line->count; i++)
        if (line->trial[i] >= 0 && isinf(s->ledger.trials[line->trial[i]].cost))
            line->trial[i] = SPKI_BARRED;
    return rule(s, line);
}

bool spki_line_next(spki_searcher *s, spki_line_rule *rule, spki_point *point)
{
    spki_line *line = s->state;
    do {
        for (int i; (i = next_index(s, rule, line)) >= 0;) {
            if (line->trial[i] == SPKI_UNTRIED) {
                line->trial[i] = s->ledger.count;
                return point_at(s, line, i, point);
            }
        }
    } while (turn_to_next_dimension(s, line));
    return false;
}

int spki_line_sample(const spki_line *line, int which, int samples)
{
    int first = 0, last = line->count - 1;
    while (first <= last && line->trial[first] == SPKI_BARRED)
        first++;
    while (last > first && line->trial[last] == SPKI_BARRED)
        last--;
    if (first > last)
        return -1;
    const int aim = first + (int)lround((double)which * (last - first) / (samples - 1));
    for (int by = 0;; by++) {
        if (line->trial[aim - by] != SPKI_BARRED)
            return aim - by;
        if (line->trial[aim + by] != SPKI_BARRED)
            return aim + by;
    }
}

int spki_line_minimum(const spki_line *line)
{
    int least = -1;
    for (int i = 0; i < line->count; i++)
        if (line->trial[i] != SPKI_BARRED && (least < 0 || line->fit[i] < line->fit[least]))
            least = i;
    return least;
}

int spki_line_measured(const spki_line *line)
{
    int measured = 0;
    for (int i = 0; i < line->count; i++)
        measured += line->trial[i] >= 0;
    return measured;
}

int spki_line_untried(const spki_line *line)
{
    for (int i = 0; i < line->count; i++)
        if (line->trial[i] == SPKI_UNTRIED)
            return i;
    return -1;
}

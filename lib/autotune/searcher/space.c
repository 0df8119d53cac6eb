#include "lib/autotune/searcher/space.h"

enum { MENDING_REACH = 64, DRAWS = 1 << 20 };

double spki_space_size(const spki_space *space)
{
    double size = 1;
    for (int d = 0; d < space->dimensions; d++)
        size *= space->count[d];
    return size;
}

static bool allows(const spki_space *space, const spki_point *point)
{
    return !space->allows || space->allows(space->data, point);
}

bool spki_space_walk(const spki_space *space, spki_walk *walk, spki_point *point)
{
    while (!walk->ended) {
        *point = walk->next;
        int d = space->dimensions - 1;
        while (d >= 0 && ++walk->next.at[d] == space->count[d])
            walk->next.at[d--] = 0;
        walk->ended = d < 0 || ++walk->visited == SPKI_WALK_LIMIT;
        if (allows(space, point))
            return true;
    }
    return false;
}

int spki_space_count(const spki_space *space, int most)
{
    spki_walk walk = {0};
    spki_point point;
    int count = 0;
    while (count < most && spki_space_walk(space, &walk, &point))
        count++;
    return count;
}

spki_point spki_space_draw(const spki_space *space, spki_random *random)
{
    spki_point point = {0};
    for (int d = 0; d < space->dimensions; d++)
        point.at[d] = spki_random_below(random, space->count[d]);
    return point;
}

static bool shift(const spki_space *space, int d, int by, spki_point *point)
{
    if (by < -point->at[d] || by >= space->count[d] - point->at[d])
        return false;
    point->at[d] += by;
    if (allows(space, point))
        return true;
    point->at[d] -= by;
    return false;
}

bool spki_space_mend(const spki_space *space, int held, spki_point *point)
{
    if (allows(space, point))
        return true;
    for (int by = 1; by <= MENDING_REACH; by++)
        for (int d = space->dimensions - 1; d >= 0; d--)
            if (d != held && (shift(space, d, -by, point) || shift(space, d, by, point)))
                return true;
    return false;
}

bool spki_space_find(const spki_space *space, spki_point *point)
{
    if (spki_space_mend(space, -1, point))
        return true;
    spki_random random = {0};
    for (int i = 0; i < DRAWS && spki_space_size(space) > SPKI_WALK_LIMIT; i++) {
        *point = spki_space_draw(space, &random);
        if (allows(space, point))
            return true;
    }
    spki_walk walk = {0};
    return spki_space_walk(space, &walk, point);
}

/* The profile at one moment, as plain data: this is all that the writers see. */
#ifndef SPKI_PROFILE_SNAPSHOT_H
#define SPKI_PROFILE_SNAPSHOT_H

#include "lib/profile/figures.h"

/* A worker's regions may lie inside those of its team's primary thread. */
enum { SPKI_MAX_PATH_DEPTH = 2 * SPK_PROFILE_MAX_DEPTH };

enum { SPKI_LEAST_ROW, SPKI_MEAN_ROW, SPKI_MOST_ROW, SPKI_STATISTICS };

typedef struct {
    const char *name;
    int depth;                    /* 0 at the outermost; its parent is the last row of one less */
    double figures[SPKI_FIGURES]; /* NaN if absent */
    int ranks;                    /* that entered the region, in a profile of several */
} spki_profile_row;

typedef struct {
    spki_events events;
    int64_t count;
    spki_profile_row *rows; /* a row for each path, before those inside it; release with free() */
    int ranks;         /* if not zero, a path has a row for each statistic across that many ranks */
    bool has_launches; /* timed or not */
} spki_snapshot;

/* With a count of zero, every region. Otherwise those named, and those inside and around them. */
spk_status spki_take_snapshot(const char *const regions[], int count, spki_snapshot *snapshot);

/* The paths of `outline`, in its order, and among them those that only `own` has. The figures are
 * those of `own`, and absent where it has none. The names are not copied. */
spk_status spki_join_snapshots(const spki_snapshot *outline, const spki_snapshot *own,
                               spki_snapshot *joined);

#endif

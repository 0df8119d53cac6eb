/* How noisy times are compared: challengers and an incumbent take turns, round after round, so that
 * a change in the machine's load meets all alike, and clear losers drop out early. */
#ifndef SPKI_AUTOTUNE_RACE_H
#define SPKI_AUTOTUNE_RACE_H

#include <stdbool.h>

enum { SPKI_MIN_ROUNDS = 3, SPKI_MAX_ROUNDS = 7, SPKI_MAX_LANES = 32 };

typedef enum {
    SPKI_UNDECIDED,
    SPKI_FASTER, /* than the incumbent, by more than the noise */
    SPKI_LEVEL,
    SPKI_SLOWER,
    SPKI_DECLINED,
    SPKI_WRONG
} spki_verdict;

typedef struct {
    int entrant; /* the caller's name for it */
    spki_verdict verdict;
    int rounds;
    double seconds[SPKI_MAX_ROUNDS];
    double ratio; /* to the incumbent: the median over the rounds */
} spki_lane;

/* A count of zero is an empty race. */
typedef struct {
    int count;
    int turn; /* the lane to measure next */
    spki_lane lanes[SPKI_MAX_LANES];
    void (*judged)(void *data, int lane, const spki_lane *standing); /* may be NULL */
    void *data;
} spki_race;

/* The first to enter is the incumbent. */
void spki_race_enter(spki_race *race, int entrant);

bool spki_race_is_open(const spki_race *race);

/* Takes this turn's time. One that is not finite puts the
 * lane out; if it was the incumbent's, the race starts again without it. */
void spki_race_record(spki_race *race, double seconds);

/* Makes the rounds so far do. False if they are too few, and there is then no winner. */
bool spki_race_cut_short(spki_race *race);

/* The entrant with the clearest lead over the incumbent, or the incumbent. */
int spki_race_winner(const spki_race *race);

/* The least that a race asks of a winner, for times that cannot be measured again. */
bool spki_clearly_beats(double challenger, double incumbent);

/* Sorts the values. */
double spki_median(int count, double values[]);

#endif

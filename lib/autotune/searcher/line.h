/* What the fitting methods share. They take one parameter at a time, with the others at their best
 * so far, and fit a curve to the costs along its line. Unordered names are all tried. */
#ifndef SPKI_AUTOTUNE_SEARCHER_LINE_H
#define SPKI_AUTOTUNE_SEARCHER_LINE_H

#include "lib/autotune/searcher/method.h"

enum { SPKI_LINE_SCRATCH = 3 };

typedef struct {
    int count;
    const double *values;
    int *trial;      /* at each index; see below */
    double *fit;     /* the method's curve */
    double *scratch; /* SPKI_LINE_SCRATCH for each index */
    int step;        /* these three are the method's, and start each line at zero */
    int minimum, agreed;

    int dimension;
    spki_point base;
} spki_line;

/* In place of a trial. An index is barred if no allowed point has it, or its point was rejected. */
enum { SPKI_UNTRIED = -1, SPKI_BARRED = -2 };

/* The index to measure next, or -1 at the end of the line. One that is not untried is skipped. */
typedef int spki_line_rule(const spki_searcher *s, spki_line *line);

spk_status spki_line_begin(spki_searcher *s);
bool spki_line_next(spki_searcher *s, spki_line_rule *rule, spki_point *point);

/* Sample `which` of `samples` that are evenly spaced over the line, moved to the nearest index that
 * is not barred; -1 if all are. */
int spki_line_sample(const spki_line *line, int which, int samples);

/* The index, not barred, where the fit is least; -1 if all are barred. */
int spki_line_minimum(const spki_line *line);

int spki_line_measured(const spki_line *line);

/* The first untried index, or -1. */
int spki_line_untried(const spki_line *line);

#endif

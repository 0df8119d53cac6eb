/* Line and dot charts in SVG, which can stand alone as a file or lie within an HTML page. */
#ifndef SPKI_TUNER_CHART_H
#define SPKI_TUNER_CHART_H

#include <stdbool.h>
#include <stdio.h>

/* Limits are grey, and take no colour from the others. */
typedef enum { SPKI_LINE, SPKI_DOTS, SPKI_LIMIT, SPKI_DASHED_LIMIT } spki_series_style;

typedef struct {
    const char *name;
    int count;
    const double *x, *y; /* a point that its axes cannot show, such as NaN, breaks the line */
    spki_series_style style;
} spki_series;

typedef struct {
    const char *label;
    bool logarithmic; /* ticks at powers of two; otherwise the axis starts from zero */
} spki_axis;

typedef struct {
    const char *title;
    spki_axis x, y;
    int count;
    const spki_series *series; /* the first is drawn boldest */
} spki_chart;

/* Writes one <svg> element, with the charts one below another. The caller checks the stream. */
void spki_write_charts(FILE *out, const spki_chart *charts, int count);

/* The least of 1, 2 and 5 times a power of ten that is no less than `least`. */
double spki_round_step(double least);

enum { SPKI_QUANTITY_ROOM = 32 };

/* Three digits, an SI prefix and the unit, as in "12.3 ms". With no unit, only large values take a
 * prefix. Returns `text`. */
const char *spki_format_quantity(char text[SPKI_QUANTITY_ROOM], double value, const char *unit);

/* Writes UTF-8 text so that it stays text, in an element or an attribute of XML or HTML. */
void spki_write_escaped(FILE *out, const char *text);

#endif

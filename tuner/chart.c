#include "tuner/chart.h"

#include <math.h>
#include <string.h>

#include "lib/core/memory.h"

/* In pixels. The legend lies to the right of the plot. */
enum { WIDTH = 820, HEIGHT = 360, LEFT = 64, RIGHT = 680, TOP = 40, BOTTOM = 308 };
enum { LINEAR_STEPS = 6, LOGARITHMIC_STEPS = 12, LEGEND_ROW = 20 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const COLOURS[] = {"#d55e00", "#0072b2", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

static const char *const STYLES[] = {[SPKI_LINE] = "",
                                     [SPKI_DOTS] = "stroke-opacity=\".8\" ",
                                     [SPKI_LIMIT] = "",
                                     [SPKI_DASHED_LIMIT] = "stroke-dasharray=\"4 5\" "};

/* A coordinate is a value, or on a logarithmic axis its logarithm. Ticks are `step` apart. */
typedef struct {
    bool logarithmic;
    double low, step;
    int steps, first_pixel, last_pixel;
} scale;

void spki_write_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            (void)fprintf(out, "&#%d;", *text);
        else /* XML has no way to write most control characters. */
            (void)fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

const char *spki_format_quantity(char text[SPKI_QUANTITY_ROOM], double value, const char *unit)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
    enum { PLAIN = 3 };
    int prefix = PLAIN;
    for (; value >= 999.5 && prefix + 1 < SPKI_COUNT(prefixes); prefix++)
        value /= 1000;
    for (; *unit && value > 0 && value < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    (void)snprintf(text, SPKI_QUANTITY_ROOM, "%.3g%s%s%s", value, *unit ? " " : "",
                   prefixes[prefix], unit);
    return text;
}

static double coordinate(bool logarithmic, double value)
{
    if (!isfinite(value) || value < 0 || (logarithmic && value == 0))
        return (double)NAN;
    return logarithmic ? log2(value) : value;
}

double spki_round_step(double least)
{
    const double decade = pow(10, floor(log10(least)));
    static const double multiples[] = {1, 2, 5};
    for (int i = 0; i < SPKI_COUNT(multiples); i++)
        if (multiples[i] * decade >= least)
            return multiples[i] * decade;
    return 10 * decade;
}

static scale fit(const spki_chart *chart, bool vertical)
{
    scale s = {.logarithmic = (vertical ? chart->y : chart->x).logarithmic,
               .step = 1,
               .steps = 1,
               .first_pixel = vertical ? BOTTOM : LEFT,
               .last_pixel = vertical ? TOP : RIGHT};
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const spki_series *line = chart->series; line < chart->series + chart->count; line++)
        for (int i = 0; i < line->count; i++) {
            const double at = coordinate(s.logarithmic, (vertical ? line->y : line->x)[i]);
            low = fmin(low, at);
            high = fmax(high, at);
        }
    if (s.logarithmic && low <= high)
        s.low = floor(low);
    if (high > s.low) {
        s.step = s.logarithmic ? ceil((high - s.low) / LOGARITHMIC_STEPS)
                               : spki_round_step(high / LINEAR_STEPS);
        s.steps = (int)ceil((high - s.low) / s.step);
    }
    return s;
}

static double pixel(const scale *s, double at)
{
    return s->first_pixel + (s->last_pixel - s->first_pixel) * (at - s->low) / (s->step * s->steps);
}

static void write_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    (void)fprintf(out, "<text x=\"%.0f\" y=\"%.0f\" %s>", x, y, attributes);
    spki_write_escaped(out, text);
    (void)fputs("</text>\n", out);
}

static void write_ticks(FILE *out, const scale *s, bool vertical)
{
    for (int tick = 0; tick <= s->steps; tick++) {
        const double at = s->low + tick * s->step, place = round(pixel(s, at));
        char label[32];
        (void)snprintf(label, sizeof label, "%g", s->logarithmic ? exp2(at) : at);
        if (vertical) {
            (void)fprintf(out, "<path d=\"M%d %.0fH%d\" stroke=\"#ddd\"/>\n", LEFT, place, RIGHT);
            write_text(out, LEFT - 8, place + 4, "text-anchor=\"end\"", label);
        } else {
            (void)fprintf(out, "<path d=\"M%.0f %dV%d\" stroke=\"#ddd\"/>\n", place, TOP, BOTTOM);
            write_text(out, place, BOTTOM + 18, "text-anchor=\"middle\"", label);
        }
    }
}

/* One path holds the line and its sample in the legend. */
static void write_series(FILE *out, const spki_series *line, int index, const scale *x,
                         const scale *y)
{
    const int legend = TOP + 10 + index * LEGEND_ROW;
    const bool dots = line->style == SPKI_DOTS, limit = line->style >= SPKI_LIMIT;
    const char *line_width = index == 0 ? "3" : "1.5";
    (void)fprintf(out, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" %sd=\"M%d %dh%d",
                  limit ? "#555" : COLOURS[index % SPKI_COUNT(COLOURS)], dots ? "7" : line_width,
                  STYLES[line->style], RIGHT + (dots ? 26 : 14), legend, dots ? 0 : 24);
    bool joined = false;
    for (int i = 0; i < line->count; i++) {
        const double across = pixel(x, coordinate(x->logarithmic, line->x[i]));
        const double down = pixel(y, coordinate(y->logarithmic, line->y[i]));
        const bool visible = !isnan(across) && !isnan(down);
        /* A stroke of no length shows a lone point as a dot. */
        if (visible)
            (void)fprintf(out, joined ? "L%.1f %.1f" : "M%.1f %.1fh0", across, down);
        joined = visible && !dots;
    }
    (void)fputs("\"/>\n", out);
    write_text(out, RIGHT + 44, legend + 4, "text-anchor=\"start\"", line->name);
}

static void write_chart(FILE *out, const spki_chart *chart)
{
    const scale x = fit(chart, false), y = fit(chart, true);
    write_text(out, LEFT, TOP - 14, "font-size=\"15\" font-weight=\"bold\"", chart->title);
    write_ticks(out, &x, false);
    write_ticks(out, &y, true);
    write_text(out, 0.5 * (LEFT + RIGHT), BOTTOM + 40, "text-anchor=\"middle\"", chart->x.label);
    write_text(out, -0.5 * (TOP + BOTTOM), 18, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
               chart->y.label);
    for (int i = chart->count - 1; i >= 0; i--)
        write_series(out, &chart->series[i], i, &x, &y);
}

void spki_write_charts(FILE *out, const spki_chart *charts, int count)
{
    (void)fprintf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" "
                  "stroke-linejoin=\"round\" stroke-linecap=\"round\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                  WIDTH, count * HEIGHT, WIDTH, count * HEIGHT);
    for (int i = 0; i < count; i++) {
        (void)fprintf(out, "<g transform=\"translate(0 %d)\">\n", i * HEIGHT);
        write_chart(out, &charts[i]);
        (void)fputs("</g>\n", out);
    }
    (void)fputs("</svg>\n", out);
}

/* One SVG picture: two slices of the wave field, above the seismograms. */
#include <math.h>
#include <stdarg.h>

#include "cli/wave/results.h"
#include "tuner/chart.h"

/* In pixels. */
enum {
    WIDTH = 900,
    LEFT = 90,
    SLICE_TOP = 56,
    SLICE_WIDTH = 350,
    SLICE_HEIGHT = 260,
    SLICE_PITCH = 430
};
enum { TRACE_WIDTH = 250, TRACE_PITCH = 265, TRACE_ROW = 44 };
enum { SHADES = 12, MOST_BLOCKS = 175, MOST_TRACES = 24 };

__attribute__((format(printf, 5, 6))) static void label(FILE *out, double x, double y,
                                                        const char *anchor, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(out, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">", x, y, anchor);
    spki_write_escaped(out, text);
    (void)fputs("</text>\n", out);
}

static double peak_of(const float *values, int64_t count)
{
    float peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmaxf(peak, fabsf(values[i]));
    return peak;
}

/* A slice in blocks of `stride` nodes a side. Its rows run along `axis`. */
typedef struct {
    const slice *slice;
    int axis, stride;
    double peak, left, width, height;
} panel;

/* From -SHADES to SHADES. The root lets weak arrivals show beside strong ones. */
static int shade_at(const panel *p, int column, int row)
{
    const double value = p->slice->values[(int64_t)row * p->slice->columns + column];
    return p->peak > 0 ? (int)copysign(SHADES * sqrt(fabs(value) / p->peak), value) : 0;
}

/* One path covers a shade's runs in every row. */
static void draw_shade(FILE *out, const panel *p, int shade)
{
    const double strength = fabs((double)shade / SHADES);
    static const int ends[2][3] = {{0, 90, 170}, {200, 50, 0}};
    const int *end = ends[shade > 0];
    (void)fprintf(out, "<path stroke=\"rgb(%.0f,%.0f,%.0f)\" d=\"M0 0",
                  255 - strength * (255 - end[0]), 255 - strength * (255 - end[1]),
                  255 - strength * (255 - end[2]));
    for (int row = 0; row < p->slice->rows; row += p->stride)
        for (int column = 0; column < p->slice->columns; column += p->stride) {
            const int first = column;
            while (column < p->slice->columns && shade_at(p, column, row) == shade)
                column += p->stride;
            if (column > first)
                (void)fprintf(out, "M%d %dh%d", first, row, column - first);
        }
    (void)fputs("\"/>\n", out);
}

static void mark(FILE *out, const scenario *s, const panel *p, const double place[3],
                 const char *shape)
{
    (void)fprintf(out, "<path d=\"M%.1f %.1f%s\" stroke=\"black\"/>\n",
                  p->left + p->width * (place[0] / s->spacing[0] + 0.5) / p->slice->columns,
                  SLICE_TOP +
                      p->height * (place[p->axis] / s->spacing[p->axis] + 0.5) / p->slice->rows,
                  shape);
}

static void draw_field(FILE *out, const scenario *s, const panel *p)
{
    const int columns = p->slice->columns, rows = p->slice->rows;
    (void)fprintf(
        out,
        "<svg x=\"%.0f\" y=\"%d\" width=\"%.1f\" height=\"%.1f\" viewBox=\"0 -0.5 %d %d\" "
        "preserveAspectRatio=\"none\" shape-rendering=\"crispEdges\" stroke-width=\"%d\">\n",
        p->left, SLICE_TOP, p->width, p->height, columns, rows, p->stride);
    for (int shade = -SHADES; shade <= SHADES; shade++)
        if (shade != 0)
            draw_shade(out, p, shade);
    (void)fputs("</svg>\n", out);

    /* The grid's edge, and dashed within it the sponge's. */
    const char *const box = "\" fill=\"none\" stroke=\"#555\"/>\n";
    const double side = p->width * s->sponge / columns, foot = p->height * s->sponge / rows;
    const double head = p->axis == 2 && !s->absorbing_top ? 0 : foot;
    (void)fprintf(out, "<path d=\"M%.0f %dh%.1fv%.1fH%.0fz%s", p->left, SLICE_TOP, p->width,
                  p->height, p->left, box);
    if (2 * side < p->width && head + foot < p->height)
        (void)fprintf(out, "<path stroke-dasharray=\"3\" d=\"M%.1f %.1fh%.1fv%.1fH%.1fz%s",
                      p->left + side, SLICE_TOP + head, p->width - 2 * side,
                      p->height - head - foot, p->left + side, box);
}

/* True to scale, unless that would leave a sliver. */
static panel fit_panel(const scenario *s, const slice *cut, int axis, double left)
{
    const double wide = cut->columns * s->spacing[0], high = cut->rows * s->spacing[axis];
    const double scale = fmin(SLICE_WIDTH / wide, SLICE_HEIGHT / high);
    return (panel){.slice = cut,
                   .axis = axis,
                   .stride = 1 + (int)((fmax(cut->columns, cut->rows) - 1) / MOST_BLOCKS),
                   .peak = peak_of(cut->values, (int64_t)cut->columns * cut->rows),
                   .left = left,
                   .width = fmax(wide * scale, 160),
                   .height = fmax(high * scale, 60)};
}

static void draw_panel(FILE *out, const scenario *s, const panel *p)
{
    draw_field(out, s, p);
    for (int i = 0; i < s->station_count; i++)
        mark(out, s, p, s->stations[i].place, "l-3 -6h6z");
    for (const source *each = s->sources; each < s->sources + s->source_count; each++)
        mark(out, s, p, (double[]){each->wave.x, each->wave.y, each->wave.z},
             "m-4 -4l8 8m0 -8l-8 8");
    const double bottom = SLICE_TOP + p->height;
    label(out, p->left, SLICE_TOP - 12, "start", "%s = %g m; peak %.2g m/s",
          p->axis == 2 ? "Section at y" : "Map at z", p->slice->position, p->peak);
    label(out, p->left, bottom + 16, "start", "0");
    label(out, p->left + p->width / 2, bottom + 16, "middle", "x, north");
    label(out, p->left + p->width, bottom + 16, "end", "%g m", (s->cells[0] - 1) * s->spacing[0]);
    label(out, p->left - 6, SLICE_TOP + 10, "end", "0");
    label(out, p->left - 6, SLICE_TOP + p->height / 2 + 4, "end",
          p->axis == 2 ? "z, down" : "y, east");
    label(out, p->left - 6, bottom, "end", "%g m", (s->cells[p->axis] - 1) * s->spacing[p->axis]);
}

/* Where samples outnumber the pixels, each group gives its extremes in order, so no peak is lost.
 */
static void draw_trace(FILE *out, const float *samples, int count, double left, double middle,
                       double gain)
{
    const int group = 1 + count / (2 * TRACE_WIDTH);
    (void)fprintf(out, "<path fill=\"none\" stroke=\"#222\" d=\"M%.0f %.0f", left, middle);
    for (int64_t first = 0; first < count; first += group) {
        int64_t low = first, high = first;
        for (int64_t n = first; n < first + group && n < count; n++) {
            low = samples[n] < samples[low] ? n : low;
            high = samples[n] > samples[high] ? n : high;
        }
        const int64_t ends[] = {low < high ? low : high, low < high ? high : low};
        for (int e = low == high; e < 2; e++)
            (void)fprintf(out, " %.1f %.1f", left + TRACE_WIDTH * ((double)ends[e] + 0.5) / count,
                          middle - gain * (double)samples[ends[e]]);
    }
    (void)fputs("\"/>\n", out);
}

static void draw_time_axis(FILE *out, const scenario *s, double left, double top, double bottom)
{
    const double step = spki_round_step(s->duration / 6);
    for (int tick = 0; tick * step <= s->duration; tick++) {
        const double x = left + TRACE_WIDTH * tick * step / s->duration;
        (void)fprintf(out, "<path d=\"M%.1f %.0fV%.0f\" stroke=\"#ddd\"/>\n", x, top, bottom);
        label(out, x, bottom + 14, "middle", "%g", tick * step);
    }
    label(out, left + 0.5 * TRACE_WIDTH, bottom + 30, "middle", "time (s)");
}

static void draw_traces(FILE *out, const results *r, int shown, double top)
{
    static const char *const titles[] = {"North", "East", "Up"};
    const scenario *s = r->scenario;
    label(out, LEFT, top - 26, "start",
          "Velocity at %d of %d receivers, each scaled to its own peak", shown, s->station_count);
    for (int c = 0; c < COMPONENTS; c++) {
        label(out, LEFT + c * TRACE_PITCH, top - 6, "start", "%s", titles[c]);
        draw_time_axis(out, s, LEFT + c * TRACE_PITCH, top, top + shown * TRACE_ROW);
    }
    for (int row = 0; row < shown; row++) {
        const int i = shown > 1 ? (int)((int64_t)row * (s->station_count - 1) / (shown - 1)) : 0;
        const double middle = top + (row + 0.5) * TRACE_ROW;
        const double peak = peak_of(trace_of(r, i, 0), (int64_t)COMPONENTS * s->steps);
        label(out, 12, middle - 6, "start", "%s", s->stations[i].name);
        label(out, 12, middle + 9, "start", "%.2g m/s", peak);
        for (int c = 0; c < COMPONENTS; c++)
            draw_trace(out, trace_of(r, i, c), s->steps, LEFT + c * TRACE_PITCH, middle,
                       peak > 0 ? 0.5 * TRACE_ROW / peak : 0);
    }
}

void write_picture(FILE *out, const results *r, int number)
{
    (void)number;
    const scenario *s = r->scenario;
    const panel section = fit_panel(s, &r->section, 2, LEFT);
    const panel map = fit_panel(s, &r->map, 1, LEFT + SLICE_PITCH);
    const int shown = s->station_count < MOST_TRACES ? s->station_count : MOST_TRACES;
    const double top = SLICE_TOP + fmax(section.height, map.height) + 76;
    const double height = shown > 0 ? top + shown * TRACE_ROW + 42 : top - 44;
    (void)fprintf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                  "viewBox=\"0 0 %d %.0f\" font-family=\"sans-serif\" font-size=\"12\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                  WIDTH, height, WIDTH, height);
    label(out, LEFT, 22, "start",
          "Vertical velocity at %.4g s: red is up and blue down, shaded by its square root",
          time_after(s, r->slice_step));
    draw_panel(out, s, &section);
    draw_panel(out, s, &map);
    if (shown > 0)
        draw_traces(out, r, shown, top);
    (void)fputs("</svg>\n", out);
}

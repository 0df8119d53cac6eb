#include "bench/gemm/plot.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "lib/core/machine.h"
#include "tuner/chart.h"

typedef struct {
    char title[160];
    double size[BENCH_MOST_SHAPES], rate[BENCH_COLUMNS][BENCH_MOST_SHAPES];
    spki_series series[BENCH_COLUMNS];
} panel;

static spki_chart fill_panel(const bench_settings *settings, const bench_table *table, int count,
                             bool single, panel *p)
{
    const bench_gemm_shape *first = &table->shapes.at[0];
    (void)snprintf(p->title, sizeof p->title, "%s precision, %c%c, on %d cores of %s",
                   single ? "Single" : "Double", first->transa, first->transb, settings->cores,
                   spki_cpu_model());
    spki_chart chart = {.title = p->title,
                        .x = {"matrix size", .logarithmic = true},
                        .y = {"GFLOP/s", .logarithmic = false},
                        .series = p->series};
    for (bench_column column = BENCH_OURS; column < BENCH_COLUMNS; column++) {
        int points = 0;
        bool ran = false;
        for (int i = 0; i < count; i++) {
            const bench_gemm_shape *s = &table->shapes.at[i];
            if (s->transa != first->transa || s->transb != first->transb || s->beta != first->beta)
                continue;
            const double rate = table->rate[single][i][column];
            p->size[points] = s->m;
            p->rate[column][points++] = rate > 0 ? rate : (double)NAN;
            ran |= rate > 0;
        }
        if (ran)
            p->series[chart.count++] = (spki_series){bench_column_name(column), points, p->size,
                                                     p->rate[column], SPKI_LINE};
    }
    return chart;
}

void bench_plot_rates(const bench_settings *settings, const bench_table *table, int count)
{
    static panel panels[2];
    spki_chart charts[2];
    int drawn = 0;
    for (int single = 0; single < 2; single++)
        if (bench_wants_precision(settings, single))
            charts[drawn++] = fill_panel(settings, table, count, single, &panels[single]);
    FILE *out = fopen(settings->gemm.plot, "w");
    if (out)
        spki_write_charts(out, charts, drawn);
    if (!out || ferror(out) || fclose(out) != 0)
        err(EXIT_FAILURE, "cannot write %s", settings->gemm.plot);
}

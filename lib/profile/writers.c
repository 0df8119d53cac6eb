#include "lib/profile/writers.h"

#include <locale.h>
#include <math.h>
#include <string.h>

#include "lib/core/text.h"

/* Takes the stream, and gives this thread alone the C locale. */
static locale_t begin_text(FILE *out)
{
    flockfile(out);
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void end_text(FILE *out, locale_t callers)
{
    locale_t ours = uselocale(callers);
    if (ours != callers)
        freelocale(ours);
    funlockfile(out);
}

static int figure_count(const spki_snapshot *s)
{
    return SPKI_FIRST_COUNTER + s->events.count;
}

static bool is_count(int metric)
{
    if (metric == SPKI_DEVICE_SECONDS || metric == SPKI_OCCUPANCY)
        return false;
    return metric == SPKI_CALLS || metric == SPKI_THREADS || metric >= SPKI_MESSAGES;
}

static bool is_written(const spki_snapshot *s, int metric)
{
    if (spki_is_of_launches(metric))
        return s->has_launches;
    return s->ranks > 0 || metric < SPKI_COMPUTATION_SECONDS || metric >= SPKI_FIRST_COUNTER;
}

static const char *statistic_of(const spki_snapshot *s, const spki_profile_row *row)
{
    static const char *const names[SPKI_STATISTICS] = {"least", "mean", "most"};
    return names[(row - s->rows) % SPKI_STATISTICS];
}

static bool starts_region(const spki_snapshot *s, const spki_profile_row *row)
{
    return s->ranks == 0 || (row - s->rows) % SPKI_STATISTICS == 0;
}

/* Control characters and bytes that are not UTF-8 become \xNN. Returns the characters written, and
 * only counts them if `out` is NULL. */
static int put_plain(FILE *out, const char *text)
{
    int width = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int length = spki_utf8_length(c);
        const bool escaped = length == 0 || *c < ' ' || *c == 0x7f || (*c == 0xc2 && c[1] < 0xa0);
        if (out && escaped)
            fprintf(out, "\\x%02x", *c);
        else if (out)
            fwrite(c, 1, (size_t)length, out);
        width += escaped ? 4 : 1;
        c += escaped ? 1 : length;
    }
    return width;
}

static bool is_in_table(const spki_snapshot *s, int metric)
{
    if (metric == SPKI_THREADS || metric == SPKI_OWN_SECONDS || metric == SPKI_IMBALANCE)
        return s->ranks == 0;
    return metric == SPKI_CALLS || metric == SPKI_SECONDS ||
           (metric >= SPKI_COMPUTATION_SECONDS && is_written(s, metric));
}

/* As wide as snprintf() says. */
static int format_cell(char *cell, size_t size, int metric, double value)
{
    const int decimals = metric == SPKI_IMBALANCE || metric == SPKI_OCCUPANCY ? 2 : 6;
    if (isnan(value))
        return snprintf(cell, size, "absent");
    const int of_count = value == floor(value) ? 0 : 1; /* a mean may have a fraction */
    return snprintf(cell, size, "%.*f", is_count(metric) ? of_count : decimals, value);
}

static int wider(int a, int b)
{
    return a > b ? a : b;
}

static void put_label(FILE *out, const spki_snapshot *s, const spki_profile_row *row, int width)
{
    if (starts_region(s, row)) {
        fprintf(out, "%*s", 2 * row->depth, "");
        width -= 2 * row->depth + put_plain(out, row->name);
    }
    fprintf(out, "%*s", width, "");
    if (s->ranks > 0) /* with that precision, a zero is blank */
        fprintf(out, "  %6.0d  %-9s", starts_region(s, row) ? row->ranks : 0, statistic_of(s, row));
}

static void print_table(FILE *out, const spki_snapshot *s)
{
    int names = (int)strlen("region"), widths[SPKI_FIGURES] = {0};
    for (int64_t r = 0; r < s->count; r++) {
        names = wider(names, 2 * s->rows[r].depth + put_plain(NULL, s->rows[r].name));
        for (int m = 0; m < figure_count(s); m++)
            widths[m] = wider(widths[m], format_cell(NULL, 0, m, s->rows[r].figures[m]));
    }
    fprintf(out, "%-*s%s", names, "region", s->ranks > 0 ? "   ranks  statistic" : "");
    for (int m = 0; m < figure_count(s); m++) {
        const char *heading = spki_metric_name(&s->events, m);
        const int width = put_plain(NULL, heading);
        widths[m] = wider(widths[m], width);
        if (is_in_table(s, m)) {
            fprintf(out, "  %*s", widths[m] - width, "");
            put_plain(out, heading);
        }
    }
    fputc('\n', out);
    for (const spki_profile_row *row = s->rows; row < s->rows + s->count; row++) {
        put_label(out, s, row, names);
        for (int m = 0; m < figure_count(s); m++) {
            char cell[64];
            format_cell(cell, sizeof cell, m, row->figures[m]);
            if (is_in_table(s, m))
                fprintf(out, "  %*s", widths[m], cell);
        }
        fputc('\n', out);
    }
}

static void put_number(FILE *out, int metric, double value, const char *absent)
{
    if (isnan(value))
        fputs(absent, out);
    else
        fprintf(out, is_count(metric) && value == floor(value) ? "%.0f" : "%.9g", value);
}

/* The names, joined by slashes, as a field of RFC 4180. A spreadsheet would run one that starts
 * like a formula, but for the apostrophe. */
static void put_field(FILE *out, const char *const names[], int count)
{
    fputs(strchr("=+-@\t\r\n", names[0][0]) ? "\"'" : "\"", out);
    for (int i = 0; i < count; i++) {
        for (const char *c = names[i]; *c; c++)
            fprintf(out, *c == '"' ? "\"%c" : "%c", *c);
        fputc(i + 1 < count ? '/' : '"', out);
    }
}

static void print_csv(FILE *out, const spki_snapshot *s)
{
    const char *path[SPKI_MAX_PATH_DEPTH];
    fputs("\"path\",\"name\",\"depth\"", out);
    fputs(s->ranks > 0 ? ",\"ranks\",\"statistic\"" : "", out);
    for (int m = 0; m < figure_count(s); m++) {
        if (!is_written(s, m))
            continue;
        const char *heading = spki_metric_name(&s->events, m);
        fputc(',', out);
        put_field(out, &heading, 1);
    }
    fputc('\n', out);
    for (const spki_profile_row *row = s->rows; row < s->rows + s->count; row++) {
        path[row->depth] = row->name;
        put_field(out, path, row->depth + 1);
        fputc(',', out);
        put_field(out, &row->name, 1);
        fprintf(out, ",%d", row->depth);
        if (s->ranks > 0)
            fprintf(out, ",%d,\"%s\"", row->ranks, statistic_of(s, row));
        for (int m = 0; m < figure_count(s); m++) {
            if (!is_written(s, m))
                continue;
            fputc(',', out);
            put_number(out, m, row->figures[m], "");
        }
        fputc('\n', out);
    }
}

static void put_members(FILE *out, const spki_snapshot *s, const spki_profile_row *row, int first,
                        int end)
{
    for (int m = first; m < end; m++) {
        if (!is_written(s, m))
            continue;
        fputs(m > first ? ", " : "", out);
        spki_put_json_string(out, spki_metric_name(&s->events, m));
        fputs(": ", out);
        put_number(out, m, row->figures[m], "null");
    }
}

static void put_figures(FILE *out, const spki_snapshot *s, const spki_profile_row *row)
{
    put_members(out, s, row, 0, SPKI_FIRST_COUNTER);
    fputs(", \"counters\": {", out);
    put_members(out, s, row, SPKI_FIRST_COUNTER, figure_count(s));
    fputc('}', out);
}

static void put_statistics(FILE *out, const spki_snapshot *s, const spki_profile_row *first)
{
    fprintf(out, "\"ranks\": %d", first->ranks);
    for (const spki_profile_row *row = first; row < first + SPKI_STATISTICS; row++) {
        fprintf(out, ",\n   \"%s\": {", statistic_of(s, row));
        put_figures(out, s, row);
        fputc('}', out);
    }
}

static void print_json(FILE *out, const spki_snapshot *s)
{
    const char *path[SPKI_MAX_PATH_DEPTH];
    fputs("{\"version\": 1, ", out);
    if (s->ranks > 0)
        fprintf(out, "\"ranks\": %d, ", s->ranks);
    fputs("\"regions\": [", out);
    for (const spki_profile_row *row = s->rows; row < s->rows + s->count; row++) {
        if (!starts_region(s, row))
            continue;
        path[row->depth] = row->name;
        fprintf(out, "%s\n  {\"name\": ", row > s->rows ? "," : "");
        spki_put_json_string(out, row->name);
        for (int depth = 0; depth <= row->depth; depth++) {
            fputs(depth == 0 ? ", \"path\": [" : ", ", out);
            spki_put_json_string(out, path[depth]);
        }
        fputs("], ", out);
        if (s->ranks > 0)
            put_statistics(out, s, row);
        else
            put_figures(out, s, row);
        fputc('}', out);
    }
    fputs("\n]}\n", out);
}

void spki_print_profile(FILE *out, spk_profile_format format, const spki_snapshot *snapshot)
{
    static void (*const printers[])(FILE *,
                                    const spki_snapshot *) = {[SPK_PROFILE_TABLE] = print_table,
                                                              [SPK_PROFILE_CSV] = print_csv,
                                                              [SPK_PROFILE_JSON] = print_json};
    locale_t callers = begin_text(out);
    printers[format](out, snapshot);
    end_text(out, callers);
}

void spki_print_alert(const char *region, const char *metric, double value, const char *relation,
                      double threshold)
{
    locale_t callers = begin_text(stderr);
    fputs("spkernels: alert: ", stderr);
    put_plain(stderr, region);
    fputs(": ", stderr);
    put_plain(stderr, metric);
    fprintf(stderr, " is %.9g, which is %s %.9g\n", value, relation, threshold);
    end_text(stderr, callers);
}

#include "bench/driver/settings.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/common/ours.h"
#include "lib/core/machine.h"

enum { SMALLEST_SIZE = 10, LARGEST_SIZE = 400, MOST_CELLS = 1000000000 };

static const char USAGE[] =
    "Usage: bench [OPTION]... [SECTION]...\n"
    "Times this library beside its peers.\n\n"
    "  --matrices DIR    Matrix Market files, in DIR/spd, DIR/general and DIR/meshes\n"
    "  --tables DIR      recorded times for the searches (default bench/searches/tables)\n"
    "  --only A,B        only the problems with these names; * and ? are wildcards\n"
    "  --size N          the model problem's edge, with which all generated problems grow\n"
    "  --seed N          other coefficients and right-hand sides\n"
    "  --rounds N        how often the contenders take turns (default 3)\n"
    "  --ours            leave the peers out\n"
    "  --set NAME=VALUE  a solver option: ordering, layout, factor, format, form, precision,\n"
    "                    colors, threads, reproducible, fill_level, relaxation, drop_tolerance\n"
    "  --results A[,B]   the folders of the tunes that the section tuning judges (default tuning)\n"
    "  --verbose         a line for every peer, not only the best\n\n"
    "For dense products, with commas between the items of a list:\n"
    "  --shape LIST      N, MxNxK, or MxNxKxCOUNT for a batch, in place of the section's shapes\n"
    "  --trans LIST      of NN, NT, TN and TT\n"
    "  --precision LIST  of double and single\n"
    "  --beta LIST       of 0 and 1\n"
    "  --choose LIST     NAME=VALUE, for spk_gemm_choose() on the plan\n"
    "  --plot FILE       where gemm-sweep draws the rate against the size, as SVG\n\n"
    "For stencils:\n"
    "  --shape LIST      N or NXxNYxNZ, in place of the section's grids\n"
    "  --choose LIST     NAME=VALUE, for spk_wave_choose()\n";

int bench_whole_number(const char *name, const char *text, int least, int most)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        errx(EXIT_FAILURE, "%s takes a whole number from %d to %d, not '%s'", name, least, most,
             text);
    return (int)value;
}

void bench_next_item(const char **list, char separator, char *item, size_t size)
{
    const char *end = strchrnul(*list, separator);
    (void)snprintf(item, size, "%.*s", (int)(end - *list), *list);
    *list = *end ? end + 1 : NULL;
}

bench_grid bench_next_grid(const char **list)
{
    bench_grid grid = {0};
    char text[NAME_MAX], side[NAME_MAX];
    bench_next_item(list, ',', text, sizeof text);
    int *n = grid.size, count = 0;
    const char *rest = text;
    for (; rest && count < 3; count++) {
        bench_next_item(&rest, 'x', side, sizeof side);
        n[count] = bench_whole_number("a side in --shape", side, 1, MOST_CELLS);
    }
    if (rest || count == 2)
        errx(EXIT_FAILURE, "--shape takes N or NXxNYxNZ for a grid, not '%s'", text);
    if (count == 1)
        n[1] = n[2] = n[0];
    if ((double)n[0] * n[1] * n[2] > MOST_CELLS)
        errx(EXIT_FAILURE, "the grid %s has more than %d cells", text, MOST_CELLS);
    (void)snprintf(grid.name, sizeof grid.name, "%dx%dx%d", n[0], n[1], n[2]);
    return grid;
}

static double number(const char *name, const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end)
        errx(EXIT_FAILURE, "%s takes a number, not '%s'", name, text);
    return value;
}

static void set_option(char *assignment, iccg_options *options)
{
    char *value = assignment;
    const char *key = strsep(&value, "=");
    if (!value)
        errx(EXIT_FAILURE, "--set takes NAME=VALUE, not '%s'", key);
    if (strcmp(key, "colors") == 0)
        options->colors = bench_whole_number(key, value, 0, INT_MAX);
    else if (strcmp(key, "threads") == 0)
        options->threads = bench_whole_number(key, value, 0, INT_MAX);
    else if (strcmp(key, "reproducible") == 0)
        options->reproducible = bench_whole_number(key, value, 0, 1);
    else if (strcmp(key, "fill_level") == 0)
        options->fill_level = bench_whole_number(key, value, 0, INT_MAX);
    else if (strcmp(key, "relaxation") == 0)
        options->relaxation = number(key, value);
    else if (strcmp(key, "drop_tolerance") == 0)
        options->drop_tolerance = number(key, value);
    else
        bench_require(iccg_options_choose(options, key, value));
}

static void apply(int option, char *value, bench_settings *settings)
{
    switch (option) {
    case 'm':
        if (access(value, R_OK | X_OK) != 0)
            err(EXIT_FAILURE, "cannot open the folder %s", value);
        settings->matrices = value;
        break;
    case 'R':
        settings->results = value;
        break;
    case 'n':
        settings->only = value;
        break;
    case 's':
        settings->size = bench_whole_number("--size", value, SMALLEST_SIZE, LARGEST_SIZE);
        break;
    case 'e':
        settings->seed = bench_whole_number("--seed", value, 0, INT_MAX);
        break;
    case 'r':
        settings->rounds = bench_whole_number("--rounds", value, 1, BENCH_MOST_ROUNDS);
        break;
    case 'o':
        settings->ours_only = true;
        break;
    case 'v':
        settings->verbose = true;
        break;
    case 'S':
        set_option(value, &settings->options);
        break;
    case 'x':
        settings->shapes = value;
        break;
    case 't':
        settings->gemm.transposes = value;
        break;
    case 'p':
        settings->gemm.precisions = value;
        break;
    case 'b':
        settings->gemm.betas = value;
        break;
    case 'c':
        settings->choices = value;
        break;
    case 'T':
        settings->tables = value;
        break;
    case 'P':
        settings->gemm.plot = value;
        break;
    default:
        errx(EXIT_FAILURE, "see bench --help");
    }
}

int bench_read_settings(int argc, char **argv, void (*list_sections)(void),
                        bench_settings *settings)
{
    static const struct option options[] = {
        {"matrices", required_argument, NULL, 'm'}, {"only", required_argument, NULL, 'n'},
        {"results", required_argument, NULL, 'R'},  {"size", required_argument, NULL, 's'},
        {"seed", required_argument, NULL, 'e'},     {"rounds", required_argument, NULL, 'r'},
        {"ours", no_argument, NULL, 'o'},           {"verbose", no_argument, NULL, 'v'},
        {"set", required_argument, NULL, 'S'},      {"shape", required_argument, NULL, 'x'},
        {"trans", required_argument, NULL, 't'},    {"precision", required_argument, NULL, 'p'},
        {"beta", required_argument, NULL, 'b'},     {"choose", required_argument, NULL, 'c'},
        {"plot", required_argument, NULL, 'P'},     {"tables", required_argument, NULL, 'T'},
        {"help", no_argument, NULL, 'h'},           {0}};
    const int threads = omp_get_max_threads(), cores = spki_get_topology()->cores;
    *settings = (bench_settings){.seed = 1,
                                 .tables = "bench/searches/tables",
                                 .rounds = 3,
                                 .cores = threads < cores ? threads : cores};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'h') {
            (void)puts(USAGE);
            list_sections();
            exit(EXIT_SUCCESS);
        }
        apply(option, optarg, settings);
    }
    return optind;
}

/* A replay driver's command line and report. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/capture/replay.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/text.h"

enum { DEFAULT_REPEAT = 10, MAX_REPEAT = 100000000 };

typedef struct {
    const char *path;
    bool json, help;
    int setting_count;
    const char *settings[SPK_CAPTURE_MAX_ARGUMENTS];
    spki_replay replay;
} request;

static spk_status take_option(request *r, int letter, const char *value)
{
    char *end;
    const double number = strtod(value, &end);
    const bool is_number = end != value && !*end && isfinite(number) && number >= 0;
    if (letter == 'r') {
        if (!is_number || number < 1 || number > MAX_REPEAT || number != trunc(number))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "--repeat must be a whole number from 1 to %d, not \"%s\"", MAX_REPEAT,
                             value);
        r->replay.repeat = (int)number;
    } else if (letter == 't') {
        if (!is_number)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "--tolerance must be a number from 0 up, not \"%s\"", value);
        r->replay.tolerance = number;
    } else if (r->setting_count < SPKI_COUNT(r->settings)) {
        r->settings[r->setting_count++] = value;
    } else {
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--set is given over %d times", r->setting_count);
    }
    return SPK_OK;
}

/* It reads on after a mistake, so that --json is seen wherever it is. */
static spk_status read_command_line(request *r, int argc, char *argv[])
{
    static const struct option options[] = {
        {"repeat", required_argument, NULL, 'r'}, {"tolerance", required_argument, NULL, 't'},
        {"set", required_argument, NULL, 's'},    {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},         {0}};
    spk_status status = SPK_OK;
    optind = 0;
    for (int letter; (letter = getopt_long(argc, argv, ":r:t:s:h", options, NULL)) != -1;) {
        r->json |= letter == 'j';
        r->help |= letter == 'h';
        if (status == SPK_OK && strchr("rts", letter))
            status = take_option(r, letter, optarg);
        else if (status == SPK_OK && strchr(":?", letter))
            status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "the option \"%s\" %s; see --help",
                               argv[optind - 1], letter == ':' ? "needs a value" : "is unknown");
    }
    r->path = optind < argc ? argv[optind] : r->path;
    if (status == SPK_OK && (argc - optind > 1 || !r->path))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "name one capture; see --help");
    return status;
}

static void print_help(const char *program)
{
    printf("Usage: %s [OPTION...] [CAPTURE]\n"
           "Runs a kernel on captured arguments, times it and compares what it writes.\n\n"
           "  -r, --repeat N        run it N times (%d)\n"
           "  -t, --tolerance X     allow differences of X times an output's largest value (0)\n"
           "  -s, --set NAME=VALUE  change a scalar\n"
           "      --json            print one JSON object\n\n"
           "Exit codes: 0 a match, 1 a mismatch, 2 a bad option, 3 a bad capture, 5 no memory.\n",
           program, DEFAULT_REPEAT);
}

static void print_comparison(const spk_argument *a, const spki_comparison *r)
{
    printf("%s: ", a->name);
    if (r->overwritten)
        printf("MISMATCH: it is marked R, but the kernel changed it");
    else if (r->wrong > 0)
        printf("MISMATCH in %" PRId64 " of %" PRId64 " elements, first at [%" PRId64 "]", r->wrong,
               a->count, r->first);
    else
        printf(r->difference > 0 ? "matches within the tolerance" : "matches exactly");
    if (r->difference > 0 && spki_parts_of(a) > 0)
        printf("\n  the worst is [%" PRId64 "]: %s for %s, off by %.3g (relative %.3g)", r->worst,
               r->got, r->expected, r->difference, r->relative);
    if (!r->overwritten && r->wrong == 0 && r->changed < a->count)
        printf("\n  the captured call changed %" PRId64 " of its %" PRId64
               " elements; a kernel that skips the others passes too",
               r->changed, a->count);
    printf("\n");
}

static void put_member(const char *key, const char *text)
{
    printf("\"%s\": ", key);
    spki_put_json_string(stdout, text);
    printf(", ");
}

static void put_comparison(const spk_argument *a, const spki_comparison *r)
{
    put_member("name", a->name);
    printf("\"matches\": %s, \"count\": %" PRId64 ", \"changed\": %" PRId64 ", \"wrong\": %" PRId64,
           r->wrong == 0 && !r->overwritten ? "true" : "false", a->count, r->changed, r->wrong);
    if (r->wrong > 0)
        printf(", \"first\": %" PRId64 ", \"worst\": %" PRId64, r->first, r->worst);
    printf(isfinite(r->difference) ? ", \"difference\": %.9g}" : ", \"difference\": null}",
           r->difference);
}

static void report(const request *r, const spki_captured *c)
{
    const spki_replay *replay = &r->replay;
    if (r->json) {
        put_member("name", c->name);
        printf("\"matches\": %s, \"repeat\": %d, \"least_seconds\": %.9g, "
               "\"median_seconds\": %.9g, \"outputs\": [",
               replay->matches ? "true" : "false", replay->repeat, replay->least, replay->median);
    } else {
        printf("%s, call %" PRId64 ": %s\ntime: least %.4g s, median %.4g s, of %d runs\n", c->name,
               c->head.call, c->kernel, replay->least, replay->median, replay->repeat);
    }
    for (int i = 0, shown = 0; i < c->count; i++) {
        if (!c->after[i] && !replay->of[i].overwritten)
            continue;
        if (r->json)
            printf(shown++ > 0 ? ", {" : "{");
        (r->json ? put_comparison : print_comparison)(&c->arguments[i], &replay->of[i]);
    }
    if (r->json)
        printf("], ");
    else if (!replay->has_outputs)
        printf("NOT COMPARED: no argument is marked W or RW\n");
}

static spk_status apply_settings(const request *r, spki_captured *c, spk_replay_check check)
{
    if (r->setting_count == 0)
        return SPK_OK;
    if (!check)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "this driver takes no --set");
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < r->setting_count; i++)
        status = spki_override(c, r->settings[i]);
    if (status == SPK_OK && !check(c->arguments))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--set is refused: %s", spk_last_error());
    return status;
}

/* The codes are spk's. */
static int finish(const request *r, spk_status status)
{
    if (r->json) {
        put_member("status", spk_status_name(status));
        printf(status == SPK_OK ? "\"error\": null" : "\"error\": ");
        if (status != SPK_OK)
            spki_put_json_string(stdout, spk_last_error());
        printf("}\n");
    }
    if (status == SPK_OK)
        return !r->replay.matches;
    fprintf(stderr, "replay: %s\n", spk_last_error());
    if (status == SPK_OUT_OF_MEMORY)
        return 5;
    return status == SPK_INVALID_ARGUMENT ? 2 : 3;
}

int spk_replay_main(int argc, char *argv[], const char *path, int count,
                    const spk_argument arguments[], spk_replay_kernel kernel,
                    spk_replay_check check)
{
    request r = {.path = path, .replay.repeat = DEFAULT_REPEAT};
    spki_captured *c = NULL;
    spk_status status = read_command_line(&r, argc, argv);
    if (r.help) {
        print_help(argv[0]);
        return 0;
    }
    if (status == SPK_OK)
        status = spki_read_capture(r.path, true, &c);
    if (status == SPK_OK)
        status = spki_check_signature(c, count, arguments);
    if (status == SPK_OK)
        status = apply_settings(&r, c, check);
    if (status == SPK_OK)
        status = spki_run_replay(c, kernel, &r.replay);
    if (r.json)
        printf("{");
    if (status == SPK_OK)
        report(&r, c);
    spki_free_captured(c);
    return finish(&r, status);
}

/* A replay driver's command line, and the runs that it asks for. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/capture/launch.h"
#include "lib/capture/report.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

enum { DEFAULT_REPEAT = 10, MAX_REPEAT = 100000000 };

typedef struct {
    const char *path;
    spk_replay_kernel kernel; /* or the next two */
    spk_replay_launcher launcher;
    const spk_capture_device *device;
    bool json, help, matches;
    spki_shape_options shape;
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

static spk_status take_shape(request *r, int letter, const char *value)
{
    if (!r->device)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "--grid, --block and --shared are for a launch, and this is a plain call");
    if (letter == 'g')
        return spki_take_grid(&r->shape, value);
    return letter == 'b' ? spki_take_blocks(&r->shape, value) : spki_take_shared(&r->shape, value);
}

/* It reads on after a mistake, so that --json is seen wherever it is. */
static spk_status read_command_line(request *r, int argc, char *argv[])
{
    static const struct option options[] = {{"repeat", required_argument, NULL, 'r'},
                                            {"tolerance", required_argument, NULL, 't'},
                                            {"set", required_argument, NULL, 's'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"grid", required_argument, NULL, 'g'},
                                            {"block", required_argument, NULL, 'b'},
                                            {"shared", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    spk_status status = SPK_OK;
    optind = 0;
    for (int letter; (letter = getopt_long(argc, argv, ":r:t:s:h", options, NULL)) != -1;) {
        r->json |= letter == 'j';
        r->help |= letter == 'h';
        if (status == SPK_OK && strchr("rts", letter))
            status = take_option(r, letter, optarg);
        else if (status == SPK_OK && strchr("gbm", letter))
            status = take_shape(r, letter, optarg);
        else if (status == SPK_OK && strchr(":?", letter))
            status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "the option \"%s\" %s; see --help",
                               argv[optind - 1], letter == ':' ? "needs a value" : "is unknown");
    }
    r->path = optind < argc ? argv[optind] : r->path;
    if (status == SPK_OK && (argc - optind > 1 || !r->path))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "name one capture; see --help");
    return status;
}

static void print_help(const char *program, bool is_launch)
{
    static const char shape_options[] =
        "      --block LIST      try each of these blocks, as in 128,256 or 16x16,32x8\n"
        "      --grid SHAPE      use this grid, not one that covers the captured threads\n"
        "      --shared BYTES    dynamic shared memory, as in 4096 or 8/thread\n";
    printf("Usage: %s [OPTION...] [CAPTURE]\n"
           "Runs a kernel on captured arguments, times it and compares what it writes.\n\n"
           "  -r, --repeat N        run it N times (%d)\n"
           "  -t, --tolerance X     allow differences of X times an output's largest value (0)\n"
           "  -s, --set NAME=VALUE  change a scalar\n%s"
           "      --json            print one JSON object\n\n"
           "Exit codes: 0 a match, 1 a mismatch, 2 a bad option, 3 a bad capture, 5 no memory%s.\n",
           program, DEFAULT_REPEAT, is_launch ? shape_options : "",
           is_launch ? ",\nno GPU or a failed launch" : "");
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

static spk_status load(const request *r, int count, const spk_argument arguments[],
                       spk_replay_check check, spki_captured **c)
{
    spk_status status = spki_read_capture(r->path, true, c);
    if (status == SPK_OK)
        status = spki_check_signature(*c, count, arguments);
    return status == SPK_OK ? apply_settings(r, *c, check) : status;
}

static spk_status replay_call(request *r, const spki_captured *c)
{
    const spk_status status = spki_run_replay(c, r->kernel, &r->replay);
    if (status == SPK_OK) {
        spki_report_call(c, r->json);
        spki_report_replay(c, &r->replay, r->json);
    }
    r->matches = r->replay.matches;
    return status;
}

static spk_status try_shape(request *r, const spki_captured *c, spki_replay *replay, bool is_alone)
{
    const spk_status status = spki_run_replay(c, NULL, replay);
    if (r->json)
        printf("{");
    spki_report_shape(&replay->device->launch, r->json);
    if (status == SPK_OK && (r->json || is_alone))
        spki_report_replay(c, replay, r->json);
    else if (status == SPK_OK)
        spki_report_line(c, replay);
    else if (r->json)
        printf("\"matches\": false, ");
    else
        printf("FAILED: %s\n", spk_last_error());
    if (r->json)
        spki_report_status(status);
    return status;
}

/* One shape's failure, such as a block too large for the device, does not keep the rest untried. */
static spk_status try_shapes(request *r, const spki_captured *c, int count,
                             const spk_launch shapes[], spki_staged *device)
{
    char first_error[SPKI_MESSAGE_ROOM], text[SPKI_SHAPE_TEXT];
    spk_status outcome = SPK_OK;
    int fastest = -1;
    double least = INFINITY;
    r->matches = true;
    spki_report_call(c, r->json);
    for (int i = 0; i < count; i++) {
        spki_replay replay = r->replay;
        replay.device = device;
        device->launch = shapes[i];
        if (r->json)
            printf(i == 0 ? "\"launches\": [" : ", ");
        const spk_status status = try_shape(r, c, &replay, count == 1);
        if (status != SPK_OK && outcome == SPK_OK) {
            outcome = status;
            (void)snprintf(first_error, sizeof first_error, "%s", spk_last_error());
        }
        if (replay.matches && replay.least < least) {
            fastest = i;
            least = replay.least;
        }
        r->matches &= replay.matches;
    }
    if (r->json)
        printf("], \"matches\": %s, ", r->matches ? "true" : "false");
    else if (count > 1 && fastest >= 0)
        printf("the fastest that matches: %s\n", spki_shape_text(&shapes[fastest], text));
    return outcome == SPK_OK ? SPK_OK : SPKI_FAIL(outcome, "%s", first_error);
}

static spk_status replay_launch(request *r, const spki_captured *c)
{
    if (!c->head.is_launch)
        return SPKI_FAIL(SPK_BAD_FILE, "the capture, of %s, is not of a launch", c->name);
    const int count = spki_shape_count(&r->shape);
    spk_launch shapes[SPKI_MAX_SHAPES];
    spki_staged device = {.hooks = r->device, .launcher = r->launcher};
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < count; i++)
        status = spki_reshape(&c->launch, &r->shape, i, &shapes[i]);
    if (status == SPK_OK)
        status = spki_stage(c, &device);
    if (status == SPK_OK)
        status = try_shapes(r, c, count, shapes, &device);
    spki_unstage(&device);
    return status;
}

/* The codes are spk's. */
static int finish(const request *r, spk_status status)
{
    if (r->json) {
        spki_report_status(status);
        printf("\n");
    }
    if (status == SPK_OK)
        return !r->matches;
    fprintf(stderr, "replay: %s\n", spk_last_error());
    if (status == SPK_OUT_OF_MEMORY || status == SPK_DEVICE_ERROR)
        return 5;
    return status == SPK_INVALID_ARGUMENT ? 2 : 3;
}

static int drive(request *r, int argc, char *argv[], int count, const spk_argument arguments[],
                 spk_replay_check check)
{
    spki_captured *c = NULL;
    r->replay.repeat = DEFAULT_REPEAT;
    spk_status status = read_command_line(r, argc, argv);
    if (r->help) {
        print_help(argv[0], r->device != NULL);
        return 0;
    }
    if (status == SPK_OK)
        status = load(r, count, arguments, check, &c);
    if (r->json)
        printf("{");
    if (status == SPK_OK)
        status = r->device ? replay_launch(r, c) : replay_call(r, c);
    spki_free_captured(c);
    return finish(r, status);
}

int spk_replay_main(int argc, char *argv[], const char *path, int count,
                    const spk_argument arguments[], spk_replay_kernel kernel,
                    spk_replay_check check)
{
    request r = {.path = path, .kernel = kernel};
    return drive(&r, argc, argv, count, arguments, check);
}

int spk_replay_launch_main(int argc, char *argv[], const char *path, int count,
                           const spk_argument arguments[], spk_replay_launcher launcher,
                           spk_replay_check check, const spk_capture_device *device)
{
    request r = {.path = path, .launcher = launcher, .device = device};
    return drive(&r, argc, argv, count, arguments, check);
}

/* spk replay: describe a capture, or run its driver. */
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/json.h"
#include "lib/capture/launch.h"
#include "lib/capture/numbers.h"
#include "lib/capture/read.h"
#include "lib/core/memory.h"
#include "lib/io/channel.h"

static char *driver;

static void describe_argument(const spki_captured *c, int i)
{
    const spk_argument *a = &c->arguments[i];
    const spki_capture_row *row = &c->rows[i];
    char value[SPKI_ELEMENT_TEXT];
    json_open(NULL, '{');
    json_string("name", a->name);
    json_string("type", a->type);
    json_string("access", spki_access_name(a->access));
    json_bool("array", a->is_array);
    json_integer("size", a->size);
    json_integer("count", a->count);
    say("  %-2s  %s %s", spki_access_name(a->access), a->type, a->name);
    if (a->is_array)
        say("[%" PRId64 "], %" PRId64 " bytes", a->count, spki_row_bytes(row));
    else
        say(" = %s", spki_element_text(a, a->data, value));
    if (!a->is_array && spki_parts_of(a) == 1)
        json_real("value", (double)spki_load_number(a, a->data, 0));
    if (row->owner != i) {
        say(", at byte %" PRId64 " of %s", row->offset, c->arguments[row->owner].name);
        json_string("overlaps", c->arguments[row->owner].name);
        json_integer("offset", row->offset);
    }
    say("\n");
    json_close();
}

static void describe_extent(const char *key, const int extent[3])
{
    json_open(key, '[');
    for (int d = 0; d < 3; d++)
        json_integer(NULL, extent[d]);
    json_close();
}

static void describe_launch(const spk_launch *launch)
{
    char text[SPKI_SHAPE_TEXT];
    say("launch   %s\n", spki_shape_text(launch, text));
    describe_extent("grid", launch->grid);
    describe_extent("block", launch->block);
    json_integer("shared", launch->shared);
}

static spk_status describe(const char *path)
{
    spki_captured *c;
    const spk_status status = spki_read_capture(path, false, &c);
    if (status == SPK_OK) {
        const char *order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big";
        say("capture  %s, call %" PRId64 "\nkernel   %s\n"
            "format   version %" PRIu32 ", %s-endian, intact\n",
            c->name, c->head.call, c->kernel, c->head.version, order);
        json_string("name", c->name);
        json_integer("call", c->head.call);
        json_string("kernel", c->kernel);
        json_integer("version", c->head.version);
        json_string("byte_order", order);
        if (c->head.is_launch)
            describe_launch(&c->launch);
        json_open("arguments", '[');
        for (int i = 0; i < c->count; i++)
            describe_argument(c, i);
    }
    spki_free_captured(c);
    return status;
}

/* The driver takes this process's place, so its report and its exit code are the command's. The
 * brace that opens our own JSON object is still in the buffer, and goes with it. */
static spk_status hand_over(char *path, int count, char *const options[])
{
    char json[] = "--json", no_more_options[] = "--";
    char **words = spki_alloc(count + 5, sizeof *words);
    if (!words)
        return SPK_OUT_OF_MEMORY;
    int n = 0;
    words[n++] = driver;
    if (json_started())
        words[n++] = json;
    for (int i = 0; i < count; i++)
        words[n++] = options[i];
    words[n++] = no_more_options;
    words[n++] = path;
    words[n] = NULL;
    (void)signal(SIGXFSZ, SIG_DFL);
    (void)execv(driver, words);
    const spk_status status = spki_fail_with_errno("run the driver");
    free(words);
    return spki_name_file(status, driver, driver);
}

static spk_status run_replay(int count, char *const operands[])
{
    int used = 1;
    if (!driver && count == 1)
        return describe(operands[0]);
    if (!driver && operands[1][0] == '-')
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is for a driver, but none is named",
                         operands[1]);
    if (!driver)
        driver = operands[used++];
    return hand_over(operands[0], count - used, operands + used);
}

static const flag flags[] = {
    {"driver", FLAG_PATH, 0, &driver, "the driver to run, as a second operand also names it"}, {0}};

const command replay_command = {
    .name = "replay",
    .operands = "CAPTURE",
    .summary = "describe a captured call, or run its driver",
    .details = "Checks and describes a capture. Given the driver that spk translate wrote, once\n"
               "compiled, runs it on the capture instead, and exits with 1 if the results differ.\n"
               "The driver's options follow --:\n\n"
               "  spk replay CAPTURE DRIVER -- --repeat N --tolerance X --set NAME=VALUE\n\n"
               "The driver of a CUDA launch also takes --grid, --block and --shared.",
    .least_operands = 1,
    .most_operands = 1000,
    .flags = {flags},
    .run = run_replay};

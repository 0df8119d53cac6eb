#include "cli/command.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/json.h"
#include "lib/core/memory.h"
#include "lib/io/decimal.h"
#include "lib/io/output.h"
#include "spkernels.h"

/* getopt_long() returns a flag's letter, or FIRST_CODE plus its place in the list. */
enum { MAX_FLAGS = 40, FIRST_CODE = 256 };

typedef struct {
    flag flags[MAX_FLAGS];
    struct option options[MAX_FLAGS + 1];
    char letters[2 * MAX_FLAGS + 2];
    int count;
} flag_list;

const char *program_name = "spk";
const spki_ranks *world;

static bool data_on_stdout;

void say_on_stderr(void)
{
    data_on_stdout = true;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!json_started() && is_first_rank())
        (void)vfprintf(data_on_stdout ? stderr : stdout, format, arguments);
    va_end(arguments);
}

bool parse_number(const char *text, double *value)
{
    char padded[64 + SPKI_TEXT_PADDING] = {0};
    (void)snprintf(padded, sizeof padded - SPKI_TEXT_PADDING, "%s", text);
    const char *end = spki_parse_real(padded, value);
    return end && text[end - padded] == '\0' && isfinite(*value);
}

spk_status parse_count(const char *what, const char *text, int least, int *value)
{
    double number;
    if (!parse_number(text, &number) || number != trunc(number) || number < least ||
        number > INT_MAX)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s must be a whole number from %d to %d, not \"%s\"", what, least,
                         INT_MAX, text);
    *value = (int)number;
    return SPK_OK;
}

spk_status check_writable(const char *path)
{
    struct stat file;
    if (!is_first_rank() ||
        (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
        return SPK_OK;
    spki_output trial;
    const spk_status status = spki_output_open(&trial, path);
    (void)spki_output_close(&trial, SPK_STOPPED);
    return spki_name_file(status, path, "standard output");
}

spk_status each_tune_folder(spk_status (*visit)(const char *folder, void *data), void *data)
{
    const char *path = getenv("SPK_TUNE_PATH");
    if (!path)
        return SPK_OK;
    const size_t bytes = strlen(path) + 1;
    char *copy = spki_alloc((int64_t)bytes, 1);
    if (!copy)
        return SPK_OUT_OF_MEMORY;
    char *rest = memcpy(copy, path, bytes);
    spk_status status = SPK_OK;
    for (const char *folder; status == SPK_OK && (folder = strsep(&rest, ":"));)
        status = *folder ? visit(folder, data) : SPK_OK;
    free(copy);
    return status;
}

static spk_status call_reader(const char *name, const flag_reader *reader, const char *text)
{
    const spk_status status = reader->read(text);
    return status == SPK_OK ? SPK_OK : SPKI_FAIL(status, "%s: %s", name, spk_last_error());
}

static spk_status set_flag(const flag *f, const char *text)
{
    char name[64];
    (void)snprintf(name, sizeof name, "--%s", f->name);
    switch (f->kind) {
    case FLAG_SWITCH:
        *(int *)f->target = 1;
        break;
    case FLAG_COUNT:
    case FLAG_POSITIVE:
        return parse_count(name, text, f->kind == FLAG_POSITIVE, f->target);
    case FLAG_REAL:
        if (!parse_number(text, f->target) || *(double *)f->target < 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s must be a number from 0 up, not \"%s\"",
                             name, text);
        break;
    case FLAG_PATH:
        *(const char **)f->target = text;
        break;
    case FLAG_READER:
        return call_reader(name, f->target, text);
    case FLAG_VARIANT:
        return iccg_options_choose(f->target, f->name, text);
    }
    return SPK_OK;
}

static void add_flags(flag_list *list, const flag *flags)
{
    for (const flag *f = flags; f && f->name; f++) {
        const bool takes_value = f->kind != FLAG_SWITCH;
        list->options[list->count] =
            (struct option){f->name, takes_value ? required_argument : no_argument, NULL,
                            f->letter ? f->letter : FIRST_CODE + list->count};
        list->flags[list->count++] = *f;
        if (f->letter) {
            char *end = strchr(list->letters, '\0');
            end[0] = f->letter;
            end[1] = takes_value ? ':' : '\0';
        }
    }
}

static spk_status read_flags(const flag_list *list, int argc, char *argv[])
{
    int code;
    while ((code = getopt_long(argc, argv, list->letters, list->options, NULL)) != -1) {
        const char letter[] = {'-', (char)optopt, '\0'};
        if (code == ':')
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "unknown or ambiguous option \"%s\"; see %s %s --help",
                             optopt > 0 && optopt < FIRST_CODE ? letter : argv[optind - 1],
                             program_name, argv[0]);
        for (int i = 0; i < list->count; i++) {
            const spk_status status =
                list->options[i].val == code ? set_flag(&list->flags[i], optarg) : SPK_OK;
            if (status != SPK_OK)
                return status;
        }
    }
    return SPK_OK;
}

static void print_help(const command *c, const flag_list *list)
{
    static const char *const values[] = {
        [FLAG_SWITCH] = "", [FLAG_COUNT] = "N",   [FLAG_POSITIVE] = "N",
        [FLAG_REAL] = "X",  [FLAG_PATH] = "FILE", [FLAG_VARIANT] = "NAME"};
    say("Usage: %s %s [OPTION...] %s\n%s\n\n", program_name, c->name, c->operands, c->details);
    for (int i = 0; i < list->count; i++) {
        const flag *f = &list->flags[i];
        say(f->letter ? "  -%c, " : "      ", f->letter);
        const char *value =
            f->kind == FLAG_READER ? ((const flag_reader *)f->target)->shape : values[f->kind];
        say("--%s %-*s %s", f->name, 19 - (int)strlen(f->name), value, f->help);
        for (int v = 0; f->kind == FLAG_VARIANT && spk_variant_name(f->name, v); v++)
            say(", %s", spk_variant_name(f->name, v));
        say("\n");
    }
    say("\n%s --help lists the exit codes.\n", program_name);
}

spk_status run_command(const command *c, int argc, char *argv[])
{
    int help = 0;
    int json = 0;
    const flag common[] = {
        {"json", FLAG_SWITCH, 0, &json, "print one JSON object, even on failure"},
        {"help", FLAG_SWITCH, 'h', &help, "print this"},
        {0}};
    flag_list list = {.letters = ":"};
    for (int i = 0; i < SPKI_COUNT(c->flags); i++)
        add_flags(&list, c->flags[i]);
    add_flags(&list, common);

    const spk_status status = agree(read_flags(&list, argc, argv));
    if (json)
        json_start();
    if (status != SPK_OK)
        return status;
    if (help) {
        print_help(c, &list);
        return SPK_OK;
    }
    const int count = argc - optind;
    if (count < c->least_operands || count > c->most_operands)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "too %s arguments; usage: %s %s [OPTION...] %s",
                         count < c->least_operands ? "few" : "many", program_name, c->name,
                         c->operands);
    return c->run(count, argv + optind);
}

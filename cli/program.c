#include "cli/program.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/json.h"
#include "lib/core/memory.h"
#include "tuner/families.h"
#include "tuner/tune.h"

typedef enum { DONE, UNSOLVED, BAD_REQUEST, BAD_FILE, BAD_MATRIX, NO_ROOM } exit_code;

static const char *const exit_meanings[] = {
    [DONE] = "success: the true residual meets the tolerance",
    [UNSOLVED] =
        "not converged, stagnated, b is inconsistent, no time to tune, or a replay differs",
    [BAD_REQUEST] = "an invalid argument: a bad option, sizes that disagree, no diagonal",
    [BAD_FILE] = "a file is unreadable, unwritable, malformed or unsupported",
    [BAD_MATRIX] = "not symmetric, not positive definite, or not finite",
    [NO_ROOM] = "out of memory, past a limit on size, or the GPU failed"};

static exit_code exit_code_for(spk_status status)
{
    switch (status) {
    case SPK_OK:
        return DONE;
    case SPK_NOT_CONVERGED:
    case SPK_STAGNATED:
    case SPK_INCONSISTENT:
    case SPK_STOPPED:
        return UNSOLVED;
    case SPK_IO_ERROR:
    case SPK_BAD_FILE:
    case SPK_UNSUPPORTED:
        return BAD_FILE;
    case SPK_NOT_POSITIVE_DEFINITE:
    case SPK_NOT_SYMMETRIC:
    case SPK_NOT_FINITE:
        return BAD_MATRIX;
    case SPK_OUT_OF_MEMORY:
    case SPK_DEVICE_ERROR:
    case SPK_TOO_LARGE:
        return NO_ROOM;
    case SPK_INVALID_ARGUMENT:
        break;
    }
    return BAD_REQUEST;
}

static void print_help(const command *const commands[])
{
    say("Usage: %s COMMAND [OPTION...] [--json]\n"
        "       %s COMMAND --help | %s --version\n\nCommands:\n",
        program_name, program_name, program_name);
    for (int i = 0; commands[i]; i++)
        say("  %-9s %-14s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    say("\nExit codes:\n");
    for (int i = 0; i < SPKI_COUNT(exit_meanings); i++)
        say("  %d  %s\n", i, exit_meanings[i]);
}

static spk_status dispatch(const command *const commands[], int argc, char *argv[])
{
    if (argc <= 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "no command was given; see %s --help", program_name);
    const char *name = argv[0];
    for (int i = 0; commands[i]; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return run_command(commands[i], argc, argv);
    if (strcmp(name, "--version") == 0) {
        say("%s %s\n", program_name, spk_version());
        json_string("version", spk_version());
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_help(commands);
    else
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "unknown command \"%s\"; see %s --help", name,
                         program_name);
    return SPK_OK;
}

int run_program(const command *const commands[], int argc, char *argv[])
{
    /* Past the limit on file size, fail the write and clean up rather than die. */
    (void)signal(SIGXFSZ, SIG_IGN);
    spki_serve_tunes(spki_cpu_families, spki_lost_share);
    /* Look ahead, so that a mistake earlier on the line is reported in JSON too. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--json") == 0)
            json_start();

    const int first = argc > 1 && strcmp(argv[1], "--json") == 0 ? 2 : 1;
    spk_status status = agree(dispatch(commands, argc - first, argv + first));
    json_unwind();
    if (world)
        json_integer("ranks", world->size);
    json_string("status", spk_status_name(status));
    json_string("error", status == SPK_OK ? NULL : spk_last_error());
    json_close();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == SPK_OK)
        status = SPKI_FAIL(SPK_IO_ERROR, "cannot write to standard output");
    if (status != SPK_OK && is_first_rank())
        (void)fprintf(stderr, "%s: %s\n", program_name, spk_last_error());
    /* Also keeps a rank from exiting, and mpirun from ending the job, before that is printed. */
    return (int)exit_code_for(agree(status));
}

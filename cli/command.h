/* What the subcommands share. Each returns a status with spk_last_error() set, and run_program()
 * turns that into a message, the end of the JSON object and an exit code. */
#ifndef SPK_CLI_COMMAND_H
#define SPK_CLI_COMMAND_H

#include <stdbool.h>

#include "lib/core/ranks.h"
#include "lib/core/status.h"

typedef enum {
    FLAG_SWITCH,   /* sets an int to 1 */
    FLAG_COUNT,    /* an int from 0 */
    FLAG_POSITIVE, /* an int from 1 */
    FLAG_REAL,     /* a finite double from 0 */
    FLAG_PATH,     /* a const char * */
    FLAG_READER,   /* a flag_reader, called each time the flag is given */
    FLAG_VARIANT   /* a choice in an iccg_options, from the table that has the flag's name */
} flag_kind;

typedef struct {
    const char *shape; /* of the value, for --help */
    spk_status (*read)(const char *text);
} flag_reader;

/* A list of flags ends with one that has no name. */
typedef struct {
    const char *name;
    flag_kind kind;
    char letter; /* of the short form, if there is one */
    void *target;
    const char *help;
} flag;

typedef struct {
    const char *name, *operands, *summary, *details;
    int least_operands, most_operands;
    const flag *flags[2]; /* besides --help and --json; either list may be NULL */
    spk_status (*run)(int count, char *const operands[]);
} command;

extern const command solve_command, poisson_command, wave_command, himeno_command, info_command,
    tune_command, report_command, translate_command, replay_command;

extern const char *program_name;

/* NULL in spk. In spk-mpi every rank runs the command, and only the first has a standard output. */
extern const spki_ranks *world;

/* The one that may write to standard error, and to files that are not spread. */
static inline bool is_first_rank(void)
{
    return !world || world->rank == 0;
}

/* Collective. A failure on any rank becomes that of all, in the words that spk would use. */
static inline spk_status agree(spk_status status)
{
    return spki_agree_as_one(world, status);
}

/* Reads the flags and runs the command, or prints its help. argv[0] is the command's name. */
spk_status run_command(const command *c, int argc, char *argv[]);

/* False unless the whole text is one finite number. */
bool parse_number(const char *text, double *value);

/* `what` names the number in the message. */
spk_status parse_count(const char *what, const char *text, int least, int *value);

/* A trial run of the write. A named pipe is spared, as its reader would take that for the end.
 * Only the first rank tries, so agree() on the outcome. */
spk_status check_writable(const char *path);

/* Visits each folder that SPK_TUNE_PATH lists, until a visit fails. */
spk_status each_tune_folder(spk_status (*visit)(const char *folder, void *data), void *data);

/* Prints for people: on standard output, or not at all under --json. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Moves say() to standard error, when standard output carries data. */
void say_on_stderr(void);

#endif

/* What spk and spk-mpi share: finding the command, the last message and the exit code. */
#ifndef SPK_CLI_PROGRAM_H
#define SPK_CLI_PROGRAM_H

#include "cli/command.h"

/* The list of commands ends with NULL. Returns the exit code, which is the same on every rank. */
int run_program(const command *const commands[], int argc, char *argv[]);

#endif

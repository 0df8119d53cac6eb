/* The spk command. */
#include "cli/program.h"

int main(int argc, char *argv[])
{
    static const command *const commands[] = {
        &solve_command,  &poisson_command,   &wave_command,   &himeno_command, &tune_command,
        &report_command, &translate_command, &replay_command, &info_command,   NULL};
    return run_program(commands, argc, argv);
}

/* Translated programs against their originals. A script does the work, since each is compiled. */
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/sections/sections.h"

void bench_directives(const bench_settings *settings)
{
    char script[] = "bench/directives/run.sh";
    if (!getenv("SPK_LIBS"))
        errx(EXIT_FAILURE, "run this section as: make bench ARGS=directives");
    if (settings->only)
        setenv("ONLY", settings->only, 1);
    (void)fflush(stdout);
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, script, NULL, NULL, (char *[]){script, NULL}, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "%s failed", script);
}

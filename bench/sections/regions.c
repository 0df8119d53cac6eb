/* What a settled region adds to a call, in each language. */
#include <limits.h>
#include <stdio.h>

#include "bench/driver/launch.h"
#include "bench/driver/process.h"
#include "bench/sections/sections.h"

static void print_row(const char *language, const bench_runner *runner)
{
    char program[PATH_MAX + NAME_MAX], line[256] = "";
    if (bench_mention_if_missing(runner) || !bench_find_runner(runner, program, sizeof program))
        return;
    const bench_process process = {.argv = {program, "", ""}, .width = 1, .one_core = true};
    bench_child child = {0};
    bench_run_process(&process, &child, line, sizeof line);
    (void)printf("%-10s%s\n", language, line);
}

void bench_regions(const bench_settings *settings)
{
    (void)settings;
    (void)printf("%-10s%10s%10s\n", "ns a call", "dynamic", "static");
    print_row("C", &(bench_runner){.program = "region_c", .package = "make bench-programs"});
    print_row("Fortran",
              &(bench_runner){.program = "region_fortran", .package = "a Fortran compiler"});
}

#include "bench/runners/runner.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/core/clock.h"

static bench_exchange problem;

static void open_problem(const char *path)
{
    bench_task task;
    const int file = open(path, O_RDWR);
    if (file < 0 || read(file, &task, sizeof task) != (ssize_t)sizeof task)
        err(EXIT_FAILURE, "cannot read %s", path);
    problem = bench_exchange_map(file, &task);
    (void)close(file);
}

/* getrusage() will not do: its figure starts from the driver's. */
static int64_t peak_resident_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        err(EXIT_FAILURE, "cannot read /proc/self/status");
    int64_t kilobytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            kilobytes = strtoll(line + strlen(key), NULL, 10);
    (void)fclose(status);
    return 1024 * kilobytes;
}

static void give_up(int signal_number)
{
    (void)signal_number;
    problem.outcome->state = BENCH_CUT_OFF;
    _exit(EXIT_FAILURE);
}

/* Zero cancels. */
static void give_up_after(double seconds)
{
    const int64_t microseconds = (int64_t)(seconds * 1e6);
    const struct itimerval timer = {
        .it_value = {.tv_sec = microseconds / 1000000, .tv_usec = microseconds % 1000000}};
    if (signal(SIGALRM, give_up) == SIG_ERR || setitimer(ITIMER_REAL, &timer, NULL) != 0)
        err(EXIT_FAILURE, "cannot set a timer");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "this program is started by bench");
    open_problem(argv[1]);
    bench_outcome *outcome = problem.outcome;

    const double start = spki_seconds();
    const bench_call call = bench_adapter_open(&problem, argv[2]);
    outcome->load_seconds = spki_seconds() - start;

    const int64_t resident = peak_resident_bytes();
    give_up_after(problem.task->limit);
    const double first = bench_time_once(&call);
    give_up_after(0);
    outcome->peak_bytes = peak_resident_bytes() - resident;

    outcome->seconds = bench_time_again(&call, first);
    bench_adapter_close(&problem, call.data);
    outcome->state = BENCH_DONE;
    return EXIT_SUCCESS;
}

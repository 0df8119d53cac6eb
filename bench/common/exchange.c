#include "bench/common/exchange.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { TASK, OUTCOME, ROW_PTR, COL, VAL, IN, OUT, PARTS };

int bench_memory_file(void)
{
    const int file = memfd_create("bench", MFD_CLOEXEC);
    if (file < 0)
        err(EXIT_FAILURE, "cannot create a file in memory");
    return file;
}

void *bench_share(int file, size_t bytes)
{
    if (ftruncate(file, (off_t)bytes) != 0)
        err(EXIT_FAILURE, "cannot make room for the problem");

    /* Populated now, so that no timing includes its page faults. */
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
    if (base == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map the problem");
    return base;
}

void *bench_join_driver(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "this program is started by bench");
    /* A shell's "fg" must not wake all the runners at once, and none may outlive the driver. */
    if ((getpgrp() != getpid() && setpgid(0, 0) != 0) || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        err(EXIT_FAILURE, "cannot leave the driver's process group");
    const int file = open(argv[1], O_RDWR);
    if (file < 0)
        err(EXIT_FAILURE, "cannot read %s", argv[1]);
    return bench_share(file, (size_t)lseek(file, 0, SEEK_END));
}

bench_exchange bench_exchange_map(int file, const bench_task *task)
{
    const size_t rows = (size_t)task->rows, entries = (size_t)task->entries;
    const size_t bytes[PARTS] = {
        [TASK] = sizeof(bench_task),          [OUTCOME] = sizeof(bench_outcome),
        [ROW_PTR] = (rows + 1) * sizeof(int), [COL] = entries * sizeof(int),
        [VAL] = entries * sizeof(double),     [IN] = (size_t)task->cols * sizeof(double),
        [OUT] = rows * sizeof(double)};
    size_t start[PARTS + 1] = {0};
    for (int part = 0; part < PARTS; part++)
        start[part + 1] = start[part] + bench_whole_lines(bytes[part]);
    char *base = bench_share(file, start[PARTS]);
    return (bench_exchange){.task = (void *)(base + start[TASK]),
                            .outcome = (void *)(base + start[OUTCOME]),
                            .row_ptr = (void *)(base + start[ROW_PTR]),
                            .col = (void *)(base + start[COL]),
                            .val = (void *)(base + start[VAL]),
                            .in = (void *)(base + start[IN]),
                            .out = (void *)(base + start[OUT]),
                            .bytes = start[PARTS]};
}

/* Matrix Market files of about 100 MB, read from the page cache and written, beside SciPy. */
#include <err.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/common/ours.h"
#include "bench/driver/process.h"
#include "bench/driver/report.h"
#include "bench/driver/solve.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"

enum { READ, WRITE, JOBS, ROUNDS = 5 };

/* mmread stops at triplets, where this library goes on to compressed rows. mmwrite is told the
 * symmetry, which it would otherwise search for. */
static const char SCIPY_SCRIPT[] =
    "import os, timeit, scipy, scipy.io as io\n"
    "path = os.environ['BENCH_FILE']\n"
    "a, symmetry = io.mmread(path), io.mminfo(path)[5]\n"
    "def best(call, rounds): return min(timeit.repeat(call, number=1, repeat=rounds))\n"
    "print(best(lambda: io.mmread(path), 5),\n"
    "      best(lambda: io.mmwrite(path, a, symmetry=symmetry), 2), scipy.__version__)\n";

static const struct {
    const char *name;
    spk_status (*make)(const spki_grid *grid, spki_system *out);
    int edge, flags;
} FILES[] = {{"poisson", spki_make_poisson, 96, 0},
             {"hex27", spki_make_hex27, 52, 0},
             {"hex27-symmetric", spki_make_hex27, 63, SPK_SYMMETRIC}};

typedef struct {
    const char *path;
    spk_matrix *a;
    int flags;
} file_job;

static void forget_matrix(void *data)
{
    spk_matrix_destroy(((file_job *)data)->a);
}

static void read_matrix(void *data)
{
    file_job *job = data;
    bench_require(spk_matrix_read(job->path, &job->a));
}

static void write_matrix(void *data)
{
    const file_job *job = data;
    bench_require(spk_matrix_write(job->path, job->a, job->flags));
}

static void print_scipy(const bench_settings *settings, const char *path, const double ours[JOBS])
{
    const char *python = getenv("PYTHON");
    const bench_process scipy = {.argv = {python ? python : "python3", "-c", SCIPY_SCRIPT},
                                 .width = settings->cores,
                                 .is_peer = true};
    char line[160];
    if (setenv("BENCH_FILE", path, 1) != 0)
        err(EXIT_FAILURE, "cannot set BENCH_FILE");
    bench_run_process(&scipy, &(bench_child){0}, line, sizeof line);
    char *rest = line;
    for (int job = 0; job < JOBS; job++) {
        const double seconds = strtod(rest, &rest);
        if (seconds <= 0) {
            (void)printf("  no SciPy; set PYTHON to an interpreter that has it");
            return;
        }
        (void)printf(" %10s %6.2fx", bench_show_seconds(seconds).text, seconds / ours[job]);
    }
    (void)printf("  SciPy%s", rest);
}

static void time_file(const bench_settings *settings, const char *path, int which)
{
    const int edge = settings->size ? settings->size : FILES[which].edge;
    const spki_grid grid = {.nx = edge, .ny = edge, .nz = edge, .seed = (uint64_t)settings->seed};
    spki_system system;
    bench_require(FILES[which].make(&grid, &system));
    file_job job = {path, bench_matrix_of(&system), FILES[which].flags};
    spki_system_free(&system);
    write_matrix(&job);

    const bench_call calls[JOBS] = {
        [READ] = {.run = read_matrix, .data = &job, .prepare = forget_matrix},
        [WRITE] = {.run = write_matrix, .data = &job}};
    double seconds[JOBS];
    bench_time_in_turn(&calls[READ], 1, ROUNDS, &seconds[READ]);
    bench_time_in_turn(&calls[WRITE], 1, 1, &seconds[WRITE]);
    forget_matrix(&job);

    struct stat file;
    if (stat(path, &file) != 0)
        err(EXIT_FAILURE, "%s", path);
    (void)printf("%-16s %5.0f %10s %10s", FILES[which].name, 1e-6 * (double)file.st_size,
                 bench_show_seconds(seconds[READ]).text, bench_show_seconds(seconds[WRITE]).text);
    if (!settings->ours_only)
        print_scipy(settings, path, seconds);
    (void)putchar('\n');
}

void bench_files(const bench_settings *settings)
{
    char *path = bench_temporary_file(".mtx");
    (void)printf("%-16s %5s %10s %10s %10s %7s %10s %7s\n", "file", "MB", "read", "write", "mmread",
                 "gain", "mmwrite", "gain");
    for (int i = 0; i < SPKI_COUNT(FILES); i++)
        if (bench_is_selected(settings, FILES[i].name))
            time_file(settings, path, i);
    (void)unlink(path);
    free(path);
}

/* Matrix Market files, beside the C library's conversions, and the spk program, which reads them.
 * The section `files` has SciPy. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "bench/driver/launch.h"
#include "lib/core/team.h"

static const spki_system *const s = &bench_system;
static char *plain, *packed, spk[PATH_MAX + NAME_MAX];

static void remove_files(void)
{
    (void)unlink(plain);
    (void)unlink(packed);
}

static void with_paths(int edge)
{
    bench_set_up_matrix(edge);
    plain = bench_temporary_file(".mtx");
    packed = bench_temporary_file(".mtx.gz");
    (void)atexit(remove_files);
    (void)bench_find_program("spk", spk, sizeof spk);
}

static spk_status write_matrix(void)
{
    return spk_matrix_write(plain, bench_a, 0);
}

static spk_status write_symmetric(void)
{
    return spk_matrix_write(plain, bench_a, SPK_SYMMETRIC);
}

static spk_status write_packed(void)
{
    return spk_matrix_write(packed, bench_a, 0);
}

static spk_status write_array(void)
{
    return spk_array_write(plain, bench_entries(), 1, s->val);
}

static void with_files(int edge)
{
    with_paths(edge);
    bench_require(write_matrix());
    bench_require(write_packed());
}

static void with_symmetric_file(int edge)
{
    with_paths(edge);
    bench_require(write_symmetric());
}

static void with_array_file(int edge)
{
    with_paths(edge);
    bench_require(write_array());
}

static spk_status read_from(const char *path)
{
    spk_matrix_destroy(bench_a);
    return spk_matrix_read(path, &bench_a);
}

static spk_status read_matrix(void)
{
    return read_from(plain);
}

static spk_status read_packed(void)
{
    return read_from(packed);
}

static spk_status read_array(void)
{
    int rows, cols;
    double *values;
    const spk_status status = spk_array_read(plain, &rows, &cols, &values);
    spk_array_free(values);
    return status;
}

/* The last field of each line, and nothing is kept. */
static spk_status convert_lines(void)
{
    FILE *file = fopen(plain, "re");
    char line[128];
    while (file && fgets(line, sizeof line, file))
        bench_x[0] = strtod(strrchr(line, ' ') ? strrchr(line, ' ') : line, NULL);
    return file && fclose(file) == 0 ? SPK_OK : SPK_IO_ERROR;
}

static spk_status print_values(void)
{
    FILE *file = fopen(plain, "we");
    for (int k = 0; file && k < bench_entries(); k++)
        (void)fprintf(file, "%.17g\n", s->val[k]);
    const bool synced = file && fflush(file) == 0 && fsync(fileno(file)) == 0;
    return file && fclose(file) == 0 && synced ? SPK_OK : SPK_IO_ERROR;
}

static spk_status launch(const char *program, const char *command, const char *file)
{
    const bench_process process = {.argv = {program, command, file},
                                   .width = spki_threads_on_offer(0)};
    char line[256];
    if (!bench_run_process(&process, &(bench_child){0}, line, sizeof line))
        errx(EXIT_FAILURE, "%s failed: %s", program, line);
    return SPK_OK;
}

static spk_status start_true(void)
{
    return launch("true", NULL, NULL);
}

static spk_status start_spk(void)
{
    return launch(spk, "--version", NULL);
}

static spk_status spk_solve(void)
{
    return launch(spk, "solve", plain);
}

static spk_status read_and_solve(void)
{
    bench_require(read_matrix());
    for (int i = 0; i < s->n; i++)
        bench_x[i] = 1;
    bench_require(spk_spmv(bench_a, 1, bench_x, 0, s->b));
    return iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, bench_x, NULL, NULL);
}

static double by_strtod(void)
{
    return bench_seconds_of(convert_lines);
}

static double by_fprintf(void)
{
    return bench_seconds_of(print_values);
}

static double plain_read(void)
{
    return bench_seconds_of(read_matrix);
}

static double plain_write(void)
{
    return bench_seconds_of(write_matrix);
}

static double empty_program(void)
{
    return bench_seconds_of(start_true);
}

static double same_calls(void)
{
    return bench_seconds_of(read_and_solve) + empty_program();
}

const bench_public_call bench_file_calls[] = {
    {"matrix_read", with_files, read_matrix, "strtod", by_strtod},
    {"matrix_read-symmetric", with_symmetric_file, read_matrix, "strtod", by_strtod},
    {"matrix_read-gz", with_files, read_packed, "not packed", plain_read},
    {"array_read", with_array_file, read_array, "strtod", by_strtod},
    {"matrix_write", with_paths, write_matrix, "fprintf", by_fprintf},
    {"matrix_write-symmetric", with_paths, write_symmetric, "general", plain_write},
    {"matrix_write-gz", with_paths, write_packed, "not packed", plain_write},
    {"array_write", with_paths, write_array, "fprintf", by_fprintf},
    {"spk-version", with_paths, start_spk, "true", empty_program},
    {"spk-solve", with_symmetric_file, spk_solve, "its calls", same_calls},
    {0}};

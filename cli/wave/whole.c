/* spk wave: one process, whose block is the whole grid. */
#include "cli/wave/platform.h"

static double whole_job(void)
{
    return 1;
}

static spk_status take_whole_grid(scenario *s)
{
    s->own = whole_grid(s);
    s->ranks[0] = s->ranks[1] = s->ranks[2] = 1;
    return SPK_OK;
}

static spk_status cut_plane(const block *own, const float *values, const block *plane, float *out)
{
    copy_overlap(own, values, plane, out);
    return SPK_OK;
}

static void write_vtk(FILE *out, const results *r, int number)
{
    char header[VTK_HEADER_ROOM];
    (void)format_vtk_header(header, r, number);
    (void)fputs(header, out);
    (void)fwrite(r->nodes, sizeof *r->nodes, (size_t)cell_count(r->scenario), out);
    (void)fputc('\n', out);
}

static spk_status save_vtk(const char *path, const results *r, int number)
{
    return save_file(path, write_vtk, r, number);
}

static spk_status run(int count, char *const operands[])
{
    (void)count;
    (void)operands;
    static const platform alone = {.machine_share = whole_job,
                                   .divide = take_whole_grid,
                                   .stable_dt = spk_wave_stable_dt,
                                   .create = spk_wave_create,
                                   .collect = cut_plane,
                                   .check_snapshot = check_writable,
                                   .save_snapshot = save_vtk};
    return run_wave(&alone);
}

const command wave_command = {.name = "wave",
                              .operands = "",
                              .summary = WAVE_SUMMARY,
                              .details = WAVE_DETAILS("spk"),
                              .flags = {wave_flags},
                              .run = run};

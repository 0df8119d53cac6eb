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

/* A component lies half a cell along its own axis, so a node takes the mean of its two sides. The
 * first has one side, which stands for both. */
static spk_status get_at_nodes(const scenario *s, const spk_wave *w, int axis, float *values)
{
    const spk_status status = spk_wave_get(w, (spk_wave_field)(SPK_VX + axis), values);
    const int64_t strides[] = {1, s->cells[0], (int64_t)s->cells[0] * s->cells[1], cell_count(s)};
    const int64_t stride = strides[axis], length = strides[axis + 1];
    for (float *v = values; status == SPK_OK && v < values + cell_count(s); v += length)
        for (int64_t i = length - 1; i >= 0; i--)
            v[i] = 0.5f * v[i] + 0.5f * v[i >= stride ? i - stride : i];
    return status;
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
                                   .get_at_nodes = get_at_nodes,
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

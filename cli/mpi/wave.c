/* spk-mpi wave: the grid in blocks, one to a rank. The command itself is in cli/wave/. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/mpi/commands.h"
#include "cli/wave/platform.h"
#include "lib/core/memory.h"
#include "lib/io/output.h"
#include "spkernels/mpi.h"

static spk_wave_block divided;

static double machine_share(void)
{
    MPI_Comm machine;
    int ranks;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &ranks);
    MPI_Comm_free(&machine);
    return (double)ranks / world->size;
}

static spk_status divide(scenario *s)
{
    const spk_status status = spk_mpi_wave_divide(MPI_COMM_WORLD, s->cells[0], s->cells[1],
                                                  s->cells[2], s->ranks, &divided);
    memcpy(s->ranks, divided.ranks, sizeof s->ranks);
    memcpy(s->own.first, divided.first, sizeof s->own.first);
    memcpy(s->own.cells, divided.size, sizeof s->own.cells);
    return status;
}

static spk_status stable_dt(const spk_wave_model *model, float *dt)
{
    return spk_mpi_wave_stable_dt(MPI_COMM_WORLD, model, &divided, dt);
}

static spk_status create(const spk_wave_model *model, spk_wave **out)
{
    return spk_mpi_wave_create(MPI_COMM_WORLD, model, &divided, out);
}

static spki_message piece_message(int rank, const block *piece, void *values)
{
    return (spki_message){rank, values, cells_in(piece) * (int64_t)sizeof(float)};
}

/* The first rank receives one piece at a time, so it needs room for the largest alone. */
static spk_status collect(const block *own, const float *values, const block *plane, float *out)
{
    const block mine = overlap(own, plane);
    const int64_t largest = (int64_t)spki_fold_one(world, SPKI_MOST, (double)cells_in(&mine));
    block *pieces = spki_alloc(world->size, sizeof *pieces);
    float *room = spki_alloc(largest, sizeof *room);
    const spk_status status = agree(pieces && room ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        world->ops->gather(world, &mine, sizeof mine, pieces);
        copy_overlap(own, values, &mine, room);
        const spki_message sent = piece_message(0, &mine, room);
        spki_exchange(world, &sent, !is_first_rank() && sent.bytes > 0, NULL, 0);
        for (int rank = 0; is_first_rank() && rank < world->size; rank++) {
            const spki_message received = piece_message(rank, &pieces[rank], room);
            spki_exchange(world, NULL, 0, &received, rank > 0 && received.bytes > 0);
            copy_overlap(&pieces[rank], room, plane, out);
        }
    }
    free(pieces);
    free(room);
    return status;
}

/* Looks before opening, which on a pipe would wait for a reader. */
static spk_status open_regular(spki_output *output, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return SPKI_FAIL(SPK_IO_ERROR, "ranks can write a snapshot only to a regular file");
    return spki_output_open(output, path);
}

/* The first rank opens a draft, and all must find it. */
static spk_status open_draft(spki_output *output, const char *path)
{
    *output = (spki_output){.channel.descriptor = -1};
    const spk_status status = agree(is_first_rank() ? open_regular(output, path) : SPK_OK);
    if (status != SPK_OK)
        return status;
    spki_broadcast(world, 0, output->draft, sizeof output->draft);
    return agree(access(output->draft, W_OK) == 0
                     ? SPK_OK
                     : SPKI_FAIL(SPK_IO_ERROR,
                                 "rank %d cannot write here; snapshots need a folder that all "
                                 "the machines share",
                                 world->rank));
}

static spk_status check_snapshot(const char *path)
{
    spki_output trial;
    const spk_status status = open_draft(&trial, path);
    (void)spki_output_close(&trial, SPK_STOPPED);
    return spki_name_file(status, path, path);
}

/* What comes before and after the nodes. */
static spk_status write_frame(spki_channel *out, const char *header, int length, int64_t cells)
{
    const spk_status status = spki_channel_write(out, header, (size_t)length);
    const off_t end = length + cells * (off_t)sizeof(vtk_node);
    if (status == SPK_OK && pwrite(out->descriptor, "\n", 1, end) != 1)
        return spki_fail_with_errno("write");
    return status;
}

/* From within the draft's folder, as Open MPI 4.1 overruns a buffer on a path of some 240 bytes,
 * and ROMIO takes what comes before a colon for a file system. */
static spk_status write_nodes(const char *draft, int offset, const vtk_node *nodes)
{
    const char *name = strrchr(draft, '/') + 1;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(name - draft), draft);
    const int start = open(".", O_PATH | O_CLOEXEC);
    spk_status status =
        agree(start >= 0 && chdir(folder) == 0 ? SPK_OK : spki_fail_with_errno("enter the folder"));
    if (status == SPK_OK)
        status = spk_mpi_write_block(MPI_COMM_WORLD, &divided, name, offset, sizeof *nodes, nodes);
    if (start >= 0) {
        status = fchdir(start) == 0 ? status : spki_fail_with_errno("leave the folder");
        (void)close(start);
    }
    return agree(status);
}

static spk_status save_vtk(const char *path, const results *r, int number)
{
    char header[VTK_HEADER_ROOM];
    const int length = format_vtk_header(header, r, number);
    spki_output output;
    spk_status status = open_draft(&output, path);
    if (status == SPK_OK && is_first_rank())
        status = write_frame(&output.channel, header, length, cell_count(r->scenario));
    status = agree(status);
    if (status == SPK_OK)
        status = write_nodes(output.draft, length, r->nodes);
    return spki_name_file(agree(spki_output_close(&output, status)), path, path);
}

static spk_status run(int count, char *const operands[])
{
    (void)count;
    (void)operands;
    static const platform spread = {.machine_share = machine_share,
                                    .divide = divide,
                                    .stable_dt = stable_dt,
                                    .create = create,
                                    .collect = collect,
                                    .check_snapshot = check_snapshot,
                                    .save_snapshot = save_vtk};
    return run_wave(&spread);
}

const command mpi_wave_command = {.name = "wave",
                                  .operands = "",
                                  .summary = WAVE_SUMMARY,
                                  .details = WAVE_DETAILS("mpirun spk-mpi"),
                                  .flags = {wave_flags, wave_rank_flags},
                                  .run = run};

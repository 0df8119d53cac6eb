/* spk-mpi wave: the grid in blocks, one to a rank. The command itself is in cli/wave/. */
#include <string.h>

#include "cli/mpi/commands.h"
#include "cli/mpi/snapshot.h"
#include "lib/core/memory.h"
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

static spk_status save_block(const char *path, const results *r, int number)
{
    return save_shared_snapshot(path, r, number, &divided);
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
                                    .check_snapshot = check_shared_snapshot,
                                    .save_snapshot = save_block};
    return run_wave(&spread);
}

const command mpi_wave_command = {.name = "wave",
                                  .operands = "",
                                  .summary = WAVE_SUMMARY,
                                  .details = WAVE_DETAILS("mpirun spk-mpi"),
                                  .flags = {wave_flags, wave_rank_flags},
                                  .run = run};

/* This library's propagator on ranks. They cannot be stopped between turns, so each run is one. */
#include <string.h>

#include "bench/common/ours.h"
#include "bench/runners/wave_ours.h"
#include "lib/core/memory.h"
#include "spkernels/mpi.h"

typedef enum { TO_BLOCK, TO_GRID } direction;

static void copy(const spk_wave_block *b, float *grid, float *cells, direction way)
{
    const size_t row_bytes = (size_t)b->size[0] * sizeof *cells;
    for (int64_t k = b->first[2]; k < b->first[2] + b->size[2]; k++) {
        for (int64_t j = b->first[1]; j < b->first[1] + b->size[1]; j++, cells += b->size[0]) {
            float *row = grid + (k * b->grid[1] + j) * b->grid[0] + b->first[0];
            memcpy(way == TO_GRID ? row : cells, way == TO_GRID ? cells : row, row_bytes);
        }
    }
}

static float *block_of(const spk_wave_block *b, bench_wave_exchange *e, int array)
{
    float *cells = spki_alloc((int64_t)b->size[0] * b->size[1] * b->size[2], sizeof *cells);
    bench_require(cells ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (cells)
        copy(b, bench_wave_at(e, array), cells, TO_BLOCK);
    return cells;
}

static spk_wave *create(bench_wave_exchange *e, const spk_wave_block *block)
{
    float *density = block_of(block, e, BENCH_DENSITY), *lambda = block_of(block, e, BENCH_LAMBDA),
          *mu = block_of(block, e, BENCH_MU);
    spk_wave_model model = bench_wave_model(e);
    model.density = density;
    model.lambda = lambda;
    model.mu = mu;
    spk_wave *wave;
    bench_require(spk_mpi_wave_create(MPI_COMM_WORLD, &model, block, &wave));
    free(density);
    free(lambda);
    free(mu);
    return wave;
}

int main(int argc, char **argv)
{
    bench_wave_exchange *e = bench_join_driver(argc, argv);
    int level, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    spk_wave_block block;
    bench_require(
        spk_mpi_wave_divide(MPI_COMM_WORLD, e->size[0], e->size[1], e->size[2], NULL, &block));
    spk_wave *wave = create(e, &block);
    bench_outcome outcome = {.state = BENCH_DONE};
    bench_wave_choose(wave, argv[2], &outcome);
    MPI_Allreduce(MPI_IN_PLACE, &outcome.peak_bytes, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);

    float *cells = block_of(&block, e, BENCH_INITIAL);
    for (spk_wave_field field = SPK_VX; field <= SPK_SYZ; field++) {
        copy(&block, bench_wave_at(e, BENCH_INITIAL + (int)field), cells, TO_BLOCK);
        bench_require(spk_wave_set(wave, field, cells));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    bench_require(spk_wave_step(wave, e->steps));
    MPI_Barrier(MPI_COMM_WORLD);
    outcome.seconds = MPI_Wtime() - start;
    for (spk_wave_field field = SPK_VX; field <= SPK_SYZ; field++) {
        bench_require(spk_wave_get(wave, field, cells));
        copy(&block, bench_wave_at(e, BENCH_FINAL + (int)field), cells, TO_GRID);
    }
    if (rank == 0)
        e->outcome = outcome;
    free(cells);
    spk_wave_destroy(wave);
    MPI_Finalize();
    return 0;
}

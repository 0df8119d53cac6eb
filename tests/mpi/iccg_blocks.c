#include "tests/mpi/iccg_blocks.h"

#include <stdio.h>

#include "lib/core/status.h"

int this_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int rank_count(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

bool is_last_rank(void)
{
    return this_rank() == rank_count() - 1;
}

static int weight_of(int rank, cut how)
{
    const int size = rank_count();
    const int weight[CUTS] = {[EVEN] = 1,
                              [UNEVEN] = rank % 3 == 1 ? 1 : 9 + 4 * rank,
                              [FIRST_EMPTY] = rank != 0,
                              [MIDDLE_EMPTY] = rank != size / 2,
                              [LAST_EMPTY] = rank != size - 1,
                              [ALL_ON_ONE] = rank == size / 2};
    return size > 1 ? weight[how] : 1;
}

int first_row_of(int n, cut how, int rank)
{
    int64_t total = 0, before = 0;
    for (int other = 0; other < rank_count(); other++) {
        total += weight_of(other, how);
        before += other < rank ? weight_of(other, how) : 0;
    }
    REQUIRE(total > 0);
    return (int)(n * before / total);
}

row_block row_block_of(const spki_system *s, cut how)
{
    const int size = rank_count();
    row_block block = {.firsts = TEST_ARRAY(int, size + 1), .counts = TEST_ARRAY(int, size)};
    for (int rank = 0; rank < size; rank++) {
        block.firsts[rank + 1] = first_row_of(s->n, how, rank + 1);
        block.counts[rank] = block.firsts[rank + 1] - block.firsts[rank];
    }
    block.first = block.firsts[this_rank()];
    block.rows = block.counts[this_rank()];
    const int *row_ptr = s->row_ptr + block.first;
    block.row_ptr = widened(block.rows + 1, plus(block.rows + 1, row_ptr, -row_ptr[0]));
    block.col = widened(row_ptr[block.rows] - row_ptr[0], s->col + row_ptr[0]);
    block.val = s->val + row_ptr[0];
    return block;
}

double *completed(const row_block *block, double *whole)
{
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, whole, block->counts, block->firsts, MPI_DOUBLE,
                   MPI_COMM_WORLD);
    return whole;
}

static bool same_everywhere(const void *mine, int bytes)
{
    char *first = memcpy(TEST_ARRAY(char, bytes), mine, (size_t)bytes);
    MPI_Bcast(first, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    return memcmp(first, mine, (size_t)bytes) == 0;
}

spk_status agreed(spk_status status)
{
    char verdict[SPKI_MESSAGE_ROOM + 16] = "";
    (void)snprintf(verdict, sizeof verdict, "%d %s", (int)status, status ? spk_last_error() : "");
    CHECK(same_everywhere(verdict, sizeof verdict));
    return status;
}

static void check_same_result(const iccg_result *r)
{
    const double figures[] = {r->stop,     r->iterations, r->replans,          r->factor,
                              r->form,     r->precision,  r->null_dimension,   r->aggregates,
                              r->residual, r->removed,    r->initial_residual, r->condition,
                              r->shift,    r->relaxation};
    CHECK(same_everywhere(figures, sizeof figures));
}

static spk_status solve_block(const void *how, const spki_system *s, double *x,
                              const iccg_options *options, iccg_result *result)
{
    const row_block *block = how;
    iccg_options mine = *options;
    double *null_space = filled(mine.null_vectors * block->rows, 0);
    for (int k = 0; k < mine.null_vectors; k++)
        for (int i = 0; i < block->rows; i++)
            null_space[k * block->rows + i] = options->null_space[k * s->n + block->first + i];
    /* A rank without rows may well have no arrays. */
    const bool any = block->rows > 0;
    mine.null_space = any && mine.null_vectors > 0 ? null_space : NULL;
    const spk_status status =
        agreed(iccg_mpi_solve(MPI_COMM_WORLD, block->rows, block->row_ptr, any ? block->col : NULL,
                              any ? block->val : NULL, any ? s->b + block->first : NULL,
                              any ? x + block->first : NULL, &mine, result));
    check_same_result(result);
    completed(block, x);
    return status;
}

solution solved_across(const spki_system *s, cut how, iccg_options options, const double *guess)
{
    const row_block block = row_block_of(s, how);
    return solved_by(solve_block, &block, s, options, guess);
}

solution check_status_across(const spki_system *s, spk_status expected)
{
    const spki_system scattered = renumbered(s, random_permutation(s->n, 1));
    CHECK_STATUS(solved(s, (iccg_options){0}, NULL).status, expected);
    CHECK_STATUS(solved_across(&scattered, UNEVEN, (iccg_options){0}, NULL).status, expected);
    const solution got = solved_across(s, EVEN, (iccg_options){0}, NULL);
    CHECK_STATUS(got.status, expected);
    return got;
}

spk_matrix *matrix_of_block(const row_block *block)
{
    spk_matrix *a;
    REQUIRE_OK(spk_mpi_matrix_from_crs(MPI_COMM_WORLD, block->rows, block->row_ptr, block->col,
                                       block->val, 0, &a));
    return a;
}

double *check_run_across(iccg_solver *solver, const spki_system *s, const row_block *block)
{
    double *x = filled(s->n, NAN);
    CHECK_OK(iccg_run(solver, s->b + block->first, x + block->first, NULL, NULL));
    CHECK_AT_MOST(spki_system_residual(s, completed(block, x)), 1e-8);
    return x;
}

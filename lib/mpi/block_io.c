/* An array over a grid in one file, of which each rank reads or writes its block. */
#include <string.h>

#include "lib/mpi/ranks.h"
#include "lib/mpi/wave_blocks.h"
#include "lib/profile/phase.h"

/* Open MPI 4 overruns a buffer, and aborts, on a path not much longer than this. */
enum { LARGEST_CELL = 1 << 16, LONGEST_PATH = 230 };

typedef struct {
    const spk_wave_block *block;
    const char *path;
    int64_t offset, cell_bytes;
    bool writes;
    const void *from;
    void *to;
} transfer;

static spk_status check_arguments(const spki_ranks *ranks, const transfer *t)
{
    spk_status status = spki_check_block(ranks, SPK_OK, t->block);
    if (status != SPK_OK)
        return status;
    if (!t->path || (!t->from && !t->to && t->block->size[0] > 0))
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", t->path ? "cells" : "path");
    else if (strlen(t->path) > LONGEST_PATH)
        status =
            SPKI_FAIL(SPK_TOO_LARGE,
                      "the path has %zu bytes, and MPI-IO takes at most %d; use a relative one",
                      strlen(t->path), LONGEST_PATH);
    else if (t->offset < 0 || t->offset > INT64_C(1) << 62)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "offset is %lld; it must be from 0 to 2^62",
                           (long long)t->offset);
    else if (t->cell_bytes < 1 || t->cell_bytes > LARGEST_CELL)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "cell_bytes is %lld; it must be from 1 to %d",
                           (long long)t->cell_bytes, LARGEST_CELL);
    const int64_t layout[] = {t->offset, t->cell_bytes};
    status = spki_agree_on(ranks, status, "offsets or sizes of cell", layout, sizeof layout);
    return spki_agree_on(ranks, status, "paths", t->path, t->path ? strlen(t->path) : 0);
}

/* Collective: whether a call of MPI's went well on every rank. */
static spk_status outcome(const spki_ranks *ranks, const transfer *t, int code)
{
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    if (code == MPI_SUCCESS)
        return spki_agree_as_one(ranks, SPK_OK);
    MPI_Error_string(code, reason, &length);
    return spki_agree_as_one(ranks, SPKI_FAIL(SPK_IO_ERROR, "cannot %s %s: %s",
                                              t->writes ? "write" : "read", t->path, reason));
}

static int64_t bytes_of(const transfer *t, const int size[3])
{
    return t->cell_bytes * size[0] * size[1] * size[2];
}

static spk_status check_length(const spki_ranks *ranks, const transfer *t, MPI_File file)
{
    MPI_Offset length = 0;
    const int64_t needed = t->offset + bytes_of(t, t->block->grid);
    spk_status status = outcome(ranks, t, MPI_File_get_size(file, &length));
    if (status == SPK_OK && length < needed)
        status = SPKI_FAIL(SPK_BAD_FILE, "%s has %lld bytes, but the array ends at byte %lld",
                           t->path, (long long)length, (long long)needed);
    return spki_agree_as_one(ranks, status);
}

/* A box within an array of `all` cells. No count is more than one side, so none overflows. */
static MPI_Datatype box_type(const transfer *t, const int all[3], const int first[3])
{
    MPI_Datatype cell, box;
    MPI_Type_contiguous((int)t->cell_bytes, MPI_BYTE, &cell);
    MPI_Type_create_subarray(3, all, t->block->size, first, MPI_ORDER_FORTRAN, cell, &box);
    MPI_Type_commit(&box);
    MPI_Type_free(&cell);
    return box;
}

/* Not the collective calls: those of Open MPI 4.1 report success when a write has failed. */
static int move(const transfer *t, MPI_File file, int count, MPI_Datatype type)
{
    MPI_Status done;
    MPI_Count bytes = 0;
    const int code = t->writes ? MPI_File_write(file, t->from, count, type, &done)
                               : MPI_File_read(file, t->to, count, type, &done);
    if (code != MPI_SUCCESS || count == 0)
        return code;
    MPI_Get_elements_x(&done, type, &bytes);
    return bytes == bytes_of(t, t->block->size) ? MPI_SUCCESS : MPI_ERR_IO;
}

static spk_status move_block(const spki_ranks *ranks, const transfer *t, MPI_File file)
{
    const spk_wave_block *b = t->block;
    const bool has_cells = b->size[0] > 0;
    MPI_Datatype in_file = has_cells ? box_type(t, b->grid, b->first) : MPI_BYTE;
    MPI_Datatype in_memory = has_cells ? box_type(t, b->size, (const int[3]){0}) : MPI_BYTE;
    spk_status status = outcome(
        ranks, t, MPI_File_set_view(file, t->offset, MPI_BYTE, in_file, "native", MPI_INFO_NULL));
    if (status == SPK_OK)
        status = outcome(ranks, t, move(t, file, has_cells, in_memory));
    if (has_cells) {
        MPI_Type_free(&in_file);
        MPI_Type_free(&in_memory);
    }
    return status;
}

/* Closing is collective, so a file that only some ranks could open has to stay open. */
static spk_status use_file(const spki_ranks *ranks, const transfer *t)
{
    MPI_File file;
    const int mode = t->writes ? MPI_MODE_WRONLY | MPI_MODE_CREATE : MPI_MODE_RDONLY;
    /* MPICH would write a block's gaps too, under a lock. After a failure the others then hang. */
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "romio_ds_write", "disable");
    spk_status status =
        outcome(ranks, t, MPI_File_open(spki_comm_of(ranks), t->path, mode, hints, &file));
    MPI_Info_free(&hints);
    if (status != SPK_OK)
        return status;
    if (!t->writes)
        status = check_length(ranks, t, file);
    if (status == SPK_OK)
        status = move_block(ranks, t, file);
    const int closed = MPI_File_close(&file);
    return status == SPK_OK ? outcome(ranks, t, closed) : status;
}

static spk_status carry_out(MPI_Comm comm, const transfer *t)
{
    SPKI_PHASE("mpi file");
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    status = check_arguments(ranks, t);
    if (status == SPK_OK)
        status = use_file(ranks, t);
    ranks->ops->destroy(ranks);
    return status;
}

spk_status spk_mpi_write_block(MPI_Comm comm, const spk_wave_block *block, const char *path,
                               int64_t offset, int cell_bytes, const void *cells)
{
    return carry_out(comm, &(transfer){block, path, offset, cell_bytes, true, .from = cells});
}

spk_status spk_mpi_read_block(MPI_Comm comm, const spk_wave_block *block, const char *path,
                              int64_t offset, int cell_bytes, void *cells)
{
    return carry_out(comm, &(transfer){block, path, offset, cell_bytes, .to = cells});
}

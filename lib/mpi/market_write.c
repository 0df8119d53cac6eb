/* Writing vectors. All ranks turn their share of a column into text at once, and the first then
 * fetches it a piece at a time. So the file may be a pipe, or compressed, or on its disk alone. */
#include "spkernels/mpi.h"

#include <stdio.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/io/decimal.h"
#include "lib/io/market.h"
#include "lib/io/output.h"
#include "lib/io/parts.h"
#include "lib/mpi/ranks.h"
#include "lib/profile/phase.h"

enum { PIECE_BYTES = SPKI_IO_PART_BYTES };

typedef struct {
    const spki_ranks *ranks;
    spki_output output;
    char *text, *piece;
    int64_t *lengths; /* of each rank's text */
} writer;

/* Each piece is asked for, or those of many ranks could pile up at the first. */
static void pass_piece(const spki_ranks *ranks, int other, void *piece, int64_t bytes)
{
    char word = 0;
    const spki_message request = {other, &word, 1}, reply = {other, piece, bytes};
    if (ranks->rank == 0)
        spki_exchange(ranks, &request, 1, &reply, 1);
    else {
        spki_exchange(ranks, NULL, 0, &request, 1);
        spki_exchange(ranks, &reply, 1, NULL, 0);
    }
}

/* Fetches every piece even after a failure, since the others are waiting to send them. */
static spk_status write_texts(writer *w)
{
    spk_status status = SPK_OK;
    for (int rank = 0; rank < w->ranks->size; rank++)
        for (int64_t at = 0; at < w->lengths[rank]; at += PIECE_BYTES) {
            const int64_t bytes = least(PIECE_BYTES, w->lengths[rank] - at);
            char *piece = rank == 0 ? w->text + at : w->piece;
            if (rank > 0)
                pass_piece(w->ranks, rank, piece, bytes);
            if (status == SPK_OK)
                status = spki_channel_write(&w->output.channel, piece, (size_t)bytes);
        }
    return status;
}

static spk_status write_column(writer *w, const double *values, int64_t first, int rows)
{
    char *end = w->text;
    for (int i = 0; i < rows; i++) {
        end = spki_format_real(end, values[first + i]);
        *end++ = '\n';
    }
    const int64_t length = end - w->text;
    w->ranks->ops->gather(w->ranks, &length, sizeof length, w->lengths);
    if (w->ranks->rank == 0)
        return write_texts(w);
    for (int64_t at = 0; at < length; at += PIECE_BYTES)
        pass_piece(w->ranks, 0, w->text + at, least(PIECE_BYTES, length - at));
    return SPK_OK;
}

static spk_status start_file(spki_output *output, const char *path, int64_t rows, int cols)
{
    char header[128];
    const int length = snprintf(header, sizeof header, SPKI_ARRAY_HEADER, (long long)rows, cols);
    const spk_status status = spki_output_open(output, path);
    return status == SPK_OK ? spki_channel_write(&output->channel, header, (size_t)length) : status;
}

static spk_status write_array(const spki_ranks *ranks, const char *path, int rows, int cols,
                              const double *values)
{
    SPKI_PHASE("spk_write");
    writer w = {.ranks = ranks,
                .output.channel.descriptor = -1,
                .text = spki_alloc(rows, SPKI_REAL_WIDTH + 1),
                .piece = spki_alloc(PIECE_BYTES, 1),
                .lengths = spki_alloc(ranks->size, sizeof *w.lengths)};
    const int64_t total = (int64_t)spki_fold_one(ranks, SPKI_SUM, rows);
    spk_status status =
        spki_agree(ranks, w.text && w.piece && w.lengths ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = spki_agree_as_one(
            ranks, ranks->rank == 0 ? start_file(&w.output, path, total, cols) : SPK_OK);
    for (int64_t j = 0; status == SPK_OK && j < cols; j++)
        status = spki_agree_as_one(ranks, write_column(&w, values, j * rows, rows));
    free(w.text);
    free(w.piece);
    free(w.lengths);
    status = spki_name_file(spki_output_close(&w.output, status), path, "standard output");
    return spki_agree_as_one(ranks, status);
}

spk_status spk_mpi_array_write(MPI_Comm comm, const char *path, int rows, int cols,
                               const double *values)
{
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    int first_cols = cols;
    spki_broadcast(ranks, 0, &first_cols, sizeof first_cols);
    if (rows < 0 || cols < 0)
        status =
            SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_mpi_array_write: the size is %d x %d", rows, cols);
    else if (cols != first_cols)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                           "spk_mpi_array_write: cols is %d, but %d on rank 0", cols, first_cols);
    else if (!path || (!values && rows > 0 && cols > 0))
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_mpi_array_write: %s is NULL",
                           path ? "values" : "path");
    status = spki_agree(ranks, status);
    if (status == SPK_OK)
        status = write_array(ranks, path, rows, cols, values);
    ranks->ops->destroy(ranks);
    return status;
}

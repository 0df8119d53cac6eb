#include "cli/mpi/snapshot.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "lib/io/output.h"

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

spk_status check_shared_snapshot(const char *path)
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
static spk_status write_nodes(const char *draft, int offset, const spk_wave_block *own,
                              const vtk_node *nodes)
{
    const char *name = strrchr(draft, '/') + 1;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(name - draft), draft);
    const int start = open(".", O_PATH | O_CLOEXEC);
    spk_status status =
        agree(start >= 0 && chdir(folder) == 0 ? SPK_OK : spki_fail_with_errno("enter the folder"));
    if (status == SPK_OK)
        status = spk_mpi_write_block(MPI_COMM_WORLD, own, name, offset, sizeof *nodes, nodes);
    if (start >= 0) {
        status = fchdir(start) == 0 ? status : spki_fail_with_errno("leave the folder");
        (void)close(start);
    }
    return agree(status);
}

spk_status save_shared_snapshot(const char *path, const results *r, int number,
                                const spk_wave_block *own)
{
    char header[VTK_HEADER_ROOM];
    const int length = format_vtk_header(header, r, number);
    spki_output output;
    spk_status status = open_draft(&output, path);
    if (status == SPK_OK && is_first_rank())
        status = write_frame(&output.channel, header, length, cell_count(r->scenario));
    status = agree(status);
    if (status == SPK_OK)
        status = write_nodes(output.draft, length, own, r->nodes);
    return spki_name_file(agree(spki_output_close(&output, status)), path, path);
}

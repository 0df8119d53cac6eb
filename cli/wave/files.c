/* The names of the results, and writing each whole or not at all. */
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/wave/platform.h"
#include "lib/io/output.h"

typedef enum { CSV, SAC, PICTURE, VTK, KINDS } file_kind;

enum { NAME_ROOM = 3 * MAX_NAME + 16 };

static int file_count(const scenario *s, file_kind kind)
{
    const int counts[] = {[CSV] = s->station_count > 0,
                          [SAC] = COMPONENTS * s->station_count,
                          [PICTURE] = 1,
                          [VTK] = s->snapshots};
    return counts[kind];
}

/* As in a URL, so that different names stay different and none is a path or an option. */
static char *encode_name(char *out, const char *name)
{
    for (const char *c = name; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        const bool plain =
            isalnum(byte) || byte >= 0x80 || byte == '_' || (c > name && strchr("-.", byte));
        out += snprintf(out, 4, plain ? "%c" : "%%%02X", byte);
    }
    return out;
}

static spk_status find_path(const scenario *s, file_kind kind, int number, char path[PATH_MAX])
{
    char name[NAME_ROOM];
    if (kind == SAC)
        (void)snprintf(encode_name(name, s->stations[number / COMPONENTS].name), 8, ".%c.sac",
                       "NEZ"[number % COMPONENTS]);
    else if (kind == VTK)
        (void)snprintf(name, sizeof name, "snapshot_%04d.vtk", number + 1);
    else
        (void)snprintf(name, sizeof name, "%s", kind == CSV ? "seismograms.csv" : "wave.svg");
    const bool has_slash = s->folder[strlen(s->folder) - 1] == '/';
    if (snprintf(path, PATH_MAX, "%s%s%s", s->folder, has_slash ? "" : "/", name) >= PATH_MAX)
        return SPKI_FAIL(SPK_IO_ERROR, "the output folder's path is too long");
    return SPK_OK;
}

static spk_status check_file(const scenario *s, file_kind kind, int number)
{
    char path[PATH_MAX];
    const spk_status status = find_path(s, kind, number, path);
    if (status != SPK_OK)
        return status;
    struct stat file;
    if (stat(path, &file) == 0)
        for (int i = 0; i < s->input_count; i++)
            if (file.st_dev == s->inputs[i].st_dev && file.st_ino == s->inputs[i].st_ino)
                return SPKI_FAIL(
                    SPK_INVALID_ARGUMENT,
                    "%.400s is an input, and would be overwritten; give another --output", path);
    return check_writable(path);
}

static spk_status check_folder(const scenario *s)
{
    if (mkdir(s->folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return spki_name_file(spki_fail_with_errno("make the folder"), s->folder, s->folder);
    spk_status status = SPK_OK;
    for (file_kind kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < file_count(s, kind) && status == SPK_OK; i++)
            status = check_file(s, kind, i);
    return status;
}

spk_status prepare_folder(const scenario *s)
{
    char path[PATH_MAX];
    const spk_status status = agree(is_first_rank() ? check_folder(s) : SPK_OK);
    if (status != SPK_OK || s->snapshots == 0)
        return status;
    (void)find_path(s, VTK, 0, path);
    return s->platform->check_snapshot(path);
}

static spk_status write_stream(int descriptor, file_writer *writer, const results *r, int number)
{
    FILE *out = fdopen(dup(descriptor), "wb"); /* a copy, as the stream closes what it gets */
    if (!out)
        return spki_fail_with_errno("write");
    writer(out, r, number);
    const bool failed = ferror(out);
    return fclose(out) != 0 || failed ? spki_fail_with_errno("write") : SPK_OK;
}

spk_status save_file(const char *path, file_writer *writer, const results *r, int number)
{
    spki_output output;
    spk_status status = spki_output_open(&output, path);
    if (status == SPK_OK)
        status = write_stream(output.channel.descriptor, writer, r, number);
    return spki_name_file(spki_output_close(&output, status), path, path);
}

static spk_status save(const results *r, file_kind kind, int number)
{
    static file_writer *const writers[] = {
        [CSV] = write_csv, [SAC] = write_sac, [PICTURE] = write_picture};
    char path[PATH_MAX];
    const spk_status status = find_path(r->scenario, kind, number, path);
    if (status != SPK_OK)
        return status;
    return kind == VTK ? r->scenario->platform->save_snapshot(path, r, number)
                       : save_file(path, writers[kind], r, number);
}

spk_status save_snapshot(const results *r, int number)
{
    return save(r, VTK, number);
}

static void list_files(const scenario *s)
{
    json_open("files", '[');
    for (file_kind kind = 0; kind < KINDS; kind++)
        for (int i = 0, count = file_count(s, kind); i < count; i++) {
            char path[PATH_MAX];
            (void)find_path(s, kind, i, path);
            json_string(NULL, path);
            if (i == 0)
                say(count > 1 ? "wrote       %s and %d more like it\n" : "wrote       %s\n", path,
                    count - 1);
        }
    json_close();
}

spk_status save_results(const results *r)
{
    spk_status status = SPK_OK;
    for (file_kind kind = 0; kind < VTK && is_first_rank(); kind++)
        for (int i = 0; i < file_count(r->scenario, kind) && status == SPK_OK; i++)
            status = save(r, kind, i);
    if (status == SPK_OK)
        list_files(r->scenario);
    return agree(status);
}

#include "lib/autotune/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/autotune/record_text.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"

static spk_status cannot(const char *verb, const char *path)
{
    return SPKI_FAIL(SPK_IO_ERROR, "cannot %s %s: %s", verb, path, strerror(errno));
}

static spk_status fits(int length, const char *path)
{
    return length < PATH_MAX ? SPK_OK
                             : SPKI_FAIL(SPK_IO_ERROR, "the path %.200s... is too long", path);
}

static spk_status name_file(char path[PATH_MAX], const char *folder, const char *name,
                            const char *suffix)
{
    return fits(snprintf(path, PATH_MAX, "%s/%s%s", folder, name, suffix), folder);
}

static spk_status load_file(const char *path, spki_file_reader *read, void *data)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? SPK_OK : cannot("open", path);
    const spk_status status = read(file, path, data);
    (void)fclose(file);
    return status;
}

static spk_status read_records(FILE *file, const char *path, void *results)
{
    return spki_read_records(file, path, results);
}

/* Not alphasort(), which would make a choice depend on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

spk_status spki_read_folder(const char *folder, const char *pattern, spki_file_reader *read,
                            void *data)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        return errno == ENOENT ? SPK_OK : cannot("list the folder", folder);
    spk_status status = SPK_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        const bool wanted = fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0;
        if (status == SPK_OK && wanted)
            status = name_file(path, folder, entries[i]->d_name, "");
        if (status == SPK_OK && wanted)
            status = load_file(path, read, data);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

spk_status spki_load_folder(const char *folder, spki_results *results)
{
    return spki_read_folder(folder, "*.tune", read_records, results);
}

spk_status spki_replace_file(const char *path, void (*print)(FILE *, const spki_results *),
                             const spki_results *results)
{
    char draft[PATH_MAX];
    if (fits(snprintf(draft, sizeof draft, "%s.new", path), path) != SPK_OK)
        return SPK_IO_ERROR;
    FILE *file = fopen(draft, "we");
    if (!file)
        return cannot("write", draft);
    print(file, results);
    const bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    if (fclose(file) == 0 && written && rename(draft, path) == 0)
        return SPK_OK;
    const spk_status status = cannot("write", path);
    (void)unlink(draft);
    return status;
}

static spk_status merge_into_file(const char *path, const spki_results *fresh)
{
    spki_results all = {0};
    spk_status status = load_file(path, read_records, &all);
    for (int i = 0; status == SPK_OK && i < fresh->count; i++)
        status = spki_results_merge(&all, &fresh->records[i]);
    if (status == SPK_OK)
        status = spki_replace_file(path, spki_write_records, &all);
    free(all.records);
    return status;
}

/* The lock has a file of its own, because the others are replaced while it is held. Closing the
 * descriptor releases it, and so does the death of its holder. */
static spk_status lock_folder(const char *folder, int *lock)
{
    char path[PATH_MAX];
    if (name_file(path, folder, ".lock", "") != SPK_OK)
        return SPK_IO_ERROR;
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*lock < 0)
        return cannot("write in", folder);
    if (TEMP_FAILURE_RETRY(flock(*lock, LOCK_EX)) == 0)
        return SPK_OK;
    const spk_status status = cannot("lock", path);
    (void)close(*lock);
    return status;
}

static spk_status save(const char *folder, const char *suffix, const spki_results *fresh)
{
    char path[PATH_MAX];
    int lock;
    if (name_file(path, folder, spki_cpu_model(), suffix) != SPK_OK)
        return SPK_IO_ERROR;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return cannot("make the folder", folder);
    if (lock_folder(folder, &lock) != SPK_OK)
        return SPK_IO_ERROR;
    const spk_status status = merge_into_file(path, fresh);
    (void)close(lock);
    return status;
}

spk_status spki_save_to_folder(const char *folder, const spki_results *fresh)
{
    return save(folder, ".tune", fresh);
}

spk_status spki_save_unfinished(const char *folder, const spki_results *fresh)
{
    const spk_status status = spki_save_to_folder(folder, fresh);
    return status == SPK_OK ? save(folder, SPKI_UNFINISHED_SUFFIX, fresh) : status;
}

spk_status spki_load_unfinished(const char *folder, spki_results *results)
{
    char path[PATH_MAX];
    const spk_status status = name_file(path, folder, spki_cpu_model(), SPKI_UNFINISHED_SUFFIX);
    return status == SPK_OK ? load_file(path, read_records, results) : status;
}

spk_status spki_forget_unfinished(const char *folder)
{
    char path[PATH_MAX];
    if (name_file(path, folder, spki_cpu_model(), SPKI_UNFINISHED_SUFFIX) != SPK_OK)
        return SPK_IO_ERROR;
    return unlink(path) == 0 || errno == ENOENT ? SPK_OK : cannot("remove", path);
}

spk_status spki_export_folder(const char *folder, const char *path,
                              void (*print)(FILE *, const spki_results *))
{
    /* A folder that is missing or read-only cannot be locked, and needs no lock. */
    int lock;
    const bool locked = lock_folder(folder, &lock) == SPK_OK;
    spki_results results = {0};
    spk_status status = spki_load_folder(folder, &results);
    if (status == SPK_OK)
        status = spki_replace_file(path, print, &results);
    free(results.records);
    if (locked)
        (void)close(lock);
    return status;
}

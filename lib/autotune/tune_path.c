#include "lib/autotune/tune_path.h"

#include <pthread.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char *path; /* NULL unless every folder was read */
    spki_results *folders;
    int count;
} cache;

static void lock_cache(void)
{
    (void)pthread_mutex_lock(&cache_lock);
}

static void unlock_cache(void)
{
    (void)pthread_mutex_unlock(&cache_lock);
}

/* A child would wait for ever on a lock that another of its parent's threads held. */
__attribute__((constructor)) static void guard_against_forks(void)
{
    (void)pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

static void empty_cache(void)
{
    for (int i = 0; i < cache.count; i++)
        free(cache.folders[i].records);
    free(cache.folders);
    free(cache.path);
    memset(&cache, 0, sizeof cache);
}

/* Cuts `path` up. */
static spk_status load_folders(char *path)
{
    int most = 1;
    for (const char *c = path; *c; c++)
        most += *c == ':';
    cache.folders = spki_alloc_zeroed(most, sizeof *cache.folders);
    spk_status status = cache.folders ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (const char *folder; status == SPK_OK && (folder = strsep(&path, ":"));)
        if (*folder)
            status = spki_load_folder(folder, &cache.folders[cache.count++]);
    return status;
}

static spk_status fill_cache(const char *path)
{
    const size_t bytes = strlen(path) + 1;
    empty_cache();
    cache.path = spki_alloc((int64_t)bytes, 1);
    if (!cache.path)
        return SPK_OUT_OF_MEMORY;
    const spk_status status = load_folders(memcpy(cache.path, path, bytes));
    if (status != SPK_OK) {
        empty_cache();
        return SPKI_FAIL(status, "SPK_TUNE_PATH: %s", spk_last_error());
    }
    memcpy(cache.path, path, bytes);
    return SPK_OK;
}

spk_status spki_search_tune_path(const char *path, const spki_key *key, bool *found,
                                 spki_record *out)
{
    const spki_record *record = NULL;
    lock_cache();
    const bool cached = cache.path && strcmp(cache.path, path) == 0;
    const spk_status status = cached ? SPK_OK : fill_cache(path);
    for (int i = 0; !record && i < cache.count; i++)
        record = spki_nearest_record(cache.folders[i].records, cache.folders[i].count, key);
    *found = record != NULL;
    if (record)
        *out = *record;
    unlock_cache();
    return status;
}

spk_status spki_save_to_tune_path(spki_record *record)
{
    const char *path = getenv("SPK_TUNE_PATH");
    if (!path || !path[strspn(path, ":")])
        return SPK_OK;
    path += strspn(path, ":");
    const size_t length = strcspn(path, ":");
    char *folder = spki_alloc_zeroed((int64_t)length + 1, 1);
    if (!folder)
        return SPK_OUT_OF_MEMORY;
    const spki_results one = {.records = record, .count = 1};
    const spk_status status = spki_save_to_folder(memcpy(folder, path, length), &one);
    free(folder);
    return status == SPK_OK ? SPK_OK : SPKI_FAIL(status, "SPK_TUNE_PATH: %s", spk_last_error());
}

spk_status spki_save_for_ranks(const spki_ranks *ranks, spki_record *record)
{
    return spki_agree(ranks, spki_is_first(ranks) ? spki_save_to_tune_path(record) : SPK_OK);
}

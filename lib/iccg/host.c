#include "lib/iccg/host.h"

#include <string.h>

#include "lib/core/memory.h"

void *spki_host_create(size_t bytes, spki_backend base, const spki_setup *setup)
{
    const int parts = setup->schedule->parts;
    spki_host *host = spki_alloc_zeroed(1, bytes);
    spki_sums *sums = host ? spki_alloc(2 * (int64_t)parts, sizeof *sums) : NULL;
    if (!sums) {
        free(host);
        return NULL;
    }
    *host = (spki_host){.base = base,
                        .problem = setup->problem,
                        .parts = parts,
                        .direction_sums = sums,
                        .update_sums = sums + parts};
    return host;
}

spk_status spki_host_reserve(spki_host *host, int columns, int vectors, size_t bytes)
{
    for (; host->columns < columns; host->columns++) {
        void *work = spki_alloc(vectors, bytes);
        if (!work || spki_iterate_allocate(&host->iterate[host->columns], host->problem->a->rows) !=
                         SPK_OK) {
            free(work);
            return SPK_OUT_OF_MEMORY;
        }
        host->work[host->columns] = work;
    }
    return SPK_OK;
}

void spki_fold_sums(const spki_ranks *ranks, spki_sums sums[], int parts, int columns,
                    double message[], int64_t riders)
{
    const size_t bytes = (size_t)columns * sizeof *sums->of;
    for (int part = 1; part < parts; part++) {
        for (int c = 0; c < columns; c++) {
            sums->of[c][0] += sums[part].of[c][0];
            sums->of[c][1] += sums[part].of[c][1];
        }
        memset(sums[part].of, 0, bytes);
    }
    memcpy(message + riders, sums->of, bytes);
    spki_fold(ranks, SPKI_SUM, message, riders + 2 * (int64_t)columns);
    memcpy(sums->of, message + riders, bytes);
}

void spki_host_keep(spki_backend *backend, int column)
{
    spki_iterate *it = &((spki_host *)backend)->iterate[column];
    it->kept = it->x;
}

void spki_host_finish(spki_backend *backend, int column, double *x)
{
    const spki_host *host = (spki_host *)backend;
    spki_iterate_finish(&host->iterate[column], host->problem, x);
}

void spki_host_destroy(spki_backend *backend)
{
    spki_host *host = (spki_host *)backend;
    for (int c = 0; c < host->columns; c++) {
        spki_iterate_free(&host->iterate[c]);
        free(host->work[c]);
    }
    free(host->direction_sums);
    free(host);
}

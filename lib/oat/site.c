/* Making a site, and keeping what is tuned there. */
#include "lib/oat/site.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for making sites */
static spki_site *sites;

bool spki_site_ok(spki_site *site, spk_status status)
{
    if (status == SPK_OK || atomic_exchange(&site->complained, true))
        return status == SPK_OK;
    const char *cause = spk_last_error();
    if (strncmp(cause, "region ", strlen("region ")) == 0) /* it has the name already */
        (void)fprintf(stderr, "spkernels: %s\n", cause);
    else
        (void)fprintf(stderr, "spkernels: region %s: %s\n", site->description.name, cause);
    return false;
}

static spk_status make_edition(spki_site *site, spk_moment moment, spki_edition *edition)
{
    spk_status status = spki_described_region(&site->description, moment, &edition->region);
    const spki_results *results = &site->results->stored.own;
    for (int i = 0; i < results->count && status == SPK_OK; i++)
        status = spki_results_add(&edition->region->stored.own, &results->records[i]);
    return status == SPK_OK ? spki_region_make_ready(edition->region) : status;
}

void spki_site_publish(spki_site *site, spk_moment moment)
{
    spki_edition *edition = spki_alloc_zeroed(1, sizeof *edition);
    (void)pthread_mutex_lock(&site->lock);
    const spk_status status = edition ? make_edition(site, moment, edition) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK) {
        edition->older = site->editions;
        site->editions = edition;
        site->saved = 0;
        site->serving = edition->region;
    } else if (edition) {
        spk_region_destroy(edition->region);
        free(edition);
    }
    (void)pthread_mutex_unlock(&site->lock);
    (void)spki_site_ok(site, status);
}

int spki_site_save(spki_site *site, spk_region *explorer, bool even_unsettled)
{
    int found = 0;
    (void)pthread_mutex_lock(&site->lock);
    (void)pthread_mutex_lock(&explorer->lock);
    for (int i = 0; i < SPKI_SIZE_CLASSES && explorer == site->serving; i++) {
        const spki_size_class *c = &explorer->classes[i];
        if (!c->search.has_best || (c->search.searcher && !even_unsettled))
            continue;
        found++;
        if (site->saved >> i & 1)
            continue;
        site->saved |= UINT64_C(1) << i;
        (void)spki_site_ok(site, spki_store(site->results, c->anchor, c->search.best, 100));
    }
    (void)pthread_mutex_unlock(&explorer->lock);
    (void)pthread_mutex_unlock(&site->lock);
    return found;
}

static void save_explorations(void)
{
    (void)pthread_mutex_lock(&lock);
    for (spki_site *site = sites; site; site = site->next) {
        spk_region *region = site->serving;
        if (region && spki_explores_for_keeps(site, region) && !spki_site_save(site, region, true))
            (void)fprintf(stderr,
                          "spkernels: region %s was not tuned: it could not be rehearsed, and ran "
                          "too few times to be measured\n",
                          region->name);
    }
    (void)pthread_mutex_unlock(&lock);
}

static spki_site *make_site(const char *description)
{
    spki_site *site = spki_alloc_zeroed(1, sizeof *site);
    if (!site)
        return NULL;
    spki_description *d = &site->description;
    site->wake_size = INT64_MAX;
    site->traced_size = -1;
    (void)pthread_mutex_init(&site->lock, NULL);
    if (spki_site_ok(site, spki_read_description(description, d)) &&
        spki_site_ok(site, spki_described_region(d, (spk_moment)d->moment, &site->results)) &&
        spki_site_ok(site, spki_region_make_ready(site->results)))
        spki_site_publish(site, (spk_moment)d->moment);
    if (!sites)
        (void)atexit(save_explorations);
    site->next = sites;
    return sites = site;
}

spki_site *spki_site_at(spk_site *place, const char *description)
{
    (void)pthread_mutex_lock(&lock);
    spki_site *site = place->address;
    if (!site) {
        site = make_site(description);
        __atomic_store_n(&place->address, site, __ATOMIC_RELEASE);
    }
    (void)pthread_mutex_unlock(&lock);
    return site;
}

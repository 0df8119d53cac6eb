/* The user's results: the folders that SPK_TUNE_PATH lists. */
#ifndef SPKI_AUTOTUNE_TUNE_PATH_H
#define SPKI_AUTOTUNE_TUNE_PATH_H

#include "lib/autotune/records.h"
#include "lib/core/ranks.h"

/* Copies the record that serves the key, from the first of the colon-separated
 * folders that has one. The files are read again only when `path` differs from the last call's, so
 * a tune that ends elsewhere does not change a running program's answers. */
spk_status spki_search_tune_path(const char *path, const spki_key *key, bool *found,
                                 spki_record *out);

/* Saves the record in the first folder of SPK_TUNE_PATH, if there is one. */
spk_status spki_save_to_tune_path(spki_record *record);

/* The same for ranks that tuned together: rank 0 saves its record, and all hear how that went. */
spk_status spki_save_for_ranks(const spki_ranks *ranks, spki_record *record);

#endif

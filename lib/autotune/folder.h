/* Folders of results. Every "*.tune" file in one is read, and each type of CPU writes its own, so
 * the results of a mixed cluster are merged by copying files. */
#ifndef SPKI_AUTOTUNE_FOLDER_H
#define SPKI_AUTOTUNE_FOLDER_H

#include <stdio.h>

#include "lib/autotune/records.h"

typedef spk_status spki_file_reader(FILE *file, const char *path, void *data);

/* Reads each file whose name matches a shell pattern, in the order of the names. */
spk_status spki_read_folder(const char *folder, const char *pattern, spki_file_reader *read,
                            void *data);

/* Appends the folder's records, in the order of the files' names. A missing folder has none. */
spk_status spki_load_folder(const char *folder, spki_results *results);

/* Merges the records into this CPU's file, making the folder if need be. Jobs that share the folder
 * take turns, and a damaged file is left as it is. */
spk_status spki_save_to_folder(const char *folder, const spki_results *fresh);

/* A tune that is under way also lists its records in a file with this suffix, so that it can be
 * resumed. No look-up reads that file. */
#define SPKI_UNFINISHED_SUFFIX ".unfinished"

/* Saves to the folder, and then to that list. */
spk_status spki_save_unfinished(const char *folder, const spki_results *fresh);
spk_status spki_load_unfinished(const char *folder, spki_results *results);
spk_status spki_forget_unfinished(const char *folder);

/* Replaces a file with all the folder's records. Jobs that share the folder take turns, so the last
 * to write includes the records of all. */
spk_status spki_export_folder(const char *folder, const char *path,
                              void (*print)(FILE *, const spki_results *));

/* Replaces a file whole or not at all. Only one writer at a time may be at work on a path. */
spk_status spki_replace_file(const char *path, void (*print)(FILE *, const spki_results *),
                             const spki_results *results);

#endif

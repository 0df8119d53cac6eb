/* Scratch files for the tests of lib/io. */
#ifndef SPKI_TESTS_IO_FILES_H
#define SPKI_TESTS_IO_FILES_H

#include <stdbool.h>
#include <stddef.h>

#include "spkernels.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define SYMMETRIC BANNER "coordinate real symmetric\n"
#define ARRAY BANNER "array real general\n"

/* A path in a folder that is removed at exit. It lasts for the next few calls. */
const char *scratch_path(const char *name);

/* The number of files in that folder. */
int scratch_count(void);

/* Both return the path of the file that they wrote. */
const char *save_bytes(const char *name, const void *bytes, size_t length);
const char *save_text(const char *text);

bool file_holds(const char *path, const char *text);
bool error_says(const char *words);
bool same_bits(const double *a, const double *b, size_t count);

/* A seeded square matrix with about five entries a row, whose values use all their digits. */
spk_matrix *random_matrix(int n, int flags);

/* Checks that the file holds exactly this matrix. */
void check_reads_back(const char *path, const spk_matrix *expected);

#endif

#include "tests/io/files.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/sparse/matrix.h"
#include "tests/harness.h"
#include "tuner/random.h"

static char folder[PATH_MAX / 2];

static int visit_files(bool removing)
{
    int count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return -1;
    for (const struct dirent *file; (file = readdir(listing)); count++)
        if (removing)
            (void)unlinkat(dirfd(listing), file->d_name, 0);
    (void)closedir(listing);
    return count - 2; /* . and .. */
}

static void remove_folder(void)
{
    (void)visit_files(true);
    (void)rmdir(folder);
}

const char *scratch_path(const char *name)
{
    static char paths[8][PATH_MAX];
    static unsigned turn;
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(folder, sizeof folder, "%s/spk-io-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    char *path = paths[turn++ % 8];
    (void)snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

int scratch_count(void)
{
    return visit_files(false);
}

const char *save_bytes(const char *name, const void *bytes, size_t length)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    CU_ASSERT_EQUAL(fwrite(bytes, 1, length, file), length);
    CU_ASSERT_EQUAL(fclose(file), 0);
    return path;
}

const char *save_text(const char *text)
{
    return save_bytes("input.mtx", text, strlen(text));
}

bool file_holds(const char *path, const char *text)
{
    char contents[1024] = {0};
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    const size_t length = fread(contents, 1, sizeof contents - 1, file);
    (void)fclose(file);
    return length == strlen(text) && strcmp(contents, text) == 0;
}

bool error_says(const char *words)
{
    const bool found = strstr(spk_last_error(), words) != NULL;
    if (!found)
        printf("\n    wanted \"%s\" in \"%s\"\n", words, spk_last_error());
    return found;
}

bool same_bits(const double *a, const double *b, size_t count)
{
    return memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0;
}

spk_matrix *random_matrix(int n, int flags)
{
    const int count = 5 * n;
    int *index = malloc(2 * (size_t)count * sizeof *index);
    double *val = malloc((size_t)count * sizeof *val);
    REQUIRE(index && val);
    spki_random random = {(uint64_t)n};
    for (int k = 0; k < count; k++) {
        index[k] = spki_random_below(&random, n);
        index[count + k] = spki_random_below(&random, flags & SPK_SYMMETRIC ? index[k] + 1 : n);
        val[k] = spki_random_between(&random, -1, 1) / spki_random_between(&random, 1e-9, 1);
    }
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_coo(n, n, count, index, index + count, val, flags, &a));
    free(index);
    free(val);
    return a;
}

void check_reads_back(const char *path, const spk_matrix *expected)
{
    spk_matrix *found;
    REQUIRE_OK(spk_matrix_read(path, &found));
    const spki_crs *a = &expected->crs, *b = &found->crs;
    const size_t entries = (size_t)a->ptr[a->rows];
    REQUIRE(a->rows == b->rows && a->cols == b->cols);
    REQUIRE(memcmp(a->ptr, b->ptr, ((size_t)a->rows + 1) * sizeof *a->ptr) == 0);
    CU_ASSERT(memcmp(a->col, b->col, entries * sizeof *a->col) == 0);
    CU_ASSERT(same_bits(a->val, b->val, entries));
    spk_matrix_destroy(found);
}

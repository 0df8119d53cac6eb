/* A model given cell by cell, as raw files of float32. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/wave/scenario.h"
#include "lib/io/channel.h"

static const char *explain_size(int64_t found, int64_t needed)
{
    if (found == 2 * needed)
        return "; it looks like float64, and must be float32";
    if (found == needed + 8)
        return "; it looks like a Fortran record, and must be written with access='stream'";
    if (found == needed + 128)
        return "; it looks like a .npy file, and must be written with tofile()";
    return "";
}

static spk_status check_size(const scenario *s, FILE *in)
{
    struct stat file;
    if (fstat(fileno(in), &file) != 0 || !S_ISREG(file.st_mode))
        return SPKI_FAIL(SPK_IO_ERROR, "this is not a regular file");
    const int64_t needed = cell_count(s) * (int64_t)sizeof(float);
    if (file.st_size == needed)
        return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "this has %lld bytes, but %d x %d x %d values of float32 take %lld%s",
                     (long long)file.st_size, s->cells[0], s->cells[1], s->cells[2],
                     (long long)needed, explain_size(file.st_size, needed));
}

/* In every rank's block. */
static bool all_plausible(const scenario *s, const float *values, bool swapped)
{
    bool plausible = true;
    for (int64_t i = 0; plausible && i < cells_in(&s->own); i++) {
        union {
            float value;
            uint32_t bits;
        } v = {values[i]};
        v.bits = swapped ? __builtin_bswap32(v.bits) : v.bits;
        plausible = v.value == 0 || v.value == HUGE_VALF || (v.value > 1e-4f && v.value < 1e10f);
    }
    return spki_fold_one(world, SPKI_LEAST, plausible) > 0;
}

static spk_status read_rows(const scenario *s, FILE *in, float *values)
{
    const block grid = whole_grid(s), *own = &s->own;
    const size_t length = (size_t)own->cells[0];
    for (int k = own->first[2]; k < own->first[2] + own->cells[2]; k++)
        for (int j = own->first[1]; j < own->first[1] + own->cells[1]; j++, values += length) {
            const off_t start = index_in(&grid, own->first[0], j, k) * (off_t)sizeof *values;
            if ((ftello(in) != start && fseeko(in, start, SEEK_SET) != 0) ||
                fread(values, sizeof *values, length, in) != length)
                return spki_fail_with_errno("read");
        }
    return SPK_OK;
}

static spk_status read_block(const scenario *s, const char *path, float *values)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return spki_fail_with_errno("open");
    spk_status status = check_size(s, in);
    if (status == SPK_OK)
        status = read_rows(s, in, values);
    (void)fclose(in);
    return status;
}

static spk_status read_volume(const scenario *s, const char *path, float *values)
{
    const spk_status status = agree(read_block(s, path, values));
    if (status == SPK_OK && !all_plausible(s, values, false) && all_plausible(s, values, true))
        return SPKI_FAIL(SPK_BAD_FILE, "the values make sense only with their bytes swapped; save "
                                       "them in this machine's byte order");
    return status;
}

static spk_status fill_volume(scenario *s, const char *given, float *values)
{
    double uniform;
    if (parse_number(given, &uniform)) {
        for (int64_t i = 0; i < cells_in(&s->own); i++)
            values[i] = (float)uniform;
        return SPK_OK;
    }
    const spk_status status = spki_name_file(read_volume(s, given, values), given, given);
    return status == SPK_OK ? agree(note_input(s, given)) : status;
}

/* Gives the first bad cell's index in the whole grid. */
static spk_status check_block(const scenario *s, float *const array[PROPERTIES], int64_t *bad)
{
    const block grid = whole_grid(s), *own = &s->own;
    for (int64_t n = 0; n < cells_in(own); n++) {
        double property[PROPERTIES];
        for (int p = 0; p < PROPERTIES; p++)
            property[p] = array[p] ? (double)array[p][n] : HUGE_VAL;
        const spk_status status = check_properties(property);
        if (status == SPK_OK)
            continue;
        const int i = own->first[0] + (int)(n % own->cells[0]);
        const int j = own->first[1] + (int)(n / own->cells[0] % own->cells[1]);
        const int k = own->first[2] + (int)(n / own->cells[0] / own->cells[1]);
        *bad = index_in(&grid, i, j, k);
        return SPKI_FAIL(status, "cell (%d, %d, %d), counted from 0: %s", i, j, k,
                         spk_last_error());
    }
    return SPK_OK;
}

/* Names the same cell however the grid is divided. */
static spk_status check_cells(const scenario *s, float *const array[PROPERTIES])
{
    int64_t bad = cell_count(s);
    const spk_status status = check_block(s, array, &bad);
    return agree(bad == (int64_t)spki_fold_one(world, SPKI_LEAST, (double)bad) ? status : SPK_OK);
}

spk_status fill_from_volumes(scenario *s, float *const array[PROPERTIES])
{
    spk_status status = SPK_OK;
    for (int p = 0; p < PROPERTIES && status == SPK_OK; p++)
        if (array[p])
            status = fill_volume(s, s->volume[p], array[p]);
    return status == SPK_OK ? check_cells(s, array) : status;
}

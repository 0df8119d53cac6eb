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

static bool all_plausible(const float *values, int64_t count, bool swapped)
{
    for (int64_t i = 0; i < count; i++) {
        union {
            float value;
            uint32_t bits;
        } v = {values[i]};
        v.bits = swapped ? __builtin_bswap32(v.bits) : v.bits;
        if (!(v.value == 0 || v.value == HUGE_VALF || (v.value > 1e-4f && v.value < 1e10f)))
            return false;
    }
    return true;
}

static spk_status read_volume(const scenario *s, const char *path, float *values)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return spki_fail_with_errno("open");
    const int64_t count = cell_count(s);
    spk_status status = check_size(s, in);
    if (status == SPK_OK && fread(values, sizeof *values, (size_t)count, in) != (size_t)count)
        status = spki_fail_with_errno("read");
    (void)fclose(in);
    if (status == SPK_OK && !all_plausible(values, count, false) &&
        all_plausible(values, count, true))
        return SPKI_FAIL(SPK_BAD_FILE, "the values make sense only with their bytes swapped; save "
                                       "them in this machine's byte order");
    return status;
}

static spk_status fill_volume(scenario *s, const char *given, float *values)
{
    double uniform;
    if (parse_number(given, &uniform)) {
        for (int64_t i = 0; i < cell_count(s); i++)
            values[i] = (float)uniform;
        return SPK_OK;
    }
    const spk_status status = spki_name_file(read_volume(s, given, values), given, given);
    return status == SPK_OK ? note_input(s, given) : status;
}

static spk_status check_cells(const scenario *s, float *const array[PROPERTIES])
{
    for (int64_t i = 0; i < cell_count(s); i++) {
        double property[PROPERTIES];
        for (int p = 0; p < PROPERTIES; p++)
            property[p] = array[p] ? (double)array[p][i] : HUGE_VAL;
        const spk_status status = check_properties(property);
        if (status != SPK_OK)
            return SPKI_FAIL(status, "cell (%d, %d, %d), counted from 0: %s",
                             (int)(i % s->cells[0]), (int)(i / s->cells[0] % s->cells[1]),
                             (int)(i / s->cells[0] / s->cells[1]), spk_last_error());
    }
    return SPK_OK;
}

spk_status fill_from_volumes(scenario *s, float *const array[PROPERTIES])
{
    spk_status status = SPK_OK;
    for (int p = 0; p < PROPERTIES && status == SPK_OK; p++)
        if (array[p])
            status = fill_volume(s, s->volume[p], array[p]);
    return status == SPK_OK ? check_cells(s, array) : status;
}

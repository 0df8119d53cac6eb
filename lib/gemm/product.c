#include "lib/gemm/product.h"

#include "lib/core/device.h"
#include "lib/core/status.h"

spk_status spki_refuse_letter(const char *name, char letter)
{
    if (letter >= ' ' && letter <= '~')
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is '%c'; it must be 'N', 'T' or 'C'", name,
                         letter);
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is character %d; it must be 'N', 'T' or 'C'", name,
                     (unsigned char)letter);
}

spk_status spki_refuse_size(int m, int n, int k)
{
    const int sizes[] = {m, n, k};
    int bad = 0;
    while (bad < 2 && sizes[bad] >= 0)
        bad++;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%c is %d; it must not be negative", "mnk"[bad],
                     sizes[bad]);
}

spk_status spki_refuse_leading(char matrix, int leading, int rows)
{
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "ld%c is %d; it must be at least %d, since %c is stored by columns and has %d "
                     "rows",
                     matrix, leading, rows > 0 ? rows : 1, matrix, rows);
}

spk_status spki_check_operands(const spki_product *p, const void *a, const void *b, const void *c)
{
    if (spki_get_device() && (spki_on_device(a) || spki_on_device(b) || spki_on_device(c)))
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "a, b and c must be in the host's memory: on the GPU, use cuBLAS");
    if (!c && p->m > 0 && p->n > 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "c is NULL");
    if (!spki_multiplies(p) || spki_are_usable(a, b, c))
        return SPK_OK;
    if (!a || !b)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%c is NULL", a ? 'b' : 'a');
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "c is the same array as %c; they must not overlap",
                     a == c ? 'a' : 'b');
}

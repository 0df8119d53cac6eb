#include "lib/capture/numbers.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f;
    double d;
    long double l;
} number;

static bool is_integer(const spk_argument *a)
{
    return a->element == SPK_ELEMENT_SIGNED || a->element == SPK_ELEMENT_UNSIGNED;
}

int spki_parts_of(const spk_argument *a)
{
    return a->element == SPK_ELEMENT_COMPLEX ? 2 : a->element != SPK_ELEMENT_BYTES;
}

static size_t part_size(const spk_argument *a)
{
    return (size_t)a->size / (a->element == SPK_ELEMENT_COMPLEX ? 2 : 1);
}

static long double integer_value(const number *n, size_t size, bool is_signed)
{
    switch (size) {
    case 1:
        return is_signed ? (int8_t)n->u8 : n->u8;
    case 2:
        return is_signed ? (int16_t)n->u16 : n->u16;
    case 4:
        return is_signed ? (long double)(int32_t)n->u32 : (long double)n->u32;
    default:
        return is_signed ? (long double)(int64_t)n->u64 : (long double)n->u64;
    }
}

long double spki_load_number(const spk_argument *a, const char *element, int part)
{
    const size_t size = part_size(a);
    number n = {.l = 0};
    memcpy(&n, element + (size_t)part * size, size);
    if (is_integer(a))
        return integer_value(&n, size, a->element == SPK_ELEMENT_SIGNED);
    if (size == sizeof(float))
        return n.f;
    return size == sizeof(double) ? n.d : n.l;
}

static int digits_of(const spk_argument *a)
{
    if (is_integer(a) || part_size(a) > sizeof(double))
        return 21;
    return part_size(a) == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}

const char *spki_element_text(const spk_argument *a, const char *element,
                              char text[SPKI_ELEMENT_TEXT])
{
    const int parts = spki_parts_of(a), digits = digits_of(a);
    if (parts == 0)
        (void)snprintf(text, SPKI_ELEMENT_TEXT, "(%d bytes)", a->size);
    else if (parts == 1)
        (void)snprintf(text, SPKI_ELEMENT_TEXT, "%.*Lg", digits, spki_load_number(a, element, 0));
    else
        (void)snprintf(text, SPKI_ELEMENT_TEXT, "%.*Lg%+.*Lgi", digits,
                       spki_load_number(a, element, 0), digits, spki_load_number(a, element, 1));
    return text;
}

static bool to_integer(const spk_argument *a, long double value, number *n)
{
    const bool is_bool = strcmp(a->type, "bool") == 0 || strcmp(a->type, "_Bool") == 0;
    const bool is_signed = a->element == SPK_ELEMENT_SIGNED;
    const long double limit = ldexpl(1, is_bool ? 1 : 8 * a->size - is_signed);
    if (value != truncl(value) || value >= limit || value < (is_signed ? -limit : 0))
        return false;
    const uint64_t bits = is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
    if (a->size == 1)
        n->u8 = (uint8_t)bits;
    else if (a->size == 2)
        n->u16 = (uint16_t)bits;
    else if (a->size == 4)
        n->u32 = (uint32_t)bits;
    else
        n->u64 = bits;
    return true;
}

/* From the text again, since rounding twice could miss the value that the program had. */
static bool to_real(const spk_argument *a, const char *text, number *n)
{
    if (a->size == sizeof(float))
        n->f = strtof(text, NULL);
    else if (a->size == sizeof(double))
        n->d = strtod(text, NULL);
    else
        n->l = strtold(text, NULL);
    return isfinite(spki_load_number(a, (const char *)n, 0));
}

spk_status spki_set_scalar(const spk_argument *a, const char *text)
{
    if (a->is_array || spki_parts_of(a) != 1)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is not an integer or real scalar", a->name);
    char *end;
    const long double value = strtold(text, &end);
    number n = {.l = 0};
    if (end == text || *end || !(is_integer(a) ? to_integer(a, value, &n) : to_real(a, text, &n)))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "\"%s\" is not a value of %s, whose type is %s",
                         text, a->name, a->type);
    memcpy(a->data, &n, (size_t)a->size);
    return SPK_OK;
}

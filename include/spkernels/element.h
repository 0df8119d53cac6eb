/* What kind of number a caller's type is, for the calls that take data of any type. */
#ifndef SPKERNELS_ELEMENT_H
#define SPKERNELS_ELEMENT_H

/* Signed and unsigned are integers; real and complex are floating-point. */
typedef enum spk_element {
    SPK_ELEMENT_BYTES = 0, /* no number: a struct, say */
    SPK_ELEMENT_SIGNED,
    SPK_ELEMENT_UNSIGNED,
    SPK_ELEMENT_REAL,
    SPK_ELEMENT_COMPLEX
} spk_element;

/* spk_element_of(type) is a constant. */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#define spk_element_of(type)                                    \
    (std::is_floating_point<type>::value ? SPK_ELEMENT_REAL     \
     : std::is_signed<type>::value       ? SPK_ELEMENT_SIGNED   \
     : std::is_unsigned<type>::value     ? SPK_ELEMENT_UNSIGNED \
                                         : SPK_ELEMENT_BYTES)
#else
/* clang-format off */
#define spk_element_of(type) (__extension__ _Generic(*(type *)0,                        \
    char: (char)-1 < 0 ? SPK_ELEMENT_SIGNED : SPK_ELEMENT_UNSIGNED,                     \
    signed char: SPK_ELEMENT_SIGNED, short: SPK_ELEMENT_SIGNED, int: SPK_ELEMENT_SIGNED, \
    long: SPK_ELEMENT_SIGNED, long long: SPK_ELEMENT_SIGNED,                            \
    _Bool: SPK_ELEMENT_UNSIGNED, unsigned char: SPK_ELEMENT_UNSIGNED,                   \
    unsigned short: SPK_ELEMENT_UNSIGNED, unsigned: SPK_ELEMENT_UNSIGNED,               \
    unsigned long: SPK_ELEMENT_UNSIGNED, unsigned long long: SPK_ELEMENT_UNSIGNED,      \
    float: SPK_ELEMENT_REAL, double: SPK_ELEMENT_REAL, long double: SPK_ELEMENT_REAL,   \
    float _Complex: SPK_ELEMENT_COMPLEX, double _Complex: SPK_ELEMENT_COMPLEX,          \
    long double _Complex: SPK_ELEMENT_COMPLEX, default: SPK_ELEMENT_BYTES))
/* clang-format on */
#endif

#endif

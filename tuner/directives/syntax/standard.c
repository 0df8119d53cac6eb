/* Names that the languages and their standard libraries define. */
#include <string.h>

#include "tuner/directives/syntax/index.h"

/* Each also with f or l after it. Those that write through a pointer or set signgam are absent. */
static const char math_functions[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 "
    "expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp llrint llround log log10 log1p "
    "log2 logb lrint lround nearbyint nextafter pow remainder rint round rsqrt scalbn sin sinh "
    "sqrt tan tanh tgamma trunc cabs carg ccos cexp cimag clog conj cpow creal csin csqrt";

static const char c_functions[] =
    "abs labs llabs isfinite isinf isnan signbit min max MIN MAX CMPLX __builtin_expect";

static const char c_constants[] =
    "NULL nullptr true false INFINITY NAN HUGE_VAL M_E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_SQRT2 "
    "M_SQRT1_2 DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN INT_MAX INT_MIN UINT_MAX "
    "LONG_MAX LONG_MIN SIZE_MAX RAND_MAX";

static const char c_headers[] =
    "assert.h complex.h ctype.h errno.h features.h fenv.h float.h inttypes.h limits.h locale.h "
    "math.h setjmp.h signal.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h tgmath.h threads.h time.h wchar.h wctype.h";

/* Those that libraries in common use define as macros. */
static const char c_macros[] =
    "assert errno stdin stdout stderr printf fprintf sprintf snprintf getc getchar putc putchar "
    "memcpy memmove memset strcat strcpy strncat strncpy isalnum isalpha isdigit islower isprint "
    "ispunct isspace isupper isxdigit tolower toupper fpclassify isnormal isgreater isgreaterequal "
    "isless islessequal islessgreater isunordered CMPLXF CMPLXL";

static const char intrinsics[] =
    "abs achar acos acosh aimag aint all allocated alog alog10 amax0 amax1 amin0 amin1 amod anint "
    "any asin asinh associated atan atan2 atanh bessel_j0 bessel_j1 bessel_y0 bessel_y1 bit_size "
    "btest cabs ccos cdabs ceiling cexp char clog cmplx conjg cos cosh count cshift csin csqrt "
    "dabs dacos dasin datan datan2 dble dcmplx dconjg dcos dcosh ddim dexp dfloat digits dim dimag "
    "dint dlog dlog10 dmax1 dmin1 dmod dnint dot_product dprod dreal dsign dsin dsinh dsqrt dtan "
    "dtanh eoshift epsilon erf erfc exp exponent findloc float floor fraction gamma huge hypot "
    "iabs iachar iand ibclr ibits ibset ichar idim idint idnint ieee_is_finite ieee_is_nan ieor "
    "ifix index int ior ishft "
    "ishftc isign kind lbound leadz len len_trim log log10 log_gamma logical matmul max max0 max1 "
    "maxloc maxval merge min min0 min1 minloc minval mod modulo nearest nint norm2 not pack popcnt "
    "precision present product real reshape scale selected_int_kind selected_real_kind shape "
    "shifta shiftl shiftr sign sin sinh size sngl spacing spread sqrt sum tan tanh tiny trailz "
    "transfer transpose trim ubound unpack";

bool spki_is_standard_function(const spki_source *source, const char *name)
{
    if (source->language != LANGUAGE_C)
        return spki_listed(source, name, intrinsics);
    name += strncmp(name, "std::", 5) == 0 ? 5 : 0;
    if (spki_listed(source, name, math_functions) || spki_listed(source, name, c_functions))
        return true;
    char stem[16];
    int length = snprintf(stem, sizeof stem, "%s", name);
    if (length < 2 || length >= (int)sizeof stem || !strchr("fl", stem[length - 1]))
        return false;
    stem[length - 1] = '\0';
    return spki_listed(source, stem, math_functions);
}

bool spki_is_standard_constant(const spki_source *source, const char *name)
{
    return source->language == LANGUAGE_C && spki_listed(source, name, c_constants);
}

bool spki_is_standard_header(const spki_source *source, const char *name)
{
    return spki_listed(source, name, c_headers);
}

bool spki_may_be_standard_macro(const spki_source *source, const char *name)
{
    return spki_listed(source, name, c_macros);
}

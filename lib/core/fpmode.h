/* A thread's floating-point mode: traps, rounding, subnormals and the sticky exception flags. */
#ifndef SPKI_CORE_FPMODE_H
#define SPKI_CORE_FPMODE_H

#if defined(__x86_64__)

/* The library has no x87 code, and MXCSR alone is far quicker to switch than a whole fenv_t. */
#include <xmmintrin.h>

typedef unsigned spki_fp_mode;

static inline spki_fp_mode spki_fp_get(void)
{
    return _mm_getcsr();
}

static inline void spki_fp_set(spki_fp_mode mode)
{
    _mm_setcsr(mode);
}

static inline void spki_fp_set_default(void)
{
    _mm_setcsr(_MM_MASK_MASK);
}

/* Another thread's rounding and treatment of subnormals, with traps off. */
static inline void spki_fp_round_like(spki_fp_mode mode)
{
    _mm_setcsr(mode | _MM_MASK_MASK);
}

static inline void spki_fp_flush_subnormals(void)
{
    const unsigned inputs_too = 0x40;
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | inputs_too);
}

#else

#include <fenv.h>

typedef fenv_t spki_fp_mode;

static inline spki_fp_mode spki_fp_get(void)
{
    fenv_t mode;
    (void)fegetenv(&mode);
    return mode;
}

static inline void spki_fp_set(spki_fp_mode mode)
{
    (void)fesetenv(&mode);
}

static inline void spki_fp_set_default(void)
{
    (void)fesetenv(FE_DFL_ENV);
}

static inline void spki_fp_round_like(spki_fp_mode mode)
{
    (void)fesetenv(&mode);
    (void)feholdexcept(&mode);
}

/* Other processors handle subnormals at full speed. */
static inline void spki_fp_flush_subnormals(void)
{
}

#endif

#endif

/* The CPU: which kernels it can run, and the name under which its tuning is kept. */
#include "lib/core/machine.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/utsname.h>
#endif

#include "lib/core/status.h"

#define QUOTED(unused, isa) #isa,
#define SPACED(unused, isa) " " #isa

const char *spki_isa_name(spki_isa isa)
{
    static const char *const names[] = {SPKI_EACH_ISA(QUOTED, )};
    return names[isa];
}

static spki_isa best_isa(void)
{
#if defined(__x86_64__)
    /* These also check that the operating system saves the wide registers. The first call is for
     * callers that run before main(). */
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return spki_isa_baseline;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
        return spki_isa_avx2;
#endif
    return (spki_isa)(spki_isa_count - 1); /* NEON is part of AArch64 */
}

spk_status spki_choose_isa(spki_isa *isa)
{
    const char *limit = getenv("SPK_ISA");
    *isa = best_isa();
    if (!limit || !*limit)
        return SPK_OK;
    for (spki_isa level = spki_isa_baseline; level < spki_isa_count; level++)
        if (strcmp(limit, spki_isa_name(level)) == 0) {
            *isa = level < *isa ? level : *isa;
            return SPK_OK;
        }
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "SPK_ISA=%.40s is not an instruction set of this build; choose from%s", limit,
                     SPKI_EACH_ISA(SPACED, ));
}

#if defined(__x86_64__)
/* Hypervisors give one brand, such as "AMD EPYC", to every generation: family and model differ. */
static void describe_cpu(char *text, size_t room)
{
    /* Every x86-64 has these leaves, and under a hypervisor each question takes microseconds. */
    unsigned brand[13] = {0}, signature = 0, unused[3];
    for (unsigned *word = brand, leaf = 0x80000002; leaf <= 0x80000004; word += 4, leaf++)
        __cpuid(leaf, word[0], word[1], word[2], word[3]);
    __cpuid(1, signature, unused[0], unused[1], unused[2]);
    const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    const unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    (void)snprintf(text, room, "%.48s family%u model%u", (const char *)brand, family, model);
}
#else
/* On Arm, the main ID register names the designer, the core and its revision. */
static void describe_cpu(char *text, size_t room)
{
    struct utsname system = {0};
    char id[32] = "";
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "re");
    if (file) {
        if (!fgets(id, sizeof id, file))
            id[0] = '\0';
        (void)fclose(file);
    }
    (void)uname(&system);
    (void)snprintf(text, room, "%.32s %s", system.machine, id);
}
#endif

static char cpu_model[80];

/* Joins the description's words with hyphens, so that it can be a field and a file's name. */
static void name_cpu(void)
{
    char text[sizeof cpu_model];
    size_t length = 0;
    describe_cpu(text, sizeof text);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < 128 && isalnum(*c)) {
            if (length > 0 && !isalnum(c[-1]))
                cpu_model[length++] = '-';
            cpu_model[length++] = (char)*c;
        }
}

const char *spki_cpu_model(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, name_cpu);
    return cpu_model;
}

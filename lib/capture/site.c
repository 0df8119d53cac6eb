/* Which call is captured. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spkernels/capture.h"

enum { NEVER = -1, MALFORMED = -2 };

/* The setting is a list of N and NAME=N, in which a name outranks a bare number. */
static int64_t chosen_call(const char *setting, const char *name, int64_t call)
{
    int64_t named = NEVER;
    for (const char *item = setting; item && *item;) {
        const size_t length = strcspn(item, "=,");
        const char *digits = item[length] == '=' ? item + length + 1 : item;
        char *end;
        const int64_t number = strtoll(digits, &end, 10);
        if (end == digits || number < 0 || (*end && *end != ','))
            return MALFORMED;
        if (digits == item)
            call = number;
        else if (strlen(name) == length && memcmp(item, name, length) == 0)
            named = number;
        item = end + (*end == ',');
    }
    call = named == NEVER ? call : named;
    return call > 0 ? call : NEVER;
}

static int64_t settle(spk_capture_site *site, const char *name, int64_t call)
{
    const int callers_errno = errno;
    const char *setting = secure_getenv("SPK_CAPTURE_CALL");
    const int64_t wanted = chosen_call(setting, name, call);
    const bool is_first = __atomic_exchange_n(&site->wanted, wanted, __ATOMIC_RELAXED) == 0;
    if (is_first && wanted == MALFORMED)
        fprintf(stderr,
                "spkernels: %s is not captured: SPK_CAPTURE_CALL is \"%s\", and must be a list of "
                "N or NAME=N\n",
                name, setting);
    errno = callers_errno;
    return wanted;
}

/* Counting stops at the wanted call, so that later ones share no written cache line. */
int spk_capture_is_due(spk_capture_site *site, const char *name, int64_t call)
{
    if (!site || !name)
        return 0;
    int64_t wanted = __atomic_load_n(&site->wanted, __ATOMIC_RELAXED);
    if (wanted == 0)
        wanted = settle(site, name, call);
    return __atomic_load_n(&site->calls, __ATOMIC_RELAXED) < wanted &&
           __atomic_add_fetch(&site->calls, 1, __ATOMIC_RELAXED) == wanted;
}

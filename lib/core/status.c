#include "lib/core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[SPKI_MESSAGE_ROOM];

void spki_set_error(const char *format, ...)
{
    char message[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

const char *spk_last_error(void)
{
    return last_error;
}

const char *spk_status_name(spk_status status)
{
    static const char *const names[] = {
        [SPK_OK] = "ok",
        [SPK_NOT_CONVERGED] = "not converged",
        [SPK_STAGNATED] = "stagnated",
        [SPK_NOT_POSITIVE_DEFINITE] = "not positive definite",
        [SPK_NOT_SYMMETRIC] = "not symmetric",
        [SPK_INCONSISTENT] = "inconsistent",
        [SPK_NOT_FINITE] = "not finite",
        [SPK_INVALID_ARGUMENT] = "invalid argument",
        [SPK_OUT_OF_MEMORY] = "out of memory",
        [SPK_STOPPED] = "stopped",
        [SPK_TOO_LARGE] = "too large",
        [SPK_IO_ERROR] = "input or output error",
        [SPK_BAD_FILE] = "bad file",
        [SPK_UNSUPPORTED] = "unsupported",
        [SPK_DEVICE_ERROR] = "device error",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *spk_version(void)
{
    return SPK_VERSION;
}

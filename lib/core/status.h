/* Recording the message behind a status. */
#ifndef SPKI_CORE_STATUS_H
#define SPKI_CORE_STATUS_H

#include "spkernels/status.h"

enum { SPKI_MESSAGE_ROOM = 1024 };

/* Sets what spk_last_error() returns on this thread. The arguments may include the old message. */
void spki_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return SPKI_FAIL(status, format, ...)`. A macro, so that analysers see which status it is. */
#define SPKI_FAIL(status, ...) (spki_set_error(__VA_ARGS__), (status))

#endif

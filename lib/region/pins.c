#include "lib/region/pins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/autotune/lookup.h"

_Static_assert(SPKI_CHOICES_ROOM / sizeof "a=b" <= 64, "a list's settings have a bit each");
static _Atomic uint64_t taken;

/* No call can fail for a misspelt region, since until now the program might yet have used it. */
static void report_untaken(void)
{
    const char *pins;
    if (spki_pins(&pins) != SPK_OK)
        return;
    spki_setting pin;
    for (uint64_t bit = 1; spki_next_setting(&pins, &pin); bit <<= 1) {
        const char *dot = strchr(pin.parameter, '.');
        if (dot && !(taken & bit))
            (void)fprintf(stderr,
                          "spkernels: SPK_PIN: %s=%s had no effect: the program used no region "
                          "named %.*s\n",
                          pin.parameter, pin.value, (int)(dot - pin.parameter), pin.parameter);
    }
}

static void report_at_exit(void)
{
    (void)atexit(report_untaken);
}

spk_status spki_obey_pins(spki_grid *grid, const char *region)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, report_at_exit);
    const char *pins;
    spk_status status = spki_pins(&pins);
    if (status != SPK_OK)
        return status;
    const size_t length = strlen(region);
    spki_setting pin;
    for (uint64_t bit = 1; spki_next_setting(&pins, &pin); bit <<= 1)
        if (strncmp(pin.parameter, region, length) == 0 && pin.parameter[length] == '.') {
            taken |= bit;
            status = status == SPK_OK ? spki_grid_pin(grid, &pin) : status;
        }
    return status;
}

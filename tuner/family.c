#include "tuner/family.h"

#include <stdio.h>

#include "lib/autotune/records.h"

void spki_put_on_trial(const char *choices)
{
    static _Thread_local spki_record trial;
    (void)snprintf(trial.choices, sizeof trial.choices, "%s", choices ? choices : "");
    spki_lookup_only(choices ? &trial : NULL);
}

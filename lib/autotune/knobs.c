#include "lib/autotune/knobs.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"

static spk_status read_row(const spki_knob *knob, const char *name, int *value)
{
    enum { MOST_LISTED = 12 };
    int count = 0;
    for (; knob->row_name(count); count++)
        if (strcmp(knob->row_name(count), name) == 0) {
            *value = count + 1;
            return SPK_OK;
        }
    spki_set_error("there is no %s \"%s\": %s", knob->name, name,
                   count > MOST_LISTED ? "`spk info` lists them" : "choose from auto");
    for (int i = 0; count <= MOST_LISTED && i < count; i++)
        spki_set_error("%s, %s", spk_last_error(), knob->row_name(i));
    return SPK_INVALID_ARGUMENT;
}

static spk_status read_knob(const spki_knob *knob, const char *text, int *value)
{
    if (knob->row_name)
        return read_row(knob, text, value);
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > knob->most)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is \"%s\"; it must be a number from 1 to %d",
                         knob->name, text, knob->most);
    *value = (int)number;
    return SPK_OK;
}

spk_status spki_look_up_knobs(const spki_knob knobs[], const spki_key *key, const char *named,
                              const char *tuned, spki_knob_settings *settings)
{
    const char *names[SPKI_MAX_KNOBS] = {0};
    spki_choice found[SPKI_MAX_KNOBS];
    int count = 0;
    for (; knobs[count].name; count++)
        names[count] = knobs[count].name;
    *settings = (spki_knob_settings){0};
    spk_status status = spki_lookup_for(tuned, key, count, names, found);
    for (int i = 0; status == SPK_OK && i < count; i++) {
        const bool is_named = spki_find_choice(named, names[i], found[i].value);
        if (!is_named && found[i].origin == SPKI_FROM_DEFAULT)
            continue;
        const spk_status read = read_knob(&knobs[i], found[i].value, &settings->value[i]);
        if (is_named)
            status = read;
        else if (found[i].origin != SPKI_FROM_PIN)
            settings->tuned |= read == SPK_OK;
        else if (read != SPK_OK)
            status = SPKI_FAIL(read, "SPK_PIN: %s", spk_last_error());
    }
    return status;
}

spk_status spki_name_knob(const spki_knob knobs[], const char *parameter, const char *value,
                          char named[SPKI_CHOICES_ROOM])
{
    if (!parameter)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "parameter is NULL");
    for (const spki_knob *knob = knobs; knob->name; knob++)
        if (strcmp(parameter, knob->name) == 0)
            return spki_set_choice(named, parameter,
                                   value && strcmp(value, "auto") != 0 ? value : NULL);
    spki_set_error("there is no parameter \"%.40s\": choose from %s", parameter, knobs[0].name);
    for (const spki_knob *knob = knobs + 1; knob->name; knob++)
        spki_set_error("%s, %s", spk_last_error(), knob->name);
    return SPK_INVALID_ARGUMENT;
}

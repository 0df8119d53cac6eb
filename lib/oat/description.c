#include "lib/oat/description.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "spkernels/oat.h"

typedef struct {
    int count;
    int value[SPK_MAX_VALUES];
} list;

static bool starts(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static const char *value_of(const char *word)
{
    const size_t length = strcspn(word, "= ");
    return word + length + (word[length] == '=');
}

static void copy_word(char *to, size_t room, const char *from)
{
    (void)snprintf(to, room, "%.*s", (int)strcspn(from, "= "), from);
}

static void read_list(const char *text, list *out)
{
    out->count = 0;
    for (char *end;; text = end + 1) {
        const long first = strtol(text, &end, 10);
        const long last = *end == ':' ? strtol(end + 1, &end, 10) : first;
        const long step = *end == ':' ? strtol(end + 1, &end, 10) : 1;
        for (long v = first; v <= last && out->count < SPK_MAX_VALUES; v += step)
            out->value[out->count++] = (int)v;
        if (*end != ',')
            return;
    }
}

static unsigned largest_of(const list *values)
{
    int largest = 0;
    for (int i = 0; i < values->count; i++)
        largest = values->value[i] > largest ? values->value[i] : largest;
    return (unsigned)largest;
}

static void read_parameter(spki_description *d, const char *word)
{
    list values = {0};
    if (starts(word, "vary.")) {
        read_list(value_of(word), &values);
    } else {
        for (const char *c = word; *c && *c != ' '; c++)
            values.value[0] += *c == ',';
        values.count = 1;
    }
    d->first[d->count] = starts(word, "vary.") ? values.value[0] : 0;
    d->base[d->count] = largest_of(&values) + 1;
    d->parameters[d->count++] = word;
}

/* Of a word among those in `choices`, which a blank follows each of; or -1. */
static int place_of(const char *word, const char *choices)
{
    const size_t length = strcspn(word, " ");
    for (int place = 0; *choices; place++, choices = strchr(choices, ' ') + 1)
        if (strncmp(choices, word, length) == 0 && choices[length] == ' ')
            return place;
    return -1;
}

static bool read_setting(spki_description *d, const char *word)
{
    const struct {
        const char *key, *choices;
        int *value;
    } settings[] = {{"moment=", "install static dynamic ", &d->moment},
                    {"cost=", "time reported estimated ", &d->cost},
                    {"search=", "auto exhaustive by-parameter least-squares dspline ", &d->search},
                    {"survey=", "none size candidate ", &d->survey},
                    {"sizes=", "own any ", &d->any_size},
                    {"order=", NULL, &d->order},
                    {"trace=", NULL, &d->trace},
                    {"calls=", NULL, &d->calls},
                    {"code=", NULL, &d->code}};
    for (int i = 0; i < SPKI_COUNT(settings); i++) {
        if (!starts(word, settings[i].key))
            continue;
        const int value = settings[i].choices ? place_of(value_of(word), settings[i].choices)
                                              : (int)strtol(value_of(word), NULL, 10);
        *settings[i].value = value < 0 ? 0 : value;
        return value >= 0;
    }
    return false;
}

static bool read_word(spki_description *d, const char *word)
{
    if ((starts(word, "vary.") || starts(word, "choose.")) && d->count < SPK_MAX_PARAMETERS)
        read_parameter(d, word);
    else if (starts(word, "name="))
        copy_word(d->name, sizeof d->name, value_of(word));
    else if (starts(word, "guess="))
        copy_word(d->guess, sizeof d->guess, value_of(word));
    else if (starts(word, "samples="))
        d->samples = value_of(word);
    else if (starts(word, "only="))
        d->only = value_of(word);
    else
        return read_setting(d, word);
    return true;
}

spk_status spki_read_description(const char *text, spki_description *out)
{
    spk_status status = SPK_OK;
    *out = (spki_description){0};
    for (; *(text += strspn(text, " ")); text += strcspn(text, " "))
        if (!read_word(out, text))
            status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                               "\"%.*s\" is unknown to this library: translate the file again",
                               (int)strcspn(text, " "), text);
    return status;
}

static spk_status add_parameter(spk_region *region, const char *word)
{
    char name[2 * SPKI_NAME_ROOM];
    copy_word(name, sizeof name, strchr(word, '.') + 1);
    if (starts(word, "vary.")) {
        list values;
        read_list(value_of(word), &values);
        return spk_region_add_list(region, name, values.count, values.value);
    }
    const size_t room = strlen(word) + 1;
    char *alternatives = spki_alloc((int64_t)room, 1);
    if (!alternatives)
        return SPK_OUT_OF_MEMORY;
    copy_word(alternatives, room, value_of(word));
    const spk_status status = spk_region_add_alternatives(region, name, alternatives);
    free(alternatives);
    return status;
}

static int exists(const int *value, int64_t size, void *data)
{
    (void)size;
    const spki_description *d = data;
    const int candidate = spki_candidate_of(d, value);
    return (int)(d->exists[candidate / 64] >> (candidate % 64)) & 1;
}

static spk_status constrain(spki_description *d, spk_region *region)
{
    if (!d->exists) {
        int64_t all = 1;
        for (int i = 0; i < d->count; i++)
            all *= d->base[i];
        d->exists = spki_alloc_zeroed(all / 64 + 1, sizeof *d->exists);
        if (!d->exists)
            return SPK_OUT_OF_MEMORY;
        list only;
        read_list(d->only, &only);
        for (int i = 0; i < only.count; i++)
            d->exists[only.value[i] / 64] |= UINT64_C(1) << (only.value[i] % 64);
    }
    return spk_region_constrain(region, exists, d);
}

spk_status spki_described_region(spki_description *d, spk_moment moment, spk_region **out)
{
    const spk_region_options options = {.cost = (spk_cost)d->cost,
                                        .search = (spk_search)d->search,
                                        .order = d->order,
                                        .trace = d->trace || OAT_DEBUG > 0};
    spk_status status = spk_region_create(d->name, moment, &options, out);
    for (int i = 0; i < d->count && status == SPK_OK; i++)
        status = add_parameter(*out, d->parameters[i]);
    if (status == SPK_OK && d->samples) {
        list samples;
        read_list(d->samples, &samples);
        status = spk_region_set_samples(*out, samples.count, samples.value);
    }
    if (status == SPK_OK && d->only)
        status = constrain(d, *out);
    if (status == SPK_OK)
        status = spk_region_set_basic(*out, "code", d->code);
    if (status != SPK_OK) {
        spk_region_destroy(*out);
        *out = NULL;
    }
    return status;
}

#include "tuner/directives/profiling/metrics.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "lib/core/memory.h"
#include "lib/profile/figures.h"

static const struct {
    const char *alias, *metric;
} aliases[] = {{"time", "seconds"},
               {"elapsed", "seconds"},
               {"walltime", "seconds"},
               {"wall_time", "seconds"},
               {"total_time", "total_seconds"},
               {"count", "calls"},
               {"min", "shortest_call"},
               {"mean", "mean_call"},
               {"average", "mean_call"},
               {"max", "longest_call"},
               {"last", "last_call"},
               {"cycles", "PAPI_TOT_CYC"},
               {"instructions", "PAPI_TOT_INS"}};

static const spki_events no_events;

bool spki_is_counter(const char *metric)
{
    return spki_find_metric(&no_events, metric) < 0;
}

/* Such as perf::TASK-CLOCK, which is several tokens. It ends at a blank or a comparison. */
static const char *native_event(spki_cursor *cursor)
{
    const spki_token *first = cursor->at, *t = first + 1;
    while (t->kind != TOKEN_BREAK && t->kind != TOKEN_END && t->begin == t[-1].end &&
           (!strchr("<>=!(\"", t->text[0]) || strcmp(t->text, "=") == 0))
        t++;
    cursor->at = t;
    return spki_span_text(cursor->source, (spki_span){first, t});
}

static const char *preset_event(spki_source *source, const char *name)
{
    char *upper = spki_new(source, strlen(name) + 1, 1);
    for (size_t i = 0; name[i]; i++)
        upper[i] = (char)toupper((unsigned char)name[i]);
    return upper;
}

static const char *known_metric(spki_source *source, const char *name)
{
    for (int m = 0; m < SPKI_FIRST_COUNTER; m++)
        if (strcasecmp(name, spki_metric_name(&no_events, m)) == 0)
            return spki_metric_name(&no_events, m);
    for (int i = 0; i < SPKI_COUNT(aliases); i++)
        if (strcasecmp(name, aliases[i].alias) == 0)
            return aliases[i].metric;
    return strncasecmp(name, "PAPI_", 5) == 0 ? preset_event(source, name) : NULL;
}

const char *spki_expect_metric(spki_cursor *cursor)
{
    const spki_token *at = cursor->at;
    const bool is_quoted = at->kind == TOKEN_STRING;
    if (at->kind == TOKEN_NAME && at[1].kind == TOKEN_SYMBOL && at[1].text[0] == ':')
        return native_event(cursor);
    const char *name = is_quoted ? spki_expect_word(cursor, "a metric")
                                 : spki_expect_name(cursor, "a metric")->text;
    const char *metric = known_metric(cursor->source, name);
    if (metric || (is_quoted && *name && !strpbrk(name, ", \t")))
        return metric ? metric : name;
    const char *list = "time";
    for (int m = 0; m < SPKI_FIRST_COUNTER; m++)
        list = spki_printed(cursor->source, "%s, %s", list, spki_metric_name(&no_events, m));
    spki_error_at(cursor->source, at,
                  "unknown metric \"%s\"; expected %s, or a PAPI event such as PAPI_TOT_CYC or "
                  "perf::PAGE-FAULTS",
                  name, list);
}

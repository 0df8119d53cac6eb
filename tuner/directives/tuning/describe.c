/* A region in the words that spkernels/site.h lists. */
#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "tuner/directives/syntax/words.h"
#include "tuner/directives/tuning/plan.h"

enum { MOST_EXHAUSTED = 512, MOST_NUMBERS = 1 << 24 };

typedef struct {
    spki_source *source;
    spki_buffer text;
    double combinations;
} words;

static void put(words *w, const char *text)
{
    spki_put(&w->text, text);
}

static void put_parameter(words *w, const spki_token *name)
{
    if (strlen(name->text) > SPKI_LONGEST_NAME)
        spki_error_at(w->source, name, "a parameter's name has at most %d characters",
                      SPKI_LONGEST_NAME);
    put(w, spki_printed(w->source, " vary.%s=", name->text));
}

/* Lists the numbers from 0 to `last` that are present, and returns how many they are. */
static int put_list(words *w, const bool *present, int last)
{
    int count = 0;
    for (int first = 0, end; first <= last; first = end + 1) {
        for (end = first; end <= last && present[end];)
            end++;
        if (end > first)
            put(w, spki_printed(w->source, "%s%d", count ? "," : "", first));
        if (end > first + 1)
            put(w, spki_printed(w->source, ":%d", end - 1));
        count += end - first;
    }
    return count;
}

static void put_depths(words *w, spki_plan *plan)
{
    const spki_candidates *loops = &plan->loops;
    int all = 1;
    for (int p = 0; p < plan->region->varied_count; p++) {
        int deepest = 1;
        for (int i = 0; i < loops->count; i++)
            deepest =
                loops->candidate[i].depth[p] > deepest ? loops->candidate[i].depth[p] : deepest;
        if (deepest >= MOST_NUMBERS / all)
            spki_error_at(w->source, plan->region->varied[p].name,
                          "the depths have too many combinations");
        all *= deepest + 1;
        bool *present = spki_new(w->source, (size_t)deepest + 1, sizeof *present);
        for (int i = 0; i < loops->count; i++) {
            present[loops->candidate[i].depth[p]] = true;
            plan->numbers[i] = plan->numbers[i] * (deepest + 1) + loops->candidate[i].depth[p];
        }
        put_parameter(w, plan->region->varied[p].name);
        w->combinations *= put_list(w, present, deepest);
    }
    if (w->combinations > loops->count) {
        const int devices = 1 + spki_chooses_device(plan);
        bool *present = spki_new(w->source, (size_t)all * devices, sizeof *present);
        for (int i = 0; i < loops->count * devices; i++)
            present[plan->numbers[i / devices] * devices + i % devices] = true;
        put(w, " only=");
        w->combinations = (double)put_list(w, present, all * devices - 1) / devices;
    }
}

static void put_subs(words *w, const spki_marked *region)
{
    for (int i = 0; i < region->sub_count; i++) {
        const spki_token *name = region->subs[i].name;
        for (int j = 0; name && j < i; j++)
            if (region->subs[j].name &&
                strncmp(region->subs[j].name->text, name->text, SPKI_LONGEST_NAME) == 0)
                spki_error_at(w->source, name, "another sub region is named %s", name->text);
        put(w, i == 0 ? " choose.select=" : ",");
        put(w, name ? spki_printed(w->source, "%.*s", SPKI_LONGEST_NAME, name->text)
                    : spki_printed(w->source, "%d", i + 1));
    }
}

static void put_parameters(words *w, spki_plan *plan)
{
    const spki_marked *region = plan->region;
    plan->numbers = spki_new(w->source, (size_t)plan->loops.count + 1, sizeof(int));
    if (region->kind == KIND_UNROLL) {
        put_depths(w, plan);
        return;
    }
    put_subs(w, region);
    for (int i = 0; i < plan->loops.count; i++) {
        put(w, i == 0 ? " choose.loops=" : ",");
        put(w, plan->loops.candidate[i].name);
        plan->numbers[i] = i;
    }
    for (int i = 0; region->kind == KIND_VARIABLE && i < region->varied_count; i++) {
        const spki_varied *v = &region->varied[i];
        const long count = ((long)v->last - v->first) / v->step + 1;
        put_parameter(w, v->name);
        put(w, spki_printed(w->source, "%d:%d:%d", v->first, v->last, v->step));
        w->combinations *= (double)count;
    }
}

static void put_device(words *w, spki_plan *plan)
{
    const int devices = 1 + spki_chooses_device(plan);
    put(w, devices > 1 ? " choose.device=cpu,gpu" : " choose.device=gpu");
    w->combinations *= devices;
    for (int i = 0; i < plan->loops.count; i++)
        plan->numbers[i] *= devices;
}

/* FNV-1a, by Fowler, Noll and Vo. */
static uint32_t hashed(const spki_source *source, uint32_t hash, spki_span span)
{
    for (const spki_token *t = span.begin; t != span.end; t++) {
        const char *c = t->kind == TOKEN_BREAK || t->kind >= TOKEN_OAT ? "" : t->text;
        do
            hash = (hash ^ (uint32_t)(spki_is_c(source) ? (unsigned char)*c
                                                        : tolower((unsigned char)*c))) *
                   UINT32_C(16777619);
        while (*c++);
    }
    return hash;
}

/* Of all that gives a stored choice its meaning, and not of how it was searched for or shown. */
static int code_of(const spki_source *source, const spki_plan *plan)
{
    const spki_marked *region = plan->region;
    uint32_t hash = UINT32_C(2166136261) + (plan->on_device.count > 0 ? region->allocation : 0);
    for (const spki_token *t = region->whole.start.begin; t < region->whole.end.begin;
         t = spki_step_over(t))
        if (t->kind != TOKEN_OAT ||
            !spki_token_among(t + 1, "debug fitting varied number allocate name"))
            hash = hashed(source, hash, (spki_span){t, spki_step_over(t)});
    return (int)(hash >> 1);
}

const char *spki_describe(spki_source *source, spki_plan *plan)
{
    const spki_marked *region = plan->region;
    words w = {.source = source, .text.source = source, .combinations = 1};
    put(&w, spki_printed(source, "name=%s moment=%s code=%d", region->name,
                         spki_moment_name(region->moment), code_of(source, plan)));
    put_parameters(&w, plan);
    if (plan->on_device.count > 0)
        put_device(&w, plan);
    if (region->search || w.combinations <= MOST_EXHAUSTED)
        put(&w, spki_printed(source, " search=%s", region->search ? region->search : "exhaustive"));
    if (plan->estimated || region->minimum.begin)
        put(&w, plan->estimated ? " cost=estimated" : " cost=reported");
    if (plan->surveyed)
        put(&w,
            plan->loops.count > 0 || plan->effects.unseen ? " survey=size" : " survey=candidate");
    if (plan->size_varies)
        put(&w, plan->size_is_named ? " sizes=any" : spki_printed(source, " guess=%s", plan->size));
    bool calls = plan->effects.has_calls || plan->on_device.count > 0;
    for (int i = 0; i < region->varied_count; i++)
        calls |= plan->assigned[i];
    put(&w, calls ? " calls=1" : "");
    put(&w, region->trace ? " trace=1" : "");
    return spki_buffer_text(&w.text);
}

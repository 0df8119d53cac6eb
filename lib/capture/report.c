#include "lib/capture/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "lib/capture/launch.h"
#include "lib/core/status.h"
#include "lib/core/text.h"

static void print_comparison(const spk_argument *a, const spki_comparison *r)
{
    printf("%s: ", a->name);
    if (r->overwritten)
        printf("MISMATCH: it is marked R, but the kernel changed it");
    else if (r->wrong > 0)
        printf("MISMATCH in %" PRId64 " of %" PRId64 " elements, first at [%" PRId64 "]", r->wrong,
               a->count, r->first);
    else
        printf(r->difference > 0 ? "matches within the tolerance" : "matches exactly");
    if (r->difference > 0 && spki_parts_of(a) > 0)
        printf("\n  the worst is [%" PRId64 "]: %s for %s, off by %.3g (relative %.3g)", r->worst,
               r->got, r->expected, r->difference, r->relative);
    if (!r->overwritten && r->wrong == 0 && r->changed < a->count)
        printf("\n  the captured call changed %" PRId64 " of its %" PRId64
               " elements; a kernel that skips the others passes too",
               r->changed, a->count);
    printf("\n");
}

static void put_member(const char *key, const char *text)
{
    printf("\"%s\": ", key);
    spki_put_json_string(stdout, text);
    printf(", ");
}

static void put_comparison(const spk_argument *a, const spki_comparison *r)
{
    put_member("name", a->name);
    printf("\"matches\": %s, \"count\": %" PRId64 ", \"changed\": %" PRId64 ", \"wrong\": %" PRId64,
           r->wrong == 0 && !r->overwritten ? "true" : "false", a->count, r->changed, r->wrong);
    if (r->wrong > 0)
        printf(", \"first\": %" PRId64 ", \"worst\": %" PRId64, r->first, r->worst);
    printf(isfinite(r->difference) ? ", \"difference\": %.9g}" : ", \"difference\": null}",
           r->difference);
}

void spki_report_call(const spki_captured *c, bool json)
{
    if (json)
        put_member("name", c->name);
    else
        printf("%s, call %" PRId64 ": %s\n", c->name, c->head.call, c->kernel);
}

void spki_report_replay(const spki_captured *c, const spki_replay *replay, bool json)
{
    if (json)
        printf("\"matches\": %s, \"repeat\": %d, \"least_seconds\": %.9g, "
               "\"median_seconds\": %.9g, \"outputs\": [",
               replay->matches ? "true" : "false", replay->repeat, replay->least, replay->median);
    else
        printf("time: least %.4g s, median %.4g s, of %d runs\n", replay->least, replay->median,
               replay->repeat);
    for (int i = 0, shown = 0; i < c->count; i++) {
        if (!c->after[i] && !replay->of[i].overwritten)
            continue;
        if (json)
            printf(shown++ > 0 ? ", {" : "{");
        (json ? put_comparison : print_comparison)(&c->arguments[i], &replay->of[i]);
    }
    if (json)
        printf("], ");
    else if (!replay->has_outputs)
        printf("NOT COMPARED: no argument is marked W or RW\n");
}

void spki_report_shape(const spk_launch *launch, bool json)
{
    const int *g = launch->grid, *b = launch->block;
    char text[SPKI_SHAPE_TEXT];
    if (json)
        printf("\"grid\": [%d, %d, %d], \"block\": [%d, %d, %d], \"shared\": %" PRId64 ", ", g[0],
               g[1], g[2], b[0], b[1], b[2], launch->shared);
    else
        printf("%s: ", spki_shape_text(launch, text));
}

void spki_report_line(const spki_captured *c, const spki_replay *replay)
{
    printf("least %.4g s, median %.4g s, ", replay->least, replay->median);
    if (replay->matches || !replay->has_outputs)
        printf(replay->matches ? "matches" : "NOT COMPARED");
    else
        printf("MISMATCH in");
    for (int i = 0; replay->has_outputs && i < c->count; i++)
        if (replay->of[i].wrong > 0 || replay->of[i].overwritten)
            printf(" %s", c->arguments[i].name);
    printf("\n");
}

void spki_report_status(spk_status status)
{
    put_member("status", spk_status_name(status));
    printf(status == SPK_OK ? "\"error\": null" : "\"error\": ");
    if (status != SPK_OK)
        spki_put_json_string(stdout, spk_last_error());
    printf("}");
}

/* The list of alerts only grows, so that threads walk it without a lock. */
#include "lib/profile/alerts.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/profile/locks.h"
#include "lib/profile/regions.h"
#include "lib/profile/writers.h"

enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

typedef struct {
    const char *symbol;
    int accepts;
} comparison;

typedef struct alert {
    struct alert *next;
    const char *region, *metric_name;
    int metric;
    const comparison *relation;
    double threshold;
    spk_profile_handler handler;
    void *data;
    atomic_bool is_active, holds;
} alert;

static alert *_Atomic alerts;

static const comparison *find_relation(const char *symbol)
{
    static const comparison relations[] = {{"<", BELOW},  {"<=", BELOW | EQUAL},
                                           {">", ABOVE},  {">=", ABOVE | EQUAL},
                                           {"==", EQUAL}, {"!=", BELOW | ABOVE}};
    for (int i = 0; symbol && i < SPKI_COUNT(relations); i++)
        if (strcmp(relations[i].symbol, symbol) == 0)
            return &relations[i];
    return NULL;
}

static bool are_alike(const alert *a, const alert *b)
{
    return strcmp(a->region, b->region) == 0 && strcmp(a->metric_name, b->metric_name) == 0 &&
           a->metric == b->metric && a->relation == b->relation && a->threshold == b->threshold &&
           a->handler == b->handler && a->data == b->data;
}

static spk_status add(const alert *wanted)
{
    alert *a = alerts;
    while (a && !are_alike(a, wanted))
        a = a->next;
    if (a) {
        a->is_active = true;
        return SPK_OK;
    }
    const size_t region = strlen(wanted->region) + 1, metric = strlen(wanted->metric_name) + 1;
    a = spki_alloc(1, sizeof *a + region + metric);
    if (!a)
        return SPK_OUT_OF_MEMORY;
    *a = *wanted;
    a->region = memcpy(a + 1, wanted->region, region);
    a->metric_name = memcpy((char *)(a + 1) + region, wanted->metric_name, metric);
    a->is_active = true;
    a->next = alerts;
    alerts = a;
    return SPK_OK;
}

spk_status spk_profile_alert(const char *region, const char *metric, const char *relation,
                             double threshold, spk_profile_handler handler, void *data)
{
    alert wanted = {.region = region,
                    .metric_name = metric,
                    .relation = find_relation(relation),
                    .threshold = threshold,
                    .handler = handler,
                    .data = data};
    spk_status status = spki_check_name(region, "region");
    if (status == SPK_OK)
        status = spki_check_metric(metric, &wanted.metric);
    if (status != SPK_OK)
        return status;
    if (!wanted.relation)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the relation \"%s\" is none of < <= > >= == !=",
                         relation ? relation : "");
    if (isnan(threshold))
        return SPKI_FAIL(SPK_NOT_FINITE, "the threshold is NaN");
    spki_lock(SPKI_LOCK_ALERTS);
    status = add(&wanted);
    spki_unlock(SPKI_LOCK_ALERTS);
    return status;
}

void spki_cancel_alerts(void)
{
    for (alert *a = alerts; a; a = a->next)
        a->is_active = false;
}

void spki_rearm_alerts(void)
{
    for (alert *a = alerts; a; a = a->next)
        a->holds = false;
}

typedef struct {
    const alert *alert;
    double value;
} alarm_call;

static void sound(void *context)
{
    const alarm_call *call = context;
    const alert *a = call->alert;
    if (a->handler)
        a->handler(a->data, a->region, a->metric_name, call->value);
    else
        spki_print_alert(a->region, a->metric_name, call->value, a->relation->symbol, a->threshold);
}

static bool is_met(const alert *a, double value)
{
    if (isnan(value))
        return false;
    const int unequal = value < a->threshold ? BELOW : ABOVE;
    return (a->relation->accepts & (value == a->threshold ? EQUAL : unequal)) != 0;
}

/* Regions that a handler ends set off nothing, or it could call itself for ever. */
static void test(alert *a)
{
    static _Thread_local bool in_handler;
    if (in_handler)
        return;
    double figures[SPKI_FIGURES];
    spki_figures_of(a->region, a->metric, figures);
    const bool holds = !isnan(figures[SPKI_LAST_CALL]) && is_met(a, figures[a->metric]);
    if (!atomic_exchange(&a->holds, holds) && holds) {
        in_handler = true;
        spki_call_user(sound, &(alarm_call){a, figures[a->metric]});
        in_handler = false;
    }
}

void spki_test_alerts(const spki_node *ended)
{
    for (alert *a = alerts; a; a = a->next)
        if (a->is_active && spki_is_called(ended, a->region))
            test(a);
}

void spk_profile_test_alerts(const char *region)
{
    for (alert *a = alerts; a && region; a = a->next)
        if (a->is_active && strcmp(a->region, region) == 0)
            test(a);
}

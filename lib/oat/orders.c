#include "lib/oat/orders.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/core/memory.h"
#include "spkernels/site.h"

enum { ARMED_MOMENTS = SPK_MOMENT_DYNAMIC };

/* Order numbers tell when each thing happened to a name. */
typedef struct named {
    struct named *next;
    int moment;
    int out_from, out_until; /* the orders that leave it out */
    int reached;
    bool expected, is_size;
    char name[SPKI_NAME_ROOM];
} named;

/* A linker merges Fortran's common block with this, and compilers align those generously. */
_Alignas(64) struct spk_oat_variables spk_oat_;

_Atomic int spki_latest_order[SPK_MOMENT_DYNAMIC + 1];

static const char *const MOMENTS[] = {"install", "static"};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all below */
static spki_order orders[ARMED_MOMENTS];
static named *names;
static bool any_reached;

/* Adds it if it is new. If memory runs out, what is noted is forgotten. */
static named *find(int moment, const char *text, size_t length)
{
    static named forgotten;
    named wanted = {.next = names, .moment = moment};
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(wanted.name, text, length < SPKI_NAME_ROOM ? length : SPKI_NAME_ROOM - 1);
    for (named *n = names; n; n = n->next)
        if (n->moment == moment && strcasecmp(n->name, wanted.name) == 0)
            return n;
    named *added = spki_alloc(1, sizeof *added);
    *(added ? added : &forgotten) = wanted;
    return added ? (names = added) : &forgotten;
}

static bool is_armed(const named *n)
{
    const int number = orders[n->moment].number;
    return number > 0 && (number < n->out_from || number >= n->out_until);
}

static bool covers(int oat_moment, int moment)
{
    return oat_moment == OAT_ALL || oat_moment == OAT_INSTALL + moment;
}

static spki_sizes sizes_asked_for(void)
{
    const int64_t last = OAT_ENDTUNESIZE > 0 ? OAT_ENDTUNESIZE : OAT_STARTTUNESIZE;
    const int64_t unstated = OAT_SAMPDIST > 0 ? OAT_SAMPDIST : last;
    const int64_t first = OAT_STARTTUNESIZE > 0 ? OAT_STARTTUNESIZE : unstated;
    if (last <= 0)
        return (spki_sizes){.first = 1, .step = 1};
    const int64_t span = last > first ? last - first : 1;
    return (spki_sizes){first, last, OAT_SAMPDIST > 0 ? OAT_SAMPDIST : span};
}

void OAT_ATexec(int moment, int list, ...)
{
    (void)pthread_mutex_lock(&lock);
    for (int m = 0; m < ARMED_MOMENTS; m++) {
        const bool by_name = moment == OAT_INSTALL + m || list == OAT_InstallRoutines + m;
        if (by_name || (covers(moment, m) && covers(list, m))) {
            orders[m] = (spki_order){orders[m].number + 1, sizes_asked_for(), pthread_self()};
            spki_latest_order[m] = orders[m].number;
        }
    }
    (void)pthread_mutex_unlock(&lock);
}

void OAT_ATset(int moment, int list)
{
    (void)pthread_mutex_lock(&lock);
    for (named *n = names; n; n = n->next)
        if (covers(moment, n->moment) && covers(list, n->moment) && n->out_until == INT32_MAX)
            n->out_until = orders[n->moment].number + 1;
    (void)pthread_mutex_unlock(&lock);
}

void oat_atexec_(const int *moment, const int *list)
{
    OAT_ATexec(*moment, *list);
}

void oat_atset_(const int *moment, const int *list)
{
    OAT_ATset(*moment, *list);
}

void oat_atdel_(const int *list, const char *name, size_t length)
{
    (void)pthread_mutex_lock(&lock);
    for (int m = 0; m < ARMED_MOMENTS; m++) {
        named *n = find(m, name, length);
        if (covers(*list, m) && n->out_until != INT32_MAX) {
            n->out_from = orders[m].number + 1;
            n->out_until = INT32_MAX;
        }
    }
    (void)pthread_mutex_unlock(&lock);
}

void oat_bpset_(const char *name, size_t length)
{
    (void)pthread_mutex_lock(&lock);
    find(0, name, length)->is_size = true;
    (void)pthread_mutex_unlock(&lock);
}

void OAT_ATdel(int list, const char *name)
{
    if (name)
        oat_atdel_(&list, name, strlen(name));
}

void OAT_BPset(const char *name)
{
    if (name)
        oat_bpset_(name, strlen(name));
}

bool spki_take_order(const spki_description *region, spki_order *order)
{
    (void)pthread_mutex_lock(&lock);
    *order = orders[region->moment];
    if (!region->any_size && !find(0, region->guess, strlen(region->guess))->is_size)
        order->sizes = (spki_sizes){.first = 1, .step = 1};
    named *n = find(region->moment, region->name, strlen(region->name));
    n->reached = order->number;
    any_reached = true;
    const bool armed = is_armed(n);
    (void)pthread_mutex_unlock(&lock);
    return armed;
}

static void report_unreached(void)
{
    (void)pthread_mutex_lock(&lock);
    bool any_expected = false;
    for (const named *n = names; n; n = n->next) {
        any_expected |= n->expected;
        if (n->expected && is_armed(n) && n->reached != orders[n->moment].number)
            (void)fprintf(stderr,
                          "spkernels: %s region %s was not tuned: the program never reached it "
                          "after OAT_ATexec\n",
                          MOMENTS[n->moment], n->name);
    }
    if (!any_expected && !any_reached && orders[0].number + orders[1].number > 0)
        (void)fputs("spkernels: nothing was tuned: the program never reached a region that "
                    "OAT_ATexec had armed\n",
                    stderr);
    (void)pthread_mutex_unlock(&lock);
}

static void report_at_exit(void)
{
    (void)atexit(report_unreached);
}

void spk_site_expect(const char *regions)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, report_at_exit);
    (void)pthread_mutex_lock(&lock);
    for (const char *colon; (colon = strchr(regions, ':'));) {
        const int moment = regions[strspn(regions, " ")] == MOMENTS[SPK_MOMENT_STATIC][0];
        const size_t length = strcspn(colon + 1, " ");
        find(moment, colon + 1, length)->expected = true;
        regions = colon + 1 + length;
    }
    (void)pthread_mutex_unlock(&lock);
}

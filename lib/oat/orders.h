/* What OAT_ATexec() has asked for. */
#ifndef SPKI_OAT_ORDERS_H
#define SPKI_OAT_ORDERS_H

#include <pthread.h>
#include <stdatomic.h>

#include "lib/oat/description.h"

/* first, first + step, ... up to last. There are none if first is past last. */
typedef struct {
    int64_t first, last, step;
} spki_sizes;

typedef struct {
    int number;
    spki_sizes sizes;
    pthread_t thread;
} spki_order;

/* The number of the latest order for each moment. A dynamic region has none. */
extern _Atomic int spki_latest_order[SPK_MOMENT_DYNAMIC + 1];

/* Copies the latest order for the region's moment. False if it leaves the region out. */
bool spki_take_order(const spki_description *region, spki_order *order);

/* Fortran calls these with no interface: by reference, and with a string's length last. */
void oat_atexec_(const int *moment, const int *list);
void oat_atset_(const int *moment, const int *list);
void oat_atdel_(const int *list, const char *name, size_t length);
void oat_bpset_(const char *name, size_t length);

#endif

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

#endif

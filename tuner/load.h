/* Whether this process has its cores to itself. The evidence is the kernel's accounts and never a
 * speed, which on a shared host moves by a third with nobody on our cores. */
#ifndef SPKI_TUNER_LOAD_H
#define SPKI_TUNER_LOAD_H

#include <stdbool.h>

/* Keeps every thread at work for `spin` seconds, and then returns the share of the time since the
 * last call in which a thread was ready and had no core. */
typedef double spki_load_gauge(double spin);

/* Counts the waits behind other processes and for a cgroup's quota, and what a hypervisor stole.
 * What the system does not account for counts as nothing. */
spki_load_gauge spki_lost_share;

/* Whether that much lost time spoils a measurement. */
bool spki_is_disturbed(double lost_share);

/* Probes until the cores are free, for about `seconds` at most. Returns the last probe's share. */
double spki_wait_for_quiet(spki_load_gauge *gauge, double seconds);

#endif

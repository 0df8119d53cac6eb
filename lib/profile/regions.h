/* Beginning and ending regions. */
#ifndef SPKI_PROFILE_REGIONS_H
#define SPKI_PROFILE_REGIONS_H

#include "lib/core/team.h"
#include "lib/profile/tree.h"

/* Fails if a name from the user is NULL or empty. */
spk_status spki_check_name(const char *name, const char *what);

/* Ends a thread's open regions. Its lock is held, by any thread. */
void spki_end_all(spki_thread *thread);

/* The calling thread, whose spki_thread this is, is ending. */
void spki_retire(void *tree);

/* Carries out a team's order, and charges each thread's share to the caller's open regions. */
void spki_watch_order(const spki_order *order);

#endif

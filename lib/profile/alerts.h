/* Alerts on a region's figures. */
#ifndef SPKI_PROFILE_ALERTS_H
#define SPKI_PROFILE_ALERTS_H

#include "lib/profile/tree.h"

/* Called with no lock held, when a region has ended. */
void spki_test_alerts(const spki_node *ended);

void spki_cancel_alerts(void);

/* Lets every alert go off again. */
void spki_rearm_alerts(void);

#endif

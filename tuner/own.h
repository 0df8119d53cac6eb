/* Tuning one problem of the user's own, ahead of the program that will meet it. */
#ifndef SPKI_TUNER_OWN_H
#define SPKI_TUNER_OWN_H

#include "lib/autotune/records.h"
#include "tuner/family.h"

/* Products and solves with a sample's `matrix`, as spk_matrix_tune() and iccg_tune() try them. */
extern const spki_family spki_own_spmv_family, spki_own_iccg_family;

typedef struct {
    spki_record record; /* serves this size alone */
    double default_seconds, seconds;
    bool tried_all;
} spki_own_outcome;

/* Searches from the default, trying as much as the session has time for. The winner then meets the
 * default and the record in force afresh, and the fastest of the three makes the record.
 * SPK_STOPPED means that there was no time to compare anything. */
spk_status spki_tune_own(const spki_family *family, const spki_sample *problem,
                         const spki_session *session, spki_own_outcome *outcome);

#endif

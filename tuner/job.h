/* One job makes one record: a search on one problem, confirmed on others of its shape. */
#ifndef SPKI_TUNER_JOB_H
#define SPKI_TUNER_JOB_H

#include "lib/autotune/contest.h"
#include "lib/autotune/records.h"
#include "tuner/family.h"

/* A record serves sizes within this factor of its own, and is confirmed at both ends. */
enum { SPKI_REACH = 2, SPKI_MAX_WITNESSES = 8 };

typedef struct {
    const spki_family *family;
    int64_t size;
    int workloads[SPKI_MAX_WITNESSES]; /* all of one shape; the first is searched */
    int workload_count;
} spki_job;

/* The record is the default's unless the winner is confirmed. SPK_STOPPED means that the session's
 * time ran out, and that there is no record. */
spk_status spki_run_job(const spki_job *job, const spki_session *session, spki_record *record);

#endif

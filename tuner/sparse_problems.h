/* The systems on which the sparse families are tuned. Their size is the number of entries. */
#ifndef SPKI_TUNER_SPARSE_PROBLEMS_H
#define SPKI_TUNER_SPARSE_PROBLEMS_H

#include "tuner/family.h"
#include "tuner/workloads.h"

enum { SPKI_SPARSE_WORKLOADS = 13 };

spk_status spki_make_sparse_problem(const spki_sample *problem, spki_system *out);

#endif

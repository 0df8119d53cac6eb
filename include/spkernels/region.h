/* Tuning your own code with the library's engine. docs/regions.md is the manual.
 *
 * A region is a body of code with performance parameters, which the tuner chooses. One loop serves
 * every moment and every kind of cost:
 *
 *     spk_run run;
 *     do {
 *         spk_region_begin(region, n, &run);
 *         body(run.size, run.value[0], run.value[1]);
 *         spk_region_end(region, &run);
 *     } while (run.rehearsal);
 *
 * The body runs exactly once, unless spk_region_rehearse() was called or the cost is an estimate.
 *
 * Threads may share a region in begin, end and the two queries. Every other call, and the
 * rehearsals that spk_region_rehearse() asks for, need the region to themselves.
 *
 * Names of regions, parameters and alternatives are 1 to 31 ASCII letters, digits and underscores.
 * SPK_PIN=region.parameter=value[,...] pins a parameter. A pin that names no region that the
 * program used is reported on standard error at exit.
 */
#ifndef SPKERNELS_REGION_H
#define SPKERNELS_REGION_H

#include <stdint.h>

#include "spkernels/status.h"

#define SPK_MAX_PARAMETERS 12 /* of one region */
#define SPK_MAX_VALUES 4096   /* of one parameter */

#ifdef __cplusplus
extern "C" {
#endif

/* A region's parameters, and what has been learnt about them. */
typedef struct spk_region spk_region;

/* The first two are tuned only on request, and their results are saved in SPK_TUNE_PATH. A call
 * takes the first stored size >= its own, else the last; with none stored, the first candidate. */
typedef enum spk_moment {
    SPK_MOMENT_INSTALL = 0,
    SPK_MOMENT_STATIC, /* before a run */
    SPK_MOMENT_DYNAMIC /* explores across the program's real calls, and then settles */
} spk_moment;

/* The lowest cost wins. */
typedef enum spk_cost {
    SPK_COST_TIME = 0,
    SPK_COST_REPORTED, /* the body sets run.cost */
    SPK_COST_ESTIMATED /* in a rehearsal, set run.cost and skip the body */
} spk_cost;

/* Which candidates are measured; docs/searches.md describes each method. */
typedef enum spk_search {
    SPK_SEARCH_AUTO = 0,
    SPK_SEARCH_EXHAUSTIVE,
    SPK_SEARCH_BY_PARAMETER,
    SPK_SEARCH_LEAST_SQUARES,
    SPK_SEARCH_DSPLINE
} spk_search;

/* How protected data is compared with what the first candidate made of it. */
typedef enum spk_check {
    SPK_CHECK_NONE = 0,
    SPK_CHECK_BITS,  /* exactly */
    SPK_CHECK_FLOAT, /* this and the next: as such numbers, to the options' tolerance */
    SPK_CHECK_DOUBLE
} spk_check;

/* Where a choice comes from. */
typedef enum spk_source {
    SPK_SOURCE_DEFAULT = 0, /* the first candidate */
    SPK_SOURCE_EXPLORING,   /* a dynamic region's best so far */
    SPK_SOURCE_MEASURED,    /* by this handle */
    SPK_SOURCE_RECORD,      /* in SPK_TUNE_PATH, or compiled in */
    SPK_SOURCE_PIN          /* every parameter is pinned */
} spk_source;

/* Zero means the default, which follows the semicolon. */
typedef struct spk_region_options {
    spk_cost cost;
    spk_search search;
    int order;   /* of the least-squares polynomial; 2 */
    int budget;  /* the most measurements for one size; the search decides */
    int threads; /* that the body uses, for the records' key; what OpenMP offers */
    int trace;   /* prints each candidate tried to standard error, one a line */
    double
        tolerance; /* of a check, relative to the largest value; 1e-4 in float, 1e-10 in double */
    int64_t reserved[6];
} spk_region_options;

/* One run of the body. spk_region_begin() fills it in. */
typedef struct spk_run {
    int64_t size;                  /* the call's own, except in a rehearsal of other sizes */
    int value[SPK_MAX_PARAMETERS]; /* of each parameter, in the order in which they were added */
    int rehearsal;                 /* only for tuning: another run must follow */
    int measured;                  /* its cost counts, so its answer is worth checking */
    double cost;                   /* yours to set, unless the cost is time */
    int wrong;                     /* set it to reject the candidate for a wrong answer */
    int unmet;                     /* set it to reject the candidate for missing a condition */
    int64_t reserved[4];
} spk_run;

/* What spk_region_get_info() reports. */
typedef struct spk_region_info {
    spk_source source;
    int value[SPK_MAX_PARAMETERS];
    int rejections;       /* by this handle, at all sizes */
    int64_t measurements; /* likewise */
    int64_t reserved[4];
} spk_region_info;

/* Nonzero if the values may be used at this size. It must not call the region. */
typedef int (*spk_constraint)(const int *value, int64_t size, void *data);

/* Runs the candidate in run->value once, at run->size. */
typedef void (*spk_body)(spk_run *run, void *data);

/* options may be NULL. */
spk_status spk_region_create(const char *name, spk_moment moment, const spk_region_options *options,
                             spk_region **out);

/* Accepts NULL. */
void spk_region_destroy(spk_region *region);

/* Each adds a performance parameter, before the region's first use. The first candidate has the
 * first value of each. Alternatives are separated by commas, and their values are 0, 1, ... */
spk_status spk_region_add_range(spk_region *region, const char *name, int first, int last,
                                int step);
spk_status spk_region_add_list(spk_region *region, const char *name, int count, const int *values);
spk_status spk_region_add_alternatives(spk_region *region, const char *name,
                                       const char *alternatives);

/* Only candidates that `allows` accepts are ever run. Before the region's first use. */
spk_status spk_region_constrain(spk_region *region, spk_constraint allows, void *data);

/* The values at which SPK_SEARCH_LEAST_SQUARES measures. Before the region's first use. */
spk_status spk_region_set_samples(spk_region *region, int count, const int *values);

/* Sets a basic parameter other than the size and the threads. A record must match it exactly, and
 * a dynamic region explores afresh when it changes. */
spk_status spk_region_set_basic(spk_region *region, const char *name, int64_t value);

/* After a failure `run` holds the first candidate and is no rehearsal, so the body may still run.
 * For a region with no notion of size, pass 0. */
spk_status spk_region_begin(spk_region *region, int64_t size, spk_run *run);

/* Fails if every candidate has been rejected, or if a result cannot be saved. */
spk_status spk_region_end(spk_region *region, spk_run *run);

/* Names data that the body changes. The next tune copies it as its first rehearsal begins, puts it
 * back after each, and rejects candidates that fail the check. Each tune needs this call afresh,
 * even if the last failed to start. */
spk_status spk_region_protect(spk_region *region, void *data, int64_t bytes, spk_check check);

/* Tunes an install or static region at the sizes first, first + step, ... up to last, and saves the
 * results. The loop above does the work, as rehearsals ahead of its next real run. */
spk_status spk_region_rehearse(spk_region *region, int64_t first, int64_t last, int64_t step);

/* The same at once, for a body that is a function. */
spk_status spk_region_tune(spk_region *region, int64_t first, int64_t last, int64_t step,
                           spk_body body, void *data);

/* The choice in force at a size, and where it comes from. */
spk_status spk_region_get_info(spk_region *region, int64_t size, spk_region_info *info);

/* A rejected candidate and the reason, for index = 0, 1, ...; NULL past the last. The text lasts as
 * long as the region. */
const char *spk_region_rejection(spk_region *region, int index);

#ifdef __cplusplus
}
#endif

#endif

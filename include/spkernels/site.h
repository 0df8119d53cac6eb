/* What the code that `spk translate` writes around a region calls. To tune by hand, use
 * spkernels/region.h instead.
 *
 *     static spk_site site;
 *     spk_visit visit;
 *     spk_site_enter(&site, "name=Scale moment=install vary.i=1:8", n, 1, &visit);
 *     do {
 *         while (visit.surveying) {
 *             // Call spk_site_keep() ahead of each store, or set visit.run.cost to the estimate.
 *             spk_site_next(&visit);
 *         }
 *         // Run the candidate at visit.run.size.
 *     } while (spk_site_next(&visit));
 *
 * Such code has nowhere to return a status, so a failure gets one line on standard error, and the
 * first candidate runs. Threads may share a site.
 *
 * A description is made of these words. A list is like 1,4:16:4, which has 1, 4, 8, 12 and 16.
 *
 *     name=NAME  moment=install|static|dynamic  code=HASH
 *     vary.PARAMETER=LIST  choose.PARAMETER=NAME,...  only=LIST of the candidates that exist
 *     cost=time|reported|estimated  search=auto|exhaustive|by-parameter|least-squares|dspline
 *     order=N  samples=LIST  trace=1
 *     survey=none|size|candidate   how often the stores may change; with none, nothing is rehearsed
 *     sizes=own|any  guess=NAME    other sizes are rehearsed if any, or if OAT_BPset() gave NAME
 *     calls=1                      so the threads of a team must agree on a candidate
 */
#ifndef SPKERNELS_SITE_H
#define SPKERNELS_SITE_H

#include "spkernels/oat.h"
#include "spkernels/region.h"

/* An OpenACC directive that draws no warning in a build without OpenACC. */
#ifdef _OPENACC
#define SPKI_OPENACC(...) _Pragma(#__VA_ARGS__)
#else
#define SPKI_OPENACC(...)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A region's place in a program. It starts as zero, and lasts until the program ends. */
typedef struct spk_site {
    void *address;
} spk_site;

/* One arrival at a site. */
typedef struct spk_visit {
    spk_run run;
    int candidate; /* the values as digits, each in the base of its largest value + 1 */
    int surveying;
    int in_team; /* a site with calls was entered in a parallel region */
    void *site, *region, *rehearsal;
    int64_t reserved[4];
} spk_visit;

/* Unless `safe`, the first candidate runs and nothing is measured. */
void spk_site_enter(spk_site *place, const char *description, int64_t size, int safe,
                    spk_visit *visit);

/* Ends a survey or a run. Nonzero if that was for tuning: kept data is then as it was, and another
 * must follow. */
int spk_site_next(spk_visit *visit);

/* In a survey: keeps `count` items of `size` bytes, which are about to be written. If `compared`,
 * they are floating-point results. Zero if memory ran out: the survey must then end at once. */
int spk_site_keep(const spk_visit *visit, void *data, int64_t count, int size, int compared);

/* Lists regions, as "install:First static:Second", so that one can be reported if it is armed and
 * never reached. */
void spk_site_expect(const char *regions);

#ifdef __cplusplus
}
#endif

#endif

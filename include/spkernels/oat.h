/* The names that programs written for ppOpen-AT use. docs/tuning-directives.md is the manual.
 * They act on the regions that `spk translate` has written, so in an untranslated build they do
 * nothing. */
#ifndef SPKERNELS_OAT_H
#define SPKERNELS_OAT_H

#ifdef __cplusplus
extern "C" {
#endif

/* The moments, and the lists of their regions. */
enum { OAT_ALL = 0, OAT_INSTALL, OAT_STATIC, OAT_DYNAMIC };
enum { OAT_AllRoutines = 0, OAT_InstallRoutines, OAT_StaticRoutines, OAT_DynamicRoutines };

/* Fortran's common block /spk_oat/. */
extern struct spk_oat_variables {
    int first_size, last_size, size_step, debug, processes, iterations, reserved[10];
} spk_oat_;

/* Variables to assign. The first three give the sizes that OAT_ATexec() tunes: first, last and
 * step. OAT_DEBUG above 0 prints each candidate tried. The last two have no effect. */
#define OAT_STARTTUNESIZE (spk_oat_.first_size)
#define OAT_ENDTUNESIZE (spk_oat_.last_size)
#define OAT_SAMPDIST (spk_oat_.size_step)
#define OAT_DEBUG (spk_oat_.debug)
#define OAT_NUMPROCS (spk_oat_.processes)
#define OAT_MAXSAMPITER (spk_oat_.iterations)

/* Arms regions: each is tuned when the program next reaches it. Further arguments are ignored. */
void OAT_ATexec(int moment, int list, ...);

/* Leaves a region out of later calls to OAT_ATexec(); puts all of a moment's back. */
void OAT_ATdel(int list, const char *name);
void OAT_ATset(int moment, int list);

/* Names the variable that holds the size. */
void OAT_BPset(const char *name);

#ifdef __cplusplus
}
#endif

#endif

/* What `spk solve` and `spk poisson` share: the solver's flags, its report and its output file. */
#ifndef SPK_CLI_SOLVER_H
#define SPK_CLI_SOLVER_H

#include "cli/command.h"
#include "spkernels/iccg.h"

extern const flag solver_flags[];

/* Gives the options that the flags asked for. Fails now, rather than after a long solve, if the
 * solution would have nowhere to go. */
spk_status prepare_solve(iccg_options *options);

/* Whether a solve that ended so has left something in x. */
bool has_iterate(spk_status status);

/* Reports on `count` right-hand sides, whose solve ended with `status`, and writes x if asked to.
 * Returns the command's status. */
spk_status finish_solve(spk_status status, const iccg_result results[], int n, int count,
                        const double *x);

#endif

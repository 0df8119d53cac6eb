#ifndef SPK_CLI_REPORT_H
#define SPK_CLI_REPORT_H

#include "spkernels/iccg.h"

/* What was chosen, how each of `count` >= 1 right-hand sides ended, and the time, as text or
 * JSON. */
void report_results(const iccg_result results[], int count);

#endif

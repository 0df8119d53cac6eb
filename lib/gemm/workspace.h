/* Room for packed blocks. Each thread keeps its own until it ends, because faulting in fresh pages
 * would take longer than a middling product. */
#ifndef SPKI_GEMM_WORKSPACE_H
#define SPKI_GEMM_WORKSPACE_H

#include <stdint.h>

/* Valid until this thread's next call. NULL if there is no memory. */
void *spki_gemm_workspace(int64_t bytes);

#endif

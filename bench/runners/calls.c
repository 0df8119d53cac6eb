/* bench-calls_shared INDEX EDGE, and bench-calls_static: times one row of bench/calls/. It prints
 * the seconds of the process's first call, of a later one and, on one thread, of the reference.
 * For a call that this build lacks, it prints nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "lib/core/clock.h"
#include "lib/core/team.h"

int main(int argc, char **argv)
{
    const bench_public_call *call =
        argc == 3 ? bench_public_call_at((int)strtol(argv[1], NULL, 10)) : NULL;
    if (!call)
        return EXIT_FAILURE;
    call->set_up((int)strtol(argv[2], NULL, 10));
    const double start = spki_seconds();
    const spk_status status = call->run();
    const double first = spki_seconds() - start;
    if (status == SPK_UNSUPPORTED)
        return EXIT_SUCCESS;
    bench_require(status);
    const double later = bench_seconds_of(call->run);
    (void)printf("%g %g %g\n", first, later, spki_threads_on_offer(0) == 1 ? call->reference() : 0);
    return EXIT_SUCCESS;
}

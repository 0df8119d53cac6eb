/* A probe that skipped work would report a limit that no kernel could reach. */
#include <math.h>

#include "kernels/probe/probe.h"
#include "lib/core/machine.h"
#include "tests/harness.h"
#include "tuner/peak.h"

static void check_probes(const spki_probe_kernels *probe)
{
    const double gap = 1 - probe->multiply_add(0);
    CHECK(gap > 0);
    CHECK_AT_MOST(fabs(1 - probe->multiply_add(10) - gap / 1024), 1e-14);

    enum { LENGTH = 3 * SPKI_PROBE_BLOCK };
    double x[LENGTH], y[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        x[i] = i;
        y[i] = 1;
    }
    probe->add(LENGTH, x, y);
    CHECK(2 * probe->sum(LENGTH, y) == LENGTH * (LENGTH + 1));
}

TEST(peak, the_probes_do_all_their_work)
{
    static const spki_probe_kernels *const probes[] = {
        SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_probe)};
    spki_isa best;
    REQUIRE_OK(spki_choose_isa(&best));
    for (spki_isa isa = spki_isa_baseline; isa < spki_isa_count && isa <= best; isa++) {
        test_case("%s", spki_isa_name(isa));
        check_probes(probes[isa]);
        const double rate = spki_measure_fma_peak(isa, 2, 0);
        CHECK(rate > 0 && isfinite(rate));
    }
}

TEST(peak, bandwidth_reports_a_lack_of_memory)
{
    spki_bandwidth bandwidth;
    test_fail_allocation(1);
    CHECK_STATUS(spki_measure_bandwidth(spki_isa_baseline, 2, &bandwidth), SPK_OUT_OF_MEMORY);
}

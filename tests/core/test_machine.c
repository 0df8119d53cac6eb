#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "lib/autotune/choices.h"
#include "lib/core/machine.h"
#include "tests/harness.h"

/* Chooses under another SPK_ISA, and restores the one that the suite is run with. */
static spk_status choose_under(const char *limit, spki_isa *isa)
{
    const char *outer = getenv("SPK_ISA");
    char *saved = strdup(outer ? outer : "");
    REQUIRE(saved && setenv("SPK_ISA", limit, 1) == 0);
    const spk_status status = spki_choose_isa(isa);
    CU_ASSERT_EQUAL(setenv("SPK_ISA", saved, 1), 0);
    free(saved);
    return status;
}

TEST(machine, spk_isa_lowers_the_level_and_never_raises_it)
{
    spki_isa best, isa;
    CHECK_OK(choose_under("", &best));
    for (spki_isa limit = spki_isa_baseline; limit < spki_isa_count; limit++) {
        CHECK_OK(choose_under(spki_isa_name(limit), &isa));
        CU_ASSERT_EQUAL(isa, limit < best ? limit : best);
    }
    CHECK_STATUS(choose_under("sse9", &isa), SPK_INVALID_ARGUMENT);
    CU_ASSERT(strstr(spk_last_error(), "SPK_ISA=sse9") && strstr(spk_last_error(), "baseline"));
}

TEST(machine, the_cpu_model_is_a_name)
{
    char name[80];
    const size_t length = spki_scan_name(spki_cpu_model(), name, sizeof name);
    CU_ASSERT(length > 0 && length == strlen(spki_cpu_model()));
}

TEST(machine, the_topology_fits_the_cpuset_and_leaves_the_binding)
{
    cpu_set_t before, after;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
    const spki_topology *t = spki_get_topology();
    REQUIRE(sched_getaffinity(0, sizeof after, &after) == 0);
    CU_ASSERT(CPU_EQUAL(&before, &after));
    CU_ASSERT(CPU_COUNT(&before) <= t->hardware_threads);
    CU_ASSERT(t->hardware_threads <= omp_get_num_procs());
    CU_ASSERT(1 <= t->cores && t->cores <= t->hardware_threads && t->numa_nodes >= 1);
    CU_ASSERT(t->l1_bytes > 0 && t->l2_bytes > 0 && t->l3_bytes > 0);
}

TEST(machine, plans_and_reports_see_the_same_machine)
{
    const spki_topology quick = *spki_get_topology(), full = spki_survey_topology();
    CU_ASSERT(quick.cores == full.cores && quick.hardware_threads == full.hardware_threads);
    CU_ASSERT(quick.l1_bytes == full.l1_bytes && quick.l2_bytes == full.l2_bytes);
    CU_ASSERT(quick.l3_bytes == full.l3_bytes && quick.is_known == full.is_known);
}

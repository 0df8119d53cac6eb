#include "tuner/families.h"

#include "tuner/log.h"

static spk_status survey_roofs(const spki_session *session, FILE *out)
{
    (void)session, (void)out;
    spki_log_roofs();
    return SPK_OK;
}

/* It has no problems to tune, only something to measure for the report. */
static const spki_family machine = {.operation = "peak and bandwidth", .survey = survey_roofs};

const spki_family *const *spki_cpu_families(void)
{
    static const spki_family *const all[] = {&machine,
                                             &spki_spmv_family,
                                             &spki_iccg_family,
                                             &spki_dgemm_family,
                                             &spki_sgemm_family,
                                             &spki_transposed_dgemm_family,
                                             &spki_transposed_sgemm_family,
                                             &spki_wave_family,
                                             &spki_stress_family,
                                             &spki_jacobi_family,
                                             NULL};
    return all;
}

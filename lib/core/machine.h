/* What this process may use of the machine. */
#ifndef SPKI_CORE_MACHINE_H
#define SPKI_CORE_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/isa.h"
#include "spkernels/status.h"

/* The best instruction set that the CPU has, lowered to SPK_ISA if that is set. An unknown name
 * there is an error. The environment is read on every call. */
spk_status spki_choose_isa(spki_isa *isa);

const char *spki_isa_name(spki_isa isa);

/* The key of tuning records. Cheap: it does not load the topology. */
const char *spki_cpu_model(void);

typedef struct {
    int cores, hardware_threads, numa_nodes; /* within the process's cpuset */
    int64_t l1_bytes, l2_bytes, l3_bytes;    /* of one data cache at each level */
    bool is_known;                           /* otherwise these are conservative guesses */
    bool from_hwloc;                         /* which alone counts NUMA nodes */
} spki_topology;

/* For plans. The first use reads a file for each CPU, so tiny problems should not ask. */
const spki_topology *spki_get_topology(void);

/* For reports: hwloc's account, which takes milliseconds. */
spki_topology spki_survey_topology(void);

#endif

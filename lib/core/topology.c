/* Cores, NUMA nodes and caches, from hwloc. */
#include "lib/core/machine.h"

#include <omp.h>
#include <pthread.h>

#ifdef SPKI_HAVE_HWLOC
#include <hwloc.h>
#endif

#include "lib/core/memory.h"

static spki_topology topology = {
    .numa_nodes = 1, .l1_bytes = 32 << 10, .l2_bytes = 256 << 10, .l3_bytes = 4 << 20};

#ifdef SPKI_HAVE_HWLOC
static bool add_place(int place, hwloc_bitmap_t cpus)
{
    const int count = omp_get_place_num_procs(place);
    int *ids = spki_alloc(count, sizeof *ids);
    bool added = ids != NULL;
    if (ids)
        omp_get_place_proc_ids(place, ids);
    for (int i = 0; added && i < count; i++)
        added = hwloc_bitmap_set(cpus, (unsigned)ids[i]) == 0;
    free(ids);
    return added;
}

/* OMP_PROC_BIND narrows the main thread's mask to one place before main() runs. The places, which
 * the runtime made from the mask it started with, then say what the process was given. */
static bool find_usable_cpus(hwloc_topology_t machine, hwloc_bitmap_t cpus)
{
    if (omp_get_num_places() == 0)
        return hwloc_get_cpubind(machine, cpus, HWLOC_CPUBIND_PROCESS) == 0;
    bool found = true;
    for (int place = 0; found && place < omp_get_num_places(); place++)
        found = add_place(place, cpus);
    return found;
}

static void read_cache(hwloc_topology_t machine, hwloc_obj_type_t level, int64_t *bytes)
{
    const struct hwloc_obj *cache = hwloc_get_obj_by_type(machine, level, 0);
    if (cache && cache->attr->cache.size > 0)
        *bytes = (int64_t)cache->attr->cache.size;
}

static void read_machine(hwloc_topology_t machine)
{
    const int cores = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE);
    topology.hardware_threads = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    topology.cores = cores > 0 ? cores : topology.hardware_threads;
    topology.numa_nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
    read_cache(machine, HWLOC_OBJ_L1CACHE, &topology.l1_bytes);
    read_cache(machine, HWLOC_OBJ_L2CACHE, &topology.l2_bytes);
    read_cache(machine, HWLOC_OBJ_L3CACHE, &topology.l3_bytes);
    topology.from_hwloc = true;
}

/* hwloc's x86 back end would bind the calling thread to each core in turn, to run CPUID there.
 * Without it, hwloc only asks the operating system, which is quicker too. */
static bool load_machine(hwloc_topology_t machine)
{
    (void)hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    return hwloc_topology_load(machine) == 0;
}

static void ask_hwloc(void)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (cpus && load_machine(machine) && find_usable_cpus(machine, cpus) &&
        hwloc_topology_restrict(machine, cpus, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) == 0)
        read_machine(machine);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(machine);
}
#endif

static void load_topology(void)
{
    topology.cores = topology.hardware_threads = omp_get_num_procs();
#ifdef SPKI_HAVE_HWLOC
    ask_hwloc();
#endif
}

const spki_topology *spki_get_topology(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_topology);
    return &topology;
}

/* Cores, NUMA nodes and caches. hwloc knows them anywhere, but it takes milliseconds to load its
 * plug-ins and read everything, so a plan takes the few figures that it needs from Linux. */
#include "lib/core/machine.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef SPKI_HAVE_HWLOC
#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#endif

static spki_topology topology = {
    .numa_nodes = 1, .l1_bytes = 32 << 10, .l2_bytes = 256 << 10, .l3_bytes = 4 << 20};

/* OMP_PROC_BIND narrows the main thread's mask to one place before main() runs. The places, which
 * the runtime made from the mask it started with, then say what the process was given. */
static bool find_places(cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return false;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)ids[i], cpus);
    }
    return CPU_COUNT(cpus) > 0;
}

typedef struct {
    char text[32];
} excerpt;

/* The start of a file about one CPU; empty if there is none. */
static excerpt read_about(size_t cpu, const char *name)
{
    char path[128];
    excerpt start = {""};
    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/%s", cpu, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, start.text, sizeof start.text - 1);
        (void)close(file);
    }
    return start;
}

static excerpt read_about_cache(size_t cpu, int index, const char *name)
{
    char path[64];
    (void)snprintf(path, sizeof path, "cache/index%d/%s", index, name);
    return read_about(cpu, path);
}

static bool read_caches(size_t cpu, spki_topology *t)
{
    int64_t *const bytes[] = {&t->l1_bytes, &t->l2_bytes, &t->l3_bytes};
    for (int index = 0;; index++) {
        const long kib = strtol(read_about_cache(cpu, index, "size").text, NULL, 10);
        if (kib <= 0)
            return index > 0;
        const int level = read_about_cache(cpu, index, "level").text[0] - '0';
        if (level >= 1 && level <= 3 && read_about_cache(cpu, index, "type").text[0] != 'I')
            *bytes[level - 1] = (int64_t)kib * 1024;
    }
}

/* Declines if the main thread's mask is not the one that OpenMP sees. */
static bool ask_linux(spki_topology *t)
{
    cpu_set_t cpus, cores;
    if (!find_places(&cpus) && (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0 ||
                                CPU_COUNT(&cpus) != t->hardware_threads))
        return false;
    CPU_ZERO(&cores);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &cpus))
            continue;
        const excerpt siblings = read_about(cpu, "topology/thread_siblings_list");
        if (!siblings.text[0] || (CPU_COUNT(&cores) == 0 && !read_caches(cpu, t)))
            return false;
        const size_t first = strtoul(siblings.text, NULL, 10);
        CPU_SET(first, &cores);
    }
    t->hardware_threads = CPU_COUNT(&cpus);
    t->cores = CPU_COUNT(&cores);
    return t->is_known = true;
}

#ifdef SPKI_HAVE_HWLOC
static bool find_usable_cpus(hwloc_topology_t machine, hwloc_bitmap_t cpus)
{
    cpu_set_t places;
    if (find_places(&places))
        return hwloc_cpuset_from_glibc_sched_affinity(machine, cpus, &places, sizeof places) == 0;
    return hwloc_get_cpubind(machine, cpus, HWLOC_CPUBIND_PROCESS) == 0;
}

static void read_cache(hwloc_topology_t machine, hwloc_obj_type_t level, int64_t *bytes)
{
    const struct hwloc_obj *cache = hwloc_get_obj_by_type(machine, level, 0);
    if (cache && cache->attr->cache.size > 0)
        *bytes = (int64_t)cache->attr->cache.size;
}

static void read_machine(hwloc_topology_t machine, spki_topology *t)
{
    const int cores = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE);
    t->hardware_threads = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    t->cores = cores > 0 ? cores : t->hardware_threads;
    t->numa_nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
    read_cache(machine, HWLOC_OBJ_L1CACHE, &t->l1_bytes);
    read_cache(machine, HWLOC_OBJ_L2CACHE, &t->l2_bytes);
    read_cache(machine, HWLOC_OBJ_L3CACHE, &t->l3_bytes);
    t->is_known = t->from_hwloc = true;
}

/* hwloc's x86 back end would bind the calling thread to each core in turn, to run CPUID there.
 * Without it, hwloc only asks the operating system, which is quicker too. */
static bool load_machine(hwloc_topology_t machine)
{
    (void)hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    return hwloc_topology_load(machine) == 0;
}

static void ask_hwloc(spki_topology *t)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (cpus && load_machine(machine) && find_usable_cpus(machine, cpus) &&
        hwloc_topology_restrict(machine, cpus, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) == 0)
        read_machine(machine, t);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(machine);
}
#else
static void ask_hwloc(const spki_topology *t)
{
    (void)t;
}
#endif

static void load_topology(void)
{
    topology.cores = topology.hardware_threads = omp_get_num_procs();
    if (!ask_linux(&topology))
        ask_hwloc(&topology);
}

const spki_topology *spki_get_topology(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_topology);
    return &topology;
}

spki_topology spki_survey_topology(void)
{
    spki_topology t = *spki_get_topology();
    ask_hwloc(&t);
    return t;
}

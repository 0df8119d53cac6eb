#include "bench/driver/process.h"

#include <err.h>
#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/common/exchange.h"

/* These would override a BLAS's own choice of kernels, or a peer's thread count. */
static const char *const CLEAN_ENVIRONMENT[] = {"env",
                                                "-uOPENBLAS_CORETYPE",
                                                "-uOPENBLAS_L2_SIZE",
                                                "-uOPENBLAS_NUM_THREADS",
                                                "-uMKL_NUM_THREADS",
                                                "-uBLIS_NUM_THREADS",
                                                NULL};

/* Ranks are bound by their launcher: OpenMP would bind them all to the first core. The other
 * settings let Open MPI run in a container, skip its search for a network, and end at once. */
static const char *const FOR_RANKS[] = {"-uOMP_PLACES",
                                        "OMP_PROC_BIND=false",
                                        "OMP_NUM_THREADS=1",
                                        "OMPI_ALLOW_RUN_AS_ROOT=1",
                                        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                        "OMPI_MCA_pml=ob1",
                                        "OMPI_MCA_btl=self,vader",
                                        "OMPI_MCA_odls_base_sigkill_timeout=0",
                                        NULL};

static const char *const FOR_CROWDS[] = {"OMPI_MCA_rmaps_base_oversubscribe=1",
                                         "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                                         "OMPI_MCA_mpi_yield_when_idle=1", NULL};

/* This library asks for huge pages itself. The peers get them from malloc. */
static const char *const FOR_PEERS[] = {"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", NULL};

typedef struct {
    char *words[32];
    int count;
} command;

static void append(command *c, const char *const *words)
{
    for (; *words; words++)
        c->words[c->count++] = strdup(*words);
}

static void compose(const bench_process *process, command *c)
{
    append(c, CLEAN_ENVIRONMENT);
    if (process->uses_mpi)
        append(c, FOR_RANKS);
    if (process->uses_mpi && process->crowded)
        append(c, FOR_CROWDS);
    if (process->is_peer)
        append(c, FOR_PEERS);
    char width[32];
    (void)snprintf(width, sizeof width, "%s%d",
                   process->uses_mpi ? "" : "OMP_NUM_THREADS=", process->width);
    /* This library may be built with another MPI than the system's, which the peers use. */
    const char *launcher = process->is_peer ? NULL : getenv("MPIRUN");
    if (process->uses_mpi)
        append(c, (const char *[]){launcher ? launcher : "mpiexec", "--bind-to",
                                   process->crowded ? "none" : "core", "-n", width, NULL});
    else
        append(c, (const char *[]){"OMP_PROC_BIND=true", width, NULL});
    append(c, (const char *[]){process->argv[0], process->argv[1], process->argv[2], NULL});
}

/* OpenMP may have bound this thread to one core, and a child would inherit that. Its places still
 * hold the cores that the process started with. */
static cpu_set_t cores_for(const bench_process *process, const cpu_set_t *current)
{
    cpu_set_t cores = *current;
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE];
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET((size_t)ids[i], &cores);
    }
    for (size_t id = CPU_SETSIZE - 1; process->one_core && CPU_COUNT(&cores) > 1; id--)
        CPU_CLR(id, &cores);
    return cores;
}

static pid_t spawn(const bench_process *process, int log)
{
    command c = {0};
    compose(process, &c);
    cpu_set_t current;
    if (sched_getaffinity(0, sizeof current, &current) != 0)
        err(EXIT_FAILURE, "cannot read this thread's cores");
    const cpu_set_t cores = cores_for(process, &current);
    posix_spawn_file_actions_t files;
    pid_t child;
    if (posix_spawn_file_actions_init(&files) ||
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO) ||
        sched_setaffinity(0, sizeof cores, &cores) ||
        posix_spawnp(&child, c.words[0], &files, NULL, c.words, environ) ||
        sched_setaffinity(0, sizeof current, &current))
        errx(EXIT_FAILURE, "cannot start %s", process->argv[0]);
    (void)posix_spawn_file_actions_destroy(&files);
    for (int i = 0; i < c.count; i++)
        free(c.words[i]);
    return child;
}

static int wait_for(const bench_child *child)
{
    int status;
    if (waitpid(child->pid, &status, WUNTRACED) < 0)
        err(EXIT_FAILURE, "lost a runner");
    return status;
}

static void forget(bench_child *child)
{
    (void)close(child->log);
    *child = (bench_child){0};
}

bool bench_run_process(const bench_process *process, bench_child *child, char *first_line,
                       size_t size)
{
    /* Idle threads of this process would spin on the child's cores. */
    (void)omp_pause_resource_all(omp_pause_soft);
    if (child->pid) {
        (void)kill(child->pid, SIGCONT);
    } else {
        child->log = bench_memory_file();
        child->pid = spawn(process, child->log);
    }
    int status = wait_for(child);
    /* A stop from the terminal ends when the shell resumes the whole job. */
    while (WIFSTOPPED(status) && WSTOPSIG(status) != SIGSTOP)
        status = wait_for(child);
    memset(first_line, 0, size);
    if (WIFSTOPPED(status))
        return true;
    if (pread(child->log, first_line, size - 1, 0) <= 0 && WIFSIGNALED(status))
        (void)snprintf(first_line, size, "%s", strsignal(WTERMSIG(status)));
    first_line[strcspn(first_line, "\n")] = '\0';
    forget(child);
    return status == 0;
}

void bench_end_process(bench_child *child)
{
    if (!child->pid)
        return;
    (void)kill(child->pid, SIGKILL);
    (void)wait_for(child);
    forget(child);
}

char *bench_temporary_file(const char *suffix)
{
    const char *folder = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/spk-bench-XXXXXX%s", folder ? folder : "/tmp", suffix) < 0 ||
        close(mkstemps(path, (int)strlen(suffix))) != 0)
        errx(EXIT_FAILURE, "cannot create a temporary file");
    return path;
}

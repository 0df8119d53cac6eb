#include "tuner/guard.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/core/clock.h"
#include "lib/core/status.h"

enum { LABEL_ROOM = SPKI_CHOICES_ROOM + 64, MOST_CULPRITS = 200 };
enum { SLOWEST_TURN = 20, STEP_PATIENCE = 12, TICK_MS = 20 };

static char worker_name[] = "spk-tune-worker";

/* The memory that the two processes share. It is the worker's standard input. */
typedef struct {
    double patience;
    char culprits[MOST_CULPRITS][LABEL_ROOM];
    int culprit_count;

    char doing[LABEL_ROOM];
    atomic_uint beat;       /* moves on with each step and turn */
    _Atomic double allowed; /* seconds until it must move again */

    bool finished;
    spk_status status;
    char message[1024];
    alignas(max_align_t) char state[];
} board;

static struct {
    board *board; /* NULL outside a worker */
    char step[LABEL_ROOM];
    const char *operation;
    spk_status (*prepare)(void *data, const char *choices); /* the guarded region's own */
    double last_beat, longest;
} worker;

static bool is_culprit(const board *b, const char *label)
{
    for (int i = 0; i < b->culprit_count; i++)
        if (strcmp(b->culprits[i], label) == 0)
            return true;
    return false;
}

static spk_status announce(const char label[LABEL_ROOM], double patience)
{
    board *b = worker.board;
    if (is_culprit(b, label))
        return SPKI_FAIL(SPK_UNSUPPORTED, "%s crashed or hung earlier", label);
    const double now = spki_seconds();
    worker.longest = fmax(worker.longest, now - worker.last_beat);
    worker.last_beat = now;
    memcpy(b->doing, label, LABEL_ROOM);
    b->allowed = patience * b->patience + SLOWEST_TURN * worker.longest;
    b->beat++;
    return SPK_OK;
}

spk_status spki_begin_step(const char *format, ...)
{
    if (!worker.board)
        return SPK_OK;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(worker.step, sizeof worker.step, format, arguments);
    va_end(arguments);
    worker.last_beat = spki_seconds();
    worker.longest = 0;
    return announce(worker.step, STEP_PATIENCE);
}

void spki_end_turns(void)
{
    if (worker.board)
        (void)announce(worker.step, STEP_PATIENCE);
}

static spk_status guarded_prepare(void *data, const char *choices)
{
    char label[LABEL_ROOM];
    (void)snprintf(label, sizeof label, "the candidate %s for %s", choices, worker.operation);
    const spk_status status = *choices ? announce(label, 1) : announce(worker.step, STEP_PATIENCE);
    return status == SPK_OK ? worker.prepare(data, choices) : status;
}

void spki_guard_region(spki_region *region)
{
    if (!worker.board)
        return;
    worker.operation = region->key.operation;
    worker.prepare = region->prepare;
    region->prepare = guarded_prepare;
}

static board *map_board(int file, size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void spki_work_if_worker(spk_status (*work)(void *state))
{
    if (strcmp(program_invocation_name, worker_name) != 0)
        return;
    struct stat input;
    board *b = fstat(STDIN_FILENO, &input) == 0 ? map_board(0, (size_t)input.st_size) : NULL;
    if (!b)
        exit(EXIT_FAILURE);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)prctl(PR_SET_NAME, worker_name);
    worker.board = b;
    b->status = work(b->state);
    (void)snprintf(b->message, sizeof b->message, "%s", spk_last_error());
    b->finished = true;
    exit(EXIT_SUCCESS);
}

/* Under OMP_PROC_BIND this thread is already bound to one place, and a child would inherit that as
 * all it may use. Returns the size of a set of every place's processors; zero if none is bound. */
static size_t all_places(cpu_set_t sets[], int room)
{
    const size_t bytes = (size_t)room * sizeof *sets;
    int processors[CPU_SETSIZE];
    CPU_ZERO_S(bytes, sets);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return 0;
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)processors[i], bytes, sets);
    }
    return CPU_COUNT_S(bytes, sets) > 0 ? bytes : 0;
}

/* The worker dies with its supervisor, however that ends. */
static pid_t start_worker(int board_file, int out)
{
    cpu_set_t places[8];
    const size_t bytes = all_places(places, sizeof places / sizeof *places);
    const pid_t parent = getpid(), child = fork();
    if (child != 0)
        return child;
    if (bytes > 0)
        (void)sched_setaffinity(0, bytes, places);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(board_file, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0)
        (void)execv("/proc/self/exe", (char *[]){worker_name, NULL});
    _exit(EXIT_FAILURE);
}

/* Waits for the worker's end, and returns whether it hung. Counting ticks, not reading a clock,
 * keeps a suspended job from looking hung. */
static bool watch(const board *b, pid_t child, int *ending)
{
    unsigned seen = b->beat;
    for (int ticks = 0; waitpid(child, ending, WNOHANG) == 0; ticks++) {
        if (b->beat != seen) {
            seen = b->beat;
            ticks = 0;
        } else if (ticks * 1e-3 * TICK_MS > b->allowed) {
            (void)kill(child, SIGKILL);
            (void)waitpid(child, ending, 0);
            return true;
        }
        (void)usleep(1000 * TICK_MS);
    }
    return false;
}

/* These ask for an end, and are no fault of the code that was running. */
static bool is_interruption(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGPIPE ||
           signal == SIGXCPU;
}

static spk_status blame(board *b, bool hung, int ending, FILE *out)
{
    char fate[100];
    const int signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    if (hung)
        (void)snprintf(fate, sizeof fate, "HUNG for %.2g s", b->allowed);
    else if (signal)
        (void)snprintf(fate, sizeof fate, "CRASHED (%s)", strsignal(signal));
    else
        (void)snprintf(fate, sizeof fate, "EXITED with status %d", WEXITSTATUS(ending));
    if (is_interruption(signal))
        return SPKI_FAIL(SPK_STOPPED, "the tune was interrupted (%s); run it again to resume",
                         strsignal(signal));
    if (!*b->doing || is_culprit(b, b->doing) || b->culprit_count == MOST_CULPRITS)
        return SPKI_FAIL(SPK_UNSUPPORTED, "the tuner's worker %s, and cannot go on; it was at %s",
                         fate, *b->doing ? b->doing : "its start");
    memcpy(b->culprits[b->culprit_count++], b->doing, LABEL_ROOM);
    (void)fprintf(out, "    %s, rejected: %s\n", fate, b->doing);
    return SPK_OK;
}

static spk_status cannot_start(void)
{
    return SPKI_FAIL(SPK_IO_ERROR, "cannot start the tuner's worker: %s", strerror(errno));
}

static spk_status run_workers(board *b, int board_file, FILE *out)
{
    spk_status status = SPK_OK;
    while (status == SPK_OK) {
        *b->doing = '\0';
        b->allowed = STEP_PATIENCE * fmax(b->patience, 1);
        (void)fflush(out);
        const pid_t child = start_worker(board_file, fileno(out));
        if (child < 0)
            return cannot_start();
        int ending = 0;
        const bool hung = watch(b, child, &ending);
        if (b->finished)
            return b->status == SPK_OK ? SPK_OK : SPKI_FAIL(b->status, "%s", b->message);
        status = blame(b, hung, ending, out);
    }
    return status;
}

spk_status spki_supervise(void *state, size_t bytes, double patience, FILE *out, int *deaths)
{
    const size_t total = sizeof(board) + bytes;
    const int file = memfd_create(worker_name, 0);
    board *b = file >= 0 && ftruncate(file, (off_t)total) == 0 ? map_board(file, total) : NULL;
    spk_status status = b ? SPK_OK : cannot_start();
    if (b) {
        b->patience = patience;
        memcpy(b->state, state, bytes);
        status = run_workers(b, file, out);
        memcpy(state, b->state, bytes);
        *deaths = b->culprit_count;
        (void)munmap(b, total);
    }
    if (file >= 0)
        (void)close(file);
    return status;
}

#include "tests/forks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 20, PATIENCE_SECONDS = 20 };

typedef struct {
    void (*work)(void);
    atomic_bool is_busy, stop;
} errand;

static void *keep_busy(void *data)
{
    for (errand *e = data; !e->stop; e->is_busy = true)
        e->work();
    return NULL;
}

static bool child_gets_through(void (*work)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        work();
        _exit(0);
    }
    int ending = -1;
    return child > 0 && waitpid(child, &ending, 0) == child && ending == 0;
}

bool children_get_through(void (*work)(void))
{
    errand e = {.work = work};
    pthread_t other;
    if (pthread_create(&other, NULL, keep_busy, &e) != 0)
        return false;
    while (!e.is_busy)
        (void)sched_yield();
    int through = 0;
    while (through < CHILDREN && child_gets_through(work))
        through++;
    e.stop = true;
    (void)pthread_join(other, NULL);
    return through == CHILDREN;
}

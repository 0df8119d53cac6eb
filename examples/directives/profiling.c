/* Each profiling directive. The loop smooths a line, and takes more sweeps at a time for as long as
 * its steps are short. */
#include <stdio.h>

enum { N = 10000 };

static void smooth(double u[N], int sweeps)
{
    for (int s = 0; s < sweeps; s++)
        for (int i = 1; i < N - 1; i++)
            u[i] = (u[i - 1] + u[i + 1]) / 2;
}

int main(void)
{
    static double u[N] = {1};
    double last = 0;
    int steps = 0;
    for (int step = 0; step < 10; step++) {
#pragma exprof begin step
#pragma exprof alert step longest_call "> 0.5"
#pragma exprof exec default
        smooth(u, 1);
#pragma exprof exec if (steps > 0 && last < 0.01)
        smooth(u, 4);
#pragma exprof end step

#pragma exprof getval step last last_call
#pragma exprof getval step steps calls
    }
    printf("u[1] = %.3f; the profiler saw %d steps, the last of %.2g s\n", u[1], steps, last);
    return !(u[1] > 0.5 && u[1] < 1);
}

/* What only a mock can show: exact figures, who waits, and a failure of each call. */
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../expect.h"

__global__ void kernel()
{
}

static void launch(int blocks)
{
#pragma exprof begin one one.json
    kernel<<<blocks, 32>>>();
#pragma exprof end one
}

static void only_a_reader_waits()
{
    mock.is_busy = true;
    double seconds = 0;
#pragma exprof begin outer outer.txt
    kernel<<<250, dim3(8, 5), 100, mock.streams + 1>>>();
#pragma exprof begin inner outer.txt
    for (int i = 0; i < 4; i++)
        kernel<<<125, 256>>>();
#pragma exprof end inner
#pragma exprof end outer
    EXPECT(figure("outer", "calls") == 1 && mock.waits == 0 && mock.events == 10);
#pragma exprof getval inner seconds device_seconds
    EXPECT(seconds == 0.5 && mock.waits == 4);
    EXPECT(figure("outer", "device_seconds") == 0.75 && figure("outer", "launches") == 5);
    EXPECT(figure("inner", "occupancy") == 1 && figure("outer", "occupancy") == 2 * 64 / 2048.0);
    EXPECT(figure("inner", "dynamic_shared_bytes") == 0);
    EXPECT(figure("outer", "dynamic_shared_bytes") == 100);
    mock.is_busy = false;
}

static void finished_launches_do_not_pile_up()
{
    mock.waits = 0;
    for (int i = 0; i < 1000; i++)
        launch(125);
    EXPECT(mock.events == 2 && mock.waits == 0 && figure("one", "device_seconds") == 125);
}

static void a_reset_forgets_earlier_launches()
{
    launch(500);
    spk_profile_reset();
    launch(250);
    EXPECT(figure("one", "launches") == 1 && figure("one", "device_seconds") == 0.25);
}

static void each_call_may_fail()
{
    for (int call = 1; call == 1 || mock.calls_to_failure <= 0; call++) {
        spk_profile_reset();
        mock.calls_to_failure = call;
        launch(250);
        const double seconds = figure("one", "device_seconds");
        const bool has_failed = mock.calls_to_failure <= 0;
        EXPECT(isnan(figure("one", "occupancy")) == has_failed);
        EXPECT(seconds == 0.25 || has_no_figures("one"));
        EXPECT(mock.error == cudaSuccess && mock.events == 0);
    }
    mock.calls_to_failure = 0;
}

static void the_programs_error_stays()
{
    launch(1);
    mock.error = cudaErrorInvalidValue;
    mock.calls_to_failure = 1;
    launch(1);
    EXPECT(has_no_figures("one") && cudaGetLastError() == cudaErrorInvalidValue);
    mock.calls_to_failure = 0;
}

static void a_child_leaves_the_device_alone()
{
    spk_profile_reset();
    launch(250);
    mock.waits = 0;
    if (fork() == 0)
        _exit(has_no_figures("one") && mock.waits == 0 ? 0 : 1);
    int status = 1;
    EXPECT(wait(&status) > 0 && status == 0 && figure("one", "launches") == 1);
}

int main()
{
    finished_launches_do_not_pile_up();
    a_reset_forgets_earlier_launches();
    each_call_may_fail();
    the_programs_error_stays();
    a_child_leaves_the_device_alone();
    spk_profile_reset();
    mock.waits = 0;
    only_a_reader_waits();
#pragma exprof alert one device_seconds> 0.3
    launch(250);
    launch(250);
    spk_profile_stop();
    launch(250);
    EXPECT(mock.events == 0 && mock.mode == cudaStreamCaptureModeGlobal);
}

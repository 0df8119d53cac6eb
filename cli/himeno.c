/* spk himeno: Himeno's benchmark. */
#include "tuner/himeno.h"
#include "cli/command.h"
#include "cli/gpu.h"
#include "cli/json.h"
#include "lib/core/clock.h"
#include "lib/core/device.h"
#include "lib/jacobi/plan.h"

static int sweeps = 20, threads;

static spk_device device;
static bool wants_gpu; /* starting one is slow, so even "auto" must be asked for */

static spk_status read_device(const char *name)
{
    const spk_status status = spki_parse_device(name, &device);
    wants_gpu = device != SPK_DEVICE_CPU;
    return status;
}

static flag_reader device_reader = {"NAME", read_device};

static const flag himeno_flags[] = {
    {"sweeps", FLAG_POSITIVE, 0, &sweeps, "how many to take, in one call; 20 by default"},
    {"threads", FLAG_POSITIVE, 0, &threads, "use at most N threads"},
    {"device", FLAG_READER, 0, &device_reader, "cpu (the default), gpu, auto"},
    {0}};

static spk_status read_sides(int count, char *const operands[], int sides[3])
{
    static const char *const names[] = {"NI", "NJ", "NK"};
    if (count < 3)
        return count < 2 && spki_himeno_size(count ? operands[0] : "M", sides)
                   ? SPK_OK
                   : SPKI_FAIL(SPK_INVALID_ARGUMENT,
                               "the size must be XS, S, M, L or XL, or three numbers NI NJ NK");
    spk_status status = SPK_OK;
    for (int axis = 0; status == SPK_OK && axis < 3; axis++)
        status = parse_count(names[axis], operands[axis], 3, &sides[axis]);
    return status;
}

static spk_status sweep_and_report(const spk_jacobi_stencil *s, float *p)
{
    spki_jacobi_plan plan;
    spk_status status = spki_jacobi_choose(s, sweeps, &plan);
    if (status != SPK_OK)
        return status;
    say("problem     Himeno on %d x %d x %d points, %d sweeps\n", s->ni, s->nj, s->nk, sweeps);
    const char *where = plan.on_device ? "gpu" : "cpu";
    say("chosen      device=%s jacobi=%s threads=%d, %s tuning record used\n", where, plan.name,
        plan.threads, plan.tuned ? "a" : "no");
    json_integer("ni", s->ni);
    json_integer("nj", s->nj);
    json_integer("nk", s->nk);
    json_integer("sweeps", sweeps);
    json_string("device", where);
    json_string("variant", plan.name);
    json_integer("threads", plan.threads);
    json_bool("tuned", plan.tuned);

    double gosa;
    const double start = spki_seconds();
    status = spk_jacobi_sweep(s, p, sweeps, &gosa);
    if (status != SPK_OK)
        return status;
    const double seconds = spki_seconds() - start,
                 gflops = 1e-9 * spki_himeno_flops(s, sweeps) / seconds;
    say("result      gosa = %.6e\ntime        %.3g s, %.1f GFLOP/s\n", gosa, seconds, gflops);
    json_real("gosa", gosa);
    json_real("seconds", seconds);
    json_real("gflops", gflops);
    return SPK_OK;
}

static spk_status run_himeno(int count, char *const operands[])
{
    int sides[3];
    spki_himeno problem = {0};
    spk_status status = read_sides(count, operands, sides);
    if (status == SPK_OK && wants_gpu && enable_gpu() != SPK_OK && device == SPK_DEVICE_GPU)
        status = SPK_UNSUPPORTED;
    if (status == SPK_OK)
        status = spki_make_himeno(sides, 0, &problem);
    problem.stencil.threads = threads;
    problem.stencil.device = device;
    if (status == SPK_OK)
        status = sweep_and_report(&problem.stencil, problem.p);
    spki_himeno_free(&problem);
    return status;
}

const command himeno_command = {
    .name = "himeno",
    .operands = "[SIZE]",
    .summary = "run Himeno's benchmark",
    .details = "Times Jacobi sweeps on Himeno's problem. SIZE is XS, S, M (the default), L or XL,\n"
               "or three numbers NI NJ NK, the faces included.",
    .most_operands = 3,
    .flags = {himeno_flags},
    .run = run_himeno};

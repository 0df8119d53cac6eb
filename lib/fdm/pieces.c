/* The velocity update, the derivatives and the sponge, on the caller's arrays. */
#include <math.h>
#include <stddef.h>

#include "lib/core/device.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "lib/fdm/pass.h"
#include "lib/fdm/sponge.h"
#include "lib/profile/phase.h"

static const spki_piece_kernels *const KERNELS[] = {
    SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_pieces_single)};

typedef struct {
    int kernel, outputs, inputs;
    const char *names[SPKI_MOST_OUTPUTS + SPKI_MOST_INPUTS];
} piece;

static spk_status run(const piece *what, spki_pass *pass, const spk_grid *grid,
                      const spk_damping *damping)
{
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    if (status == SPK_OK)
        status = spki_pass_open(pass, grid, damping, what->outputs, what->inputs, what->names);
    if (status != SPK_OK)
        return status;
    const spki_pass_plan plan =
        spki_pass_default_plan(pass, what->outputs + what->inputs, grid->threads);
    spki_pass_run(pass, &plan, KERNELS[isa]->run[what->kernel], 0);
    return SPK_OK;
}

spk_status spk_velocity_update(const spk_grid *grid, float dt, const spk_velocity_arrays *arrays,
                               const spk_damping *damping)
{
    SPKI_PHASE("spk_velocity_update");
    static const piece velocity = {SPKI_VELOCITY_PIECE,
                                   3,
                                   SPKI_DENSITY + 1,
                                   {"vx", "vy", "vz", "dxsxx", "dysxy", "dzsxz", "dxsxy", "dysyy",
                                    "dzsyz", "dxsxz", "dysyz", "dzszz", "density"}};
    const spk_velocity_arrays *a = arrays;
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "arrays is NULL");
    spki_pass pass = {.out = {a->vx, a->vy, a->vz},
                      .in = {a->dxsxx, a->dysxy, a->dzsxz, a->dxsxy, a->dysyy, a->dzsyz, a->dxsxz,
                             a->dysyz, a->dzszz, a->density},
                      .step = dt};
    return run(&velocity, &pass, grid, damping);
}

spk_status spk_staggered_derivative(const spk_grid *grid, spk_axis axis, spk_stagger stagger,
                                    float spacing, const float *field, float *derivative)
{
    SPKI_PHASE("spk_staggered_derivative");
    static const piece difference = {SPKI_DERIVATIVE_PIECE, 1, 1, {"derivative", "field"}};
    if ((unsigned)axis > SPK_ALONG_Z)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "axis is %d, which is no spk_axis", (int)axis);
    if ((unsigned)stagger > SPK_BACKWARD)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "stagger is %d, which is no spk_stagger",
                         (int)stagger);
    if (!isnormal(spacing) || signbit(spacing))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spacing is %g; it must be positive and finite",
                         spacing);
    spki_pass pass = {.in = {field},
                      .step = spacing,
                      .axis = (int)axis,
                      .first_tap = stagger == SPK_FORWARD ? -1 : -2};
    pass.out[0] = derivative;
    return run(&difference, &pass, grid, NULL);
}

spk_status spk_sponge_apply(const spk_grid *grid, const spk_damping *damping, float *field)
{
    SPKI_PHASE("spk_sponge_apply");
    static const piece sponge = {SPKI_SPONGE_PIECE, 1, 0, {"field"}};
    if (!damping)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "damping is NULL");
    spki_pass pass = {0};
    pass.out[0] = field;
    return run(&sponge, &pass, grid, damping);
}

spk_status spk_sponge_profile(int cells, int width, float *profile)
{
    if (cells < 0 || width < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "cells is %d and width %d; neither may be negative",
                         cells, width);
    if (!profile)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "profile is NULL");
    if (spki_require_host(profile, "profile") != SPK_OK)
        return SPK_UNSUPPORTED;
    for (int i = 0; i < cells; i++)
        profile[i] = spki_sponge_factor(i < cells - 1 - i ? i : cells - 1 - i, width);
    return SPK_OK;
}

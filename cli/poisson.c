/* spk poisson: the model problem. */
#include "cli/json.h"
#include "cli/solver.h"
#include "lib/core/memory.h"
#include "tuner/workloads.h"

static spk_status solve_model(int cells, const spki_system *model, const iccg_options *options)
{
    const int n = model->n;
    say("problem     Poisson on %d^3 cells: %d rows, %d entries\n", cells, n, model->row_ptr[n]);
    json_integer("n", cells);
    json_integer("rows", n);
    json_integer("entries", model->row_ptr[n]);

    double *phi = spki_alloc(n, sizeof *phi);
    if (!phi)
        return SPK_OUT_OF_MEMORY;
    iccg_result result;
    spk_status status =
        iccg_solve(n, model->row_ptr, model->col, model->val, model->b, phi, options, &result);
    status = finish_solve(status, &result, n, 1, phi);
    if (has_iterate(result.status)) {
        say("potentials  phi(1,1,1) = %.6e, phi(%d,%d,%d) = %.6e\n", phi[0], cells, cells, cells,
            phi[n - 1]);
        json_real("phi_first", phi[0]);
        json_real("phi_last", phi[n - 1]);
    }
    free(phi);
    return status;
}

static spk_status run_poisson(int count, char *const operands[])
{
    (void)count;
    int cells = 0;
    iccg_options options;
    spki_system model = {0};
    spk_status status = parse_count("N", operands[0], 1, &cells);
    if (status == SPK_OK)
        status = prepare_solve(&options);
    if (status == SPK_OK)
        status = spki_make_poisson(&(spki_grid){.nx = cells, .ny = cells, .nz = cells}, &model);
    if (status == SPK_OK)
        status = solve_model(cells, &model, &options);
    spki_system_free(&model);
    return status;
}

const command poisson_command = {
    .name = "poisson",
    .operands = "N",
    .summary = "solve the model problem on N^3 cells",
    .details =
        "Solves Poisson's equation by finite volumes on N^3 unit cells, with phi = 0 on the\n"
        "top face, no flux through the others, and the source i + j + k.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {solver_flags},
    .run = run_poisson};

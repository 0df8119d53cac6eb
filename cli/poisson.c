/* spk poisson: the model problem. */
#include "cli/json.h"
#include "cli/rows.h"
#include "cli/solver.h"
#include "lib/core/memory.h"

/* Collective: the row may be any rank's. */
static double potential_in(int64_t row, const model_rows *model, const double *phi)
{
    const int64_t i = row - model->first;
    return spki_fold_one(world, SPKI_SUM, i >= 0 && i < model->count ? phi[i] : 0);
}

spk_status solve_model(const model_rows *model, const iccg_options *options)
{
    const int cells = model->cells;
    const int64_t rows = (int64_t)cells * cells * cells;
    const int64_t entries = (int64_t)spki_fold_one(world, SPKI_SUM, (double)model->entries);
    say("problem     Poisson on %d^3 cells: %lld rows, %lld entries\n", cells, (long long)rows,
        (long long)entries);
    json_integer("n", cells);
    json_integer("rows", rows);
    json_integer("entries", entries);

    double *phi = spki_alloc(model->count, sizeof *phi);
    spk_status status = agree(phi ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        iccg_result result;
        status = model->solve(model->system, phi, options, &result);
        status = finish_solve(status, &result, model->count, 1, phi);
        if (has_iterate(result.status)) {
            const double first = potential_in(0, model, phi);
            const double last = potential_in(rows - 1, model, phi);
            say("potentials  phi(1,1,1) = %.6e, phi(%d,%d,%d) = %.6e\n", first, cells, cells, cells,
                last);
            json_real("phi_first", first);
            json_real("phi_last", last);
        }
    }
    free(phi);
    return status;
}

static spk_status run_poisson(int count, char *const operands[])
{
    (void)count;
    int cells = 0;
    iccg_options options;
    spk_status status = parse_count("N", operands[0], 1, &cells);
    if (status == SPK_OK)
        status = prepare_solve(&options);
    return status == SPK_OK ? rows_held->run_model(cells, &options) : status;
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

/* Tuning spk_spmv(). The cost is one product: packing is paid once, and is not counted. */
#include "lib/core/memory.h"
#include "lib/sparse/spmv_tune.h"
#include "tuner/sparse_problems.h"

typedef struct {
    spki_trial_product trial; /* first, so that the library's callbacks can take this struct */
    bool by_name;
} product;

static spk_status prepare(void *data, const char *choices)
{
    product *p = data;
    char variant[SPKI_NAME_ROOM];
    const bool named = p->by_name && spki_find_choice(choices, "spmv", variant);
    spki_put_on_trial(choices);
    const spk_status status = spk_matrix_set_variant(p->trial.a, named ? variant : NULL);
    return status == SPK_OK ? spki_trial_product_prepare(&p->trial) : status;
}

static spk_status open_product(const spki_sample *problem, spki_region *region)
{
    product *p = region->data = spki_alloc_zeroed(1, sizeof *p);
    if (!p)
        return SPK_OUT_OF_MEMORY;
    p->by_name = problem->by_name;
    spki_system s = {0};
    spk_status status = spki_make_sparse_problem(problem, &s);
    if (status == SPK_OK)
        status = spk_matrix_from_crs(s.n, s.n, s.row_ptr, s.col, s.val, &p->trial.a);
    spki_system_free(&s);
    spki_put_on_trial("");
    if (status == SPK_OK)
        status = spki_trial_product_open(&p->trial, region);
    region->prepare = prepare;
    return status;
}

static void close_product(void *data)
{
    product *p = data;
    spki_put_on_trial(NULL);
    if (!p)
        return;
    spki_trial_product_close(&p->trial);
    spk_matrix_destroy(p->trial.a);
    free(p);
}

const spki_family spki_spmv_family = {
    .operation = "spmv",
    .workloads = SPKI_SPARSE_WORKLOADS,
    .first_size = 1 << 14,
    .last_size = 1 << 24,
    .numerical = (const char *const[]){NULL},
    .open = open_product,
    .close = close_product,
};

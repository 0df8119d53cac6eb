/* The GPU's rows of the "spmv" table. */
#include <pthread.h>
#include <stdio.h>

#include "lib/core/memory.h"
#include "lib/cuda/device.h"
#include "lib/cuda/formats.h"
#include "lib/sparse/pack.h"

enum { DEFAULT_BLOCK = 128 };

enum { CRS, CRS_GROUPS, ELL, SELL, DIAGONALS };

static const struct {
    const char *name;
    spki_image_maker *make;
    bool (*declines)(const spki_crs *a);
} variants[] = {
    [CRS] = {"gpu-crs", spki_image_crs, NULL},
    [CRS_GROUPS] = {"gpu-crs-groups", spki_image_crs_groups, NULL},
    [ELL] = {"gpu-ell", spki_image_ell, spki_ell_explodes},
    [SELL] = {"gpu-sell", spki_image_sell, NULL},
    [DIAGONALS] = {"gpu-diagonals", spki_image_diagonals, spki_diagonals_decline},
};

typedef struct {
    spki_device_matrix base;
    spki_device_rows rows;
    int32_t cols;
    int device, block;
    double *room; /* for an x and a y that are on the host; taken when first needed */
    pthread_mutex_t room_lock;
} matrix;

static const char *variant_name(int index)
{
    return index < SPKI_COUNT(variants) ? variants[index].name : NULL;
}

static bool declines(int variant, const spki_crs *a)
{
    return variants[variant].declines && variants[variant].declines(a);
}

static void destroy(spki_device_matrix *base)
{
    matrix *m = (matrix *)base;
    for (int k = 0; k < SPKI_ARRAYS; k++)
        spki_cuda_free(m->rows.array[k]);
    spki_cuda_free(m->room);
    pthread_mutex_destroy(&m->room_lock);
    free(m);
}

static spk_status send(const spki_image *image, matrix *m)
{
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &m->device);
    m->rows = image->rows;
    m->base.plan.bytes = -(int64_t)image->unread;
    for (int k = 0; k < SPKI_ARRAYS; k++) {
        m->rows.array[k] = spki_cuda_alloc(&status, 1, image->bytes[k]);
        spki_cuda_upload(&status, m->rows.array[k], image->rows.array[k], image->bytes[k],
                         m->base.plan.threads);
        m->base.plan.bytes += (int64_t)image->bytes[k];
    }
    return status;
}

static spk_status pack(const spki_crs *a, int variant, const spki_key *key,
                       spki_device_matrix **out)
{
    matrix *m = spki_alloc(1, sizeof *m);
    if (!m)
        return SPK_OUT_OF_MEMORY;
    *m = (matrix){.cols = a->cols, .device = -1};
    pthread_mutex_init(&m->room_lock, NULL);
    if (variant < 0)
        variant = declines(DIAGONALS, a) ? SELL : DIAGONALS;
    spk_spmv_plan *plan = &m->base.plan;
    (void)snprintf(plan->variant, sizeof plan->variant, "%s", variants[variant].name);
    plan->threads = spki_parts_for(spki_entries(a), SPKI_PASS_GRAIN, key->threads);
    spki_image image = {0};
    spk_status status = variants[variant].make(a, plan->threads, &image);
    m->block = image.block ? image.block : DEFAULT_BLOCK;
    if (status == SPK_OK)
        status = spki_look_up_block(key, &m->block);
    if (status == SPK_OK)
        status = send(&image, m);
    for (int k = 0; k < SPKI_ARRAYS && !image.borrows; k++)
        free(image.rows.array[k]);
    if (status == SPK_OK)
        *out = &m->base;
    else
        destroy(&m->base);
    return status;
}

static void launch(spk_status *status, const matrix *m, const spki_device_product *p)
{
    SPKI_CUDA(status, "launching a product",
              spki_launch_product(spki_cuda_launch(m->block), &m->rows, p));
}

static void multiply_through_room(spk_status *status, matrix *m, spki_device_product p, bool x_away,
                                  bool y_away)
{
    const size_t x_bytes = (size_t)m->cols * sizeof *p.x;
    const size_t y_bytes = (size_t)m->rows.rows * sizeof *p.y;
    if (!m->room)
        m->room = spki_cuda_alloc(status, 1, x_bytes + y_bytes);
    if (*status != SPK_OK)
        return;
    spki_device_product there = p;
    there.x = x_away ? m->room : p.x;
    there.y = y_away ? m->room + m->cols : p.y;
    if (x_away && p.alpha != 0)
        spki_cuda_upload(status, m->room, p.x, x_bytes, m->base.plan.threads);
    if (y_away && p.beta != 0)
        spki_cuda_upload(status, there.y, p.y, y_bytes, m->base.plan.threads);
    launch(status, m, &there);
    if (y_away)
        spki_cuda_copy(status, p.y, there.y, y_bytes);
    else
        spki_cuda_wait(status);
}

static spk_status multiply(spki_device_matrix *base, const spki_spmv_product *product)
{
    matrix *m = (matrix *)base;
    const spki_device_product p = {product->alpha, product->beta, product->x, product->y};
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &m->device);
    if (status != SPK_OK || m->rows.rows == 0)
        return status;
    const bool x_away = !spki_on_device(p.x), y_away = !spki_on_device(p.y);
    if (x_away || y_away) {
        pthread_mutex_lock(&m->room_lock);
        multiply_through_room(&status, m, p, x_away, y_away);
        pthread_mutex_unlock(&m->room_lock);
    } else {
        launch(&status, m, &p);
    }
    return status;
}

const spki_device_spmv spki_cuda_spmv = {.variant_name = variant_name,
                                         .declines = declines,
                                         .pack = pack,
                                         .multiply = multiply,
                                         .destroy = destroy};

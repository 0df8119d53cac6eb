/* MKL keeps its best kernels for Intel's processors. With "as-intel" in the method, this program
 * answers MKL's question about the vendor in its place. With "batch" it takes MKL's batch call. */
#include <dlfcn.h>
#include <link.h>
#include <mkl_blas.h>
#include <mkl_service.h>
#include <stdio.h>
#include <string.h>

#include "bench/runners/gemm_blas.h"

typedef int question(void);

/* MKL calls the first up to release 2024, and the second from 2025. Ours hide its own. */
int mkl_serv_intel_cpu_true(void);
question *mkl_serv_get_cpu_true(void);

static question *is_intel;

static int yes(void)
{
    return 1;
}

int mkl_serv_intel_cpu_true(void)
{
    return is_intel();
}

question *mkl_serv_get_cpu_true(void)
{
    return is_intel;
}

static question *honest_question(void)
{
    question *older, *(*newer)(void);
    *(void **)&older = dlsym(RTLD_NEXT, "mkl_serv_intel_cpu_true");
    *(void **)&newer = dlsym(RTLD_NEXT, "mkl_serv_get_cpu_true");
    return newer ? newer() : older;
}

static int note_if_mkl(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    const char *found = strstr(object->dlpi_name, "libmkl_");
    if (found && !strstr(found, "vml"))
        *(const char **)name = found;
    return 0;
}

/* MKL's first product loads its kernels, as the last of its shared objects. Its own description
 * of them does not follow the answer about the vendor. */
static const char *kernels_in_use(void)
{
    const int one = 1;
    const double x = 1;
    double y = 0;
    dgemm("N", "N", &one, &one, &one, &x, &x, &one, &x, &one, &x, &y, &one);
    const char *name = "";
    (void)dl_iterate_phdr(note_if_mkl, &name);
    return name;
}

static void batch_double(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    dgemm_batch_strided(&s->transa, &s->transb, &s->m, &s->n, &s->k, &p->alpha, (void *)p->a,
                        &p->lda, &p->stride_a, (void *)p->b, &p->ldb, &p->stride_b, &p->beta,
                        (void *)p->c, &p->ldc, &p->stride_c, &s->batch);
}

static void batch_single(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    sgemm_batch_strided(&s->transa, &s->transb, &s->m, &s->n, &s->k, &p->alpha_single, (void *)p->a,
                        &p->lda, &p->stride_a, (void *)p->b, &p->ldb, &p->stride_b, &p->beta_single,
                        (void *)p->c, &p->ldc, &p->stride_c, &s->batch);
}

bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome)
{
    (void)product;
    is_intel = strstr(method, "as-intel") ? yes : honest_question();
    MKLVersion version;
    mkl_get_version(&version);
    (void)snprintf(outcome->note, sizeof outcome->note, "MKL %d.%d, kernels from %s",
                   version.MajorVersion, version.UpdateVersion, kernels_in_use());
    if (strstr(method, "batch"))
        return (bench_multiplier){batch_double, batch_single, .whole_batch = true};
    return bench_blas;
}

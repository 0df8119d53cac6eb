/* The problems that the benchmarks run: generated ones, and those in a folder of matrices. */
#ifndef BENCH_DRIVER_PROBLEMS_H
#define BENCH_DRIVER_PROBLEMS_H

#include <stdlib.h>

#include "bench/driver/settings.h"
#include "tuner/workloads.h"

typedef struct {
    char name[64];
    spki_system system; /* b has `cols` elements, and serves as the x of a product */
    int cols;
    bool symmetric;
    bool unstructured;    /* its numbering is not a grid's */
    int elastic_nodes[3]; /* as in bench_task */
    double *solution;     /* from which b was made; may be NULL */
} bench_problem;

/* Combine with |. */
enum {
    BENCH_GENERATED = 1,
    BENCH_MESHES = 2, /* Laplacians of the graphs in meshes/ */
    BENCH_SPD = 4,    /* spd/, with b = A times a random vector */
    BENCH_GENERAL = 8,
    BENCH_LARGE = BENCH_GENERATED | BENCH_MESHES
};

typedef void bench_visitor(const bench_settings *settings, const bench_problem *problem,
                           void *data);

/* Makes each problem of these families that the settings select, visits it, and frees it. */
void bench_visit_problems(const bench_settings *settings, int families, bench_visitor *visit,
                          void *data);

/* The same for one problem, by name. */
void bench_visit_problem(const bench_settings *settings, int families, const char *name,
                         bench_visitor *visit, void *data);

bool bench_is_selected(const bench_settings *settings, const char *name);

/* Whether a few huge rows make up nearly all of ||b||, as penalties on the diagonal do. A test on
 * ||r|| / ||b|| then passes long before the other rows are solved. */
bool bench_has_penalty_rows(const bench_problem *problem);

/* Exits if memory runs out. Release with free(). */
void *bench_alloc(int64_t count, size_t size) __attribute__((returns_nonnull));

#endif

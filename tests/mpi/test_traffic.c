/* The cost model of docs/mpi-performance.md, against the transport's counts. */
#include "lib/core/memory.h"
#include "lib/mpi/ranks.h"
#include "spkernels/mpi.h"
#include "tests/harness.h"
#include "tuner/workloads.h"

enum { SIDE = 12, PLANES = 8, FACE = SIDE * SIDE, ROWS = FACE * PLANES };

typedef struct {
    int rank, size, faces;
} slab;

static slab my_slab(void)
{
    slab s;
    MPI_Comm_rank(MPI_COMM_WORLD, &s.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &s.size);
    s.faces = (s.rank > 0) + (s.rank < s.size - 1);
    return s;
}

static spki_traffic since(spki_traffic then)
{
    const spki_traffic now = spki_traffic_so_far();
    return (spki_traffic){now.messages - then.messages, now.bytes - then.bytes,
                          now.reductions - then.reductions, now.collectives - then.collectives};
}

/* What a solve of the model problem sends, if it is cut off after so many iterations. */
static spki_traffic solving(iccg_options options, int iterations)
{
    const slab s = my_slab();
    spki_system whole;
    REQUIRE_OK(spki_make_poisson(&(spki_grid){SIDE, SIDE, .nz = PLANES * s.size}, &whole));
    const int *ptr = whole.row_ptr + s.rank * ROWS;
    int64_t *row_ptr = TEST_ARRAY(int64_t, ROWS + 1), *col = TEST_ARRAY(int64_t, 7 * ROWS);
    for (int i = 0; i <= ROWS; i++)
        row_ptr[i] = ptr[i] - *ptr;
    for (int e = 0; e < row_ptr[ROWS]; e++)
        col[e] = whole.col[*ptr + e];
    options.max_iterations = iterations;
    const spki_traffic before = spki_traffic_so_far();
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, ROWS, row_ptr, col, whole.val + *ptr,
                                whole.b + s.rank * ROWS, TEST_ARRAY(double, ROWS), &options, NULL),
                 SPK_NOT_CONVERGED);
    spki_system_free(&whole);
    return since(before);
}

TEST(traffic, of_an_iteration)
{
    static const struct {
        iccg_factor factor;
        iccg_precision precision;
        int bytes_a_row;
    } plans[] = {{ICCG_FACTOR_RMIC, ICCG_PRECISION_MIXED, 4},
                 {ICCG_FACTOR_DEFLATED, ICCG_PRECISION_MIXED, 4},
                 {ICCG_FACTOR_DEFLATED, ICCG_PRECISION_DOUBLE, 8}};
    const int faces = my_slab().faces;
    for (int p = 0; p < SPKI_COUNT(plans); p++) {
        test_case("plan %d", p);
        const iccg_options options = {.factor = plans[p].factor, .precision = plans[p].precision};
        const spki_traffic two = solving(options, 2), three = solving(options, 3);
        CHECK(three.messages - two.messages == faces);
        CHECK(three.bytes - two.bytes == faces * FACE * plans[p].bytes_a_row);
        CHECK(three.reductions - two.reductions == 2 || faces == 0);
        CHECK(three.collectives == two.collectives);
    }
}

static spki_traffic stepping(spk_wave *w, int steps)
{
    const spki_traffic before = spki_traffic_so_far();
    CHECK_OK(spk_wave_step(w, steps));
    return since(before);
}

TEST(traffic, of_a_wave_step)
{
    enum { EDGE = 32, CELLS = EDGE * EDGE * EDGE };
    const slab s = my_slab();
    float *ones = TEST_ARRAY(float, CELLS);
    for (int i = 0; i < CELLS; i++)
        ones[i] = 1;
    const spk_wave_model model = {EDGE,    EDGE,       EDGE * s.size,   .dx = 1,        .dy = 1,
                                  .dz = 1, .dt = 0.1F, .density = ones, .lambda = ones, .mu = ones};
    spk_wave_block block;
    spk_wave *w;
    REQUIRE_OK(
        spk_mpi_wave_divide(MPI_COMM_WORLD, EDGE, EDGE, model.nz, (int[]){1, 1, s.size}, &block));
    REQUIRE_OK(spk_mpi_wave_create(MPI_COMM_WORLD, &model, &block, &w));
    for (int k = 1; k <= 2; k++) {
        test_case("%d steps between exchanges", k);
        CHECK_OK(spk_wave_choose(w, "wave_halo", k == 1 ? "2" : "4"));
        (void)stepping(w, k);
        const spki_traffic one = stepping(w, k), two = stepping(w, 2 * k);
        CHECK(two.messages - one.messages == s.faces);
        CHECK(two.bytes - one.bytes == s.faces * EDGE * EDGE * (108 * k - 12));
        CHECK(two.reductions == one.reductions && two.collectives == one.collectives);
    }
    spk_wave_destroy(w);
}

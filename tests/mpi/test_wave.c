/* Every rank also runs the whole of each small problem, and compares its block bit for bit. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "lib/fdm/wave_trial.h"
#include "spkernels/mpi.h"
#include "tests/fdm/waves.h"

static int world(int (*ask)(MPI_Comm, int *))
{
    int answer;
    ask(MPI_COMM_WORLD, &answer);
    return answer;
}

static int cells_of(const spk_wave_block *b)
{
    return b->size[0] * b->size[1] * b->size[2];
}

static float *cut(const spk_wave_block *b, const float *whole)
{
    if (!whole || cells_of(b) == 0)
        return NULL;
    float *part = TEST_ARRAY(float, cells_of(b));
    for (int64_t row = 0; row < b->size[1] * b->size[2]; row++) {
        const int64_t j = b->first[1] + row % b->size[1], k = b->first[2] + row / b->size[1];
        memcpy(part + row * b->size[0], whole + (k * b->grid[1] + j) * b->grid[0] + b->first[0],
               (size_t)b->size[0] * sizeof *part);
    }
    return part;
}

static bool is_part_of(const spk_wave_block *b, const float *part, const float *whole)
{
    return cells_of(b) == 0 || same_floats(part, cut(b, whole), cells_of(b));
}

typedef struct {
    spk_wave_block block;
    spk_wave_model model;
} share;

static share share_of(const medium *m, const int ranks[3])
{
    share s = {.model = m->model};
    REQUIRE_OK(
        spk_mpi_wave_divide(MPI_COMM_WORLD, m->size[0], m->size[1], m->size[2], ranks, &s.block));
    s.model.density = cut(&s.block, s.model.density);
    s.model.lambda = cut(&s.block, s.model.lambda);
    s.model.mu = cut(&s.block, s.model.mu);
    s.model.quality = cut(&s.block, s.model.quality);
    return s;
}

static spk_wave *spread(const share *s)
{
    spk_wave *w;
    REQUIRE_OK(spk_mpi_wave_create(MPI_COMM_WORLD, &s->model, &s->block, &w));
    return w;
}

enum { POINTS = 9, STEPS = 21 };

/* Along the diagonal, so that some lie on cuts, on their crossings and on the grid's corners. */
static void add_points(spk_wave *w, const medium *m)
{
    for (int i = 0; i < POINTS; i++) {
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = spacing_of(m, axis) * (m->size[axis] - 1) * i / (POINTS - 1);
        const spk_wave_source source = {at[0],
                                        at[1],
                                        at[2],
                                        {1e9, 2e9, -1e9, 3e9, 1e9, 2e9},
                                        {1e6, 2e6, 3e6},
                                        SPK_KUPPER,
                                        .duration = 9 * m->model.dt};
        CHECK_OK(spk_wave_add_source(w, &source));
        (void)receiver_at(w, (spk_wave_field)i, at);
        (void)receiver_at(w, SPK_VZ, at);
    }
}

static void compare(const medium *m, const int ranks[3], const char *variant, const char *halo,
                    spki_random *random)
{
    test_case("%d x %d x %d as %d x %d x %d, %s, halo %s", m->size[0], m->size[1], m->size[2],
              ranks[0], ranks[1], ranks[2], variant, halo);
    const share s = share_of(m, ranks);
    spk_wave *one = wave_in(m), *all = spread(&s);
    CHECK_OK(spk_wave_choose(all, "wave", variant));
    CHECK_OK(spk_wave_choose(all, "wave_halo", halo));
    CHECK_OK(spk_wave_choose(all, "wave_rows", "5"));
    const float *start = random_state(m, random);
    set_state(one, m, start);
    for (int field = 0; field < WAVE_FIELDS; field++)
        CHECK_OK(spk_wave_set(all, field, cut(&s.block, start + field * m->cells)));
    add_points(one, m);
    add_points(all, m);
    CHECK_OK(spk_wave_step(one, STEPS));
    CHECK_OK(spk_wave_step(all, 1));
    CHECK_OK(spk_wave_step(all, STEPS - 1));
    const float *end = state_of(one, m);
    float *part = TEST_ARRAY(float, 1 + cells_of(&s.block));
    for (int field = 0; field < WAVE_FIELDS; field++) {
        CHECK_OK(spk_wave_get(all, field, part));
        CHECK(is_part_of(&s.block, part, end + field * m->cells));
    }
    float *nodes = TEST_ARRAY(float, m->cells);
    for (int field = SPK_VX; field <= SPK_VZ; field++) {
        CHECK_OK(spk_mpi_wave_get_at_nodes(one, field, nodes));
        CHECK_OK(spk_mpi_wave_get_at_nodes(all, field, part));
        CHECK(is_part_of(&s.block, part, nodes));
    }
    for (int i = 0; i < 2 * POINTS; i++)
        CHECK(same_floats(trace_of(all, i, STEPS), trace_of(one, i, STEPS), STEPS));
    spk_wave_destroy(one);
    spk_wave_destroy(all);
}

TEST(wave, every_division_gives_the_bits_of_one_process)
{
    const int n = world(MPI_Comm_size), two = n > 1 ? 2 : 1;
    const struct {
        int size[3], ranks[3];
        const char *variant, *halo;
    } cases[] = {{{9, 13, 30}, {0, 0, 0}, "auto", "auto"},
                 {{5, 50, 6}, {1, n, 1}, "skewed", "16"},
                 {{5, 6, 9}, {1, 1, n}, "skewed", "2"},
                 {{7, 5, 44}, {1, 1, n}, "tiled", "5"},
                 {{65, 6, 5}, {n, 1, 1}, "skewed", "8"},
                 {{33, 17, 9}, {two, n / two, 1}, "fused", "3"},
                 {{6, 19, 22}, {1, two, n / two}, "skewed", "4"},
                 {{3, 2, 1}, {0, 0, 0}, "auto", "auto"},
                 {{32, 12, 12}, {two, n > 7 ? 2 : 1, 0}, "fused", "1"},
                 {{1, 18, 20}, {1, n, 1}, "tiled", "2"},
                 {{18, 1, 20}, {1, 1, n}, "skewed", "1"},
                 {{7, 40, 1}, {1, n, 1}, "skewed", "4"}};
    spki_random random = {9};
    for (int i = 0; i < SPKI_COUNT(cases); i++) {
        medium m = random_medium(cases[i].size[0], cases[i].size[1], cases[i].size[2], &random);
        m.model.free_surface = i % 7 != 4;
        m.model.sponge_width = i % 3 * 3;
        m.model.threads = n <= 2 && i % 2 ? 2 : 1;
        if (i % 2 == 0)
            attenuate(&m, &random);
        m.model.dt = stable_dt(&m);
        compare(&m, cases[i].ranks, cases[i].variant, cases[i].halo, &random);
    }
}

TEST(wave, the_stable_step_is_that_of_one_process)
{
    spki_random random = {3};
    medium m = random_medium(34, 9, 12, &random);
    m.model.free_surface = 1;
    set_layers(&m, 0, 6, AIR);
    for (int axis = 0; axis < 3; axis++) {
        int ranks[3] = {0};
        ranks[axis] = world(MPI_Comm_size);
        const share s = share_of(&m, ranks);
        float dt = 0;
        CHECK_OK(spk_mpi_wave_stable_dt(MPI_COMM_WORLD, &s.model, &s.block, &dt));
        CHECK(dt == stable_dt(&m));
    }
}

static medium rock(void)
{
    medium m = uniform_medium(5, 6, 28, ROCK);
    m.model.threads = 1;
    m.model.dt = stable_dt(&m);
    return m;
}

TEST(wave, a_fault_on_one_rank_reaches_all)
{
    const int n = world(MPI_Comm_size), rank = world(MPI_Comm_rank), layers[] = {1, 1, n};
    const medium m = rock();
    share s = share_of(&m, layers);
    spk_wave *w = spread(&s);
    float *field = TEST_ARRAY(float, m.cells);
    memset(field, 0, (size_t)m.cells * sizeof *field);
    field[m.cells - 2] = NAN;
    CHECK_STATUS(spk_wave_set(w, SPK_VX, cut(&s.block, field)), SPK_NOT_FINITE);
    CHECK_MESSAGE("cell (3, 5, 27)");
    CHECK_STATUS(spk_wave_get(w, SPK_VX, rank == 0 ? NULL : field), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_wave_step(w, rank), n > 1 ? SPK_INVALID_ARGUMENT : SPK_OK);
    field[m.cells - 2] = 1e38F;
    CHECK_OK(spk_wave_set(w, SPK_VX, cut(&s.block, field)));
    CHECK_STATUS(spk_wave_step(w, 9), SPK_NOT_FINITE);
    field[m.cells - 2] = 0;
    for (int f = 0; f < WAVE_FIELDS; f++)
        CHECK_OK(spk_wave_set(w, f, field));
    CHECK_OK(spk_wave_step(w, 2));
    spk_wave_destroy(w);

    m.mu[m.cells - 2] = -1;
    s = share_of(&m, layers);
    CHECK_STATUS(spk_mpi_wave_create(MPI_COMM_WORLD, &s.model, &s.block, &w), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("cell (3, 5, 27)");
    s.block.first[0] += rank == 0;
    CHECK_STATUS(spk_mpi_wave_create(MPI_COMM_WORLD, &s.model, &s.block, &w), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("the block is not");
    CHECK_STATUS(spk_mpi_wave_divide(MPI_COMM_WORLD, 9, 9, 9, (const int[]){n, 2, 0}, &s.block),
                 SPK_INVALID_ARGUMENT);
}

TEST(wave, the_gpu_is_refused_by_name)
{
    const medium m = rock();
    const share s = share_of(&m, NULL);
    spk_wave *w = spread(&s);
    CHECK_STATUS(spk_wave_choose(w, "device", "gpu"), SPK_UNSUPPORTED);
    CHECK_MESSAGE("spread over ranks");
    CHECK_OK(spk_wave_choose(w, "device", "cpu"));
    CHECK_OK(spk_wave_step(w, 1));
    spk_wave_destroy(w);
}

TEST(wave, one_rank_may_run_out_of_memory_anywhere)
{
    const medium m = rock();
    const share s = share_of(&m, NULL);
    const spk_wave_source source = {.force = {1}, .duration = 1};
    spk_status status = SPK_OUT_OF_MEMORY;
    for (long nth = 1; status == SPK_OUT_OF_MEMORY; nth++) {
        spk_wave *w;
        test_fail_allocation(world(MPI_Comm_rank) == 0 ? nth : 0);
        status = spk_mpi_wave_create(MPI_COMM_WORLD, &s.model, &s.block, &w);
        if (status == SPK_OK)
            status = spk_wave_add_source(w, &source);
        if (status == SPK_OK)
            status = spk_wave_add_receiver(w, SPK_VX, 1, 1, 1, NULL);
        if (status == SPK_OK)
            status = spk_wave_step(w, 2);
        test_fail_allocation(0);
        spk_wave_destroy(w);
    }
    CHECK_OK(status);
}

TEST(wave, ranks_try_a_halo_together)
{
    const medium m = rock();
    const share s = share_of(&m, NULL);
    spk_wave *w = spread(&s);
    spki_wave_trial trial = {0};
    spki_region region;
    REQUIRE_OK(spki_wave_trial_open(&trial, w, &region));
    CHECK_OK(region.prepare(&trial, "wave=skewed,wave_halo=2"));
    CHECK(trial.wave.plan.halo == 2);
    CHECK_OK(region.run(&trial));
    CHECK_OK(region.check(&trial));
    spki_wave_trial_close(&trial);
    spk_wave_destroy(w);
}

TEST(wave, blocks_make_one_file)
{
    enum { HEADER = 5 };
    char path[] = "/tmp/spk-block-XXXXXX";
    const bool first = world(MPI_Comm_rank) == 0;
    FILE *file = first ? fdopen(mkstemp(path), "r") : NULL;
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    spki_random random = {5};
    const medium m = random_medium(7, 9, 13, &random);
    const share s = share_of(&m, NULL);
    float *back = TEST_ARRAY(float, m.cells);
    CHECK_OK(
        spk_mpi_write_block(MPI_COMM_WORLD, &s.block, path, HEADER, sizeof(float), s.model.mu));
    CHECK_OK(spk_mpi_read_block(MPI_COMM_WORLD, &s.block, path, HEADER, sizeof(float), back));
    CHECK(is_part_of(&s.block, back, m.mu));
    CHECK_STATUS(
        spk_mpi_read_block(MPI_COMM_WORLD, &s.block, path, HEADER + 1, sizeof(float), back),
        SPK_BAD_FILE);
    char too_long[250] = "";
    memset(too_long, 'x', sizeof too_long - 1);
    CHECK_STATUS(spk_mpi_read_block(MPI_COMM_WORLD, &s.block, too_long, 0, 4, back), SPK_TOO_LARGE);
    if (file) {
        CHECK(fseek(file, HEADER, SEEK_SET) == 0 &&
              fread(back, sizeof *back, (size_t)m.cells, file) == (size_t)m.cells);
        CHECK(same_floats(back, m.mu, m.cells));
        CHECK(fclose(file) == 0 && unlink(path) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_STATUS(spk_mpi_read_block(MPI_COMM_WORLD, &s.block, path, 0, sizeof(float), back),
                 SPK_IO_ERROR);
    CHECK_MESSAGE(path);
}

TEST(wave, a_write_that_fails_on_one_rank_fails_on_all)
{
    enum { LIMIT = 1 << 24 };
    char path[] = "/tmp/spk-block-XXXXXX";
    const bool first = world(MPI_Comm_rank) == 0;
    CHECK(!first || close(mkstemp(path)) == 0);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    spki_random random = {6};
    const medium m = random_medium(7, 16, 3, &random);
    const share s = share_of(&m, NULL);
    struct rlimit old;
    CHECK(getrlimit(RLIMIT_FSIZE, &old) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(!first || setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, old.rlim_max}) == 0);
    const spk_status status =
        spk_mpi_write_block(MPI_COMM_WORLD, &s.block, path, LIMIT, sizeof(float), s.model.mu);
    CHECK(!first || (setrlimit(RLIMIT_FSIZE, &old) == 0 && unlink(path) == 0));
    CHECK_STATUS(status, SPK_IO_ERROR);
}

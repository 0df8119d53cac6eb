#include <math.h>

#include "lib/mpi/ranks.h"
#include "tests/harness.h"

static spki_ranks *world(void)
{
    spki_ranks *ranks;
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &ranks));
    return ranks;
}

TEST(ranks, extremes_keep_order_and_nan)
{
    spki_ranks *r = world();
    const double last = r->rank == r->size - 1 ? NAN : 1;
    double least[] = {-1.5 - r->rank, r->rank - 0.5, last, -INFINITY};
    double most[] = {-1.5 - r->rank, r->rank - 0.5, -last, INFINITY};
    spki_fold(r, SPKI_LEAST, least, 4);
    spki_fold(r, SPKI_MOST, most, 4);
    CHECK(least[0] == -0.5 - r->size && least[1] == -0.5 && isnan(least[2]) && isinf(least[3]));
    CHECK(most[0] == -1.5 && most[1] == r->size - 1.5 && isnan(most[2]) && isinf(most[3]));
    r->ops->destroy(r);
}

#include "lib/mpi/ranks.h"
#include "lib/region/shared.h"
#include "spkernels/mpi.h"

spk_status spk_mpi_region_share(MPI_Comm comm, spk_region *region)
{
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status == SPK_OK && (status = spki_region_share(region, ranks)) != SPK_OK)
        ranks->ops->destroy(ranks);
    return status;
}

#include <spkernels/mpi.h>
MPI_Comm comm;
int64_t largest_share;
spk_region *region;
spk_run run;
void exchange(int method);

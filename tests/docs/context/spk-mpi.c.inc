#include <spkernels/mpi.h>
MPI_Comm comm;
int rows, cols;
double *b, *x;
spk_matrix *a;

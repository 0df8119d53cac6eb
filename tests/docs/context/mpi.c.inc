#include <spkernels/mpi.h>
int rows, nx, ny, nz;
int64_t *row_ptr, *col;
double *val, *x, *y;
float dx, dy, dz, *density, *lambda, *mu, *vz;
spk_wave_source source;

/* Matrix Market files.
 *
 * The path "-" is standard input or standard output. Gzip input is recognised by its contents, and
 * a path that ends in ".gz" is written compressed. Written values read back bit for bit, in any
 * locale. A file is replaced only once the new one is complete, so a failed write loses nothing.
 * Large files are read and written by as many threads as OpenMP offers.
 */
#ifndef SPKERNELS_IO_H
#define SPKERNELS_IO_H

#include "matrix.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a real, integer or pattern matrix, in coordinate or array format. The triangle of a
 * symmetric or skew-symmetric file is mirrored. spk_matrix_set_values() then takes values in
 * the order of spk_matrix_get_crs(). On failure *out is NULL. */
spk_status spk_matrix_read(const char *path, spk_matrix **out);

/* Writes "coordinate real general". With SPK_SYMMETRIC in `flags` it writes the lower triangle as
 * "symmetric", or returns SPK_NOT_SYMMETRIC if that would lose anything. */
spk_status spk_matrix_write(const char *path, const spk_matrix *a, int flags);

/* Reads a vector, or several as the columns of a dense array: (i, j) is (*values)[i + j * *rows].
 * Release *values with spk_array_free(). On failure it is NULL and both sizes are 0. */
spk_status spk_array_read(const char *path, int *rows, int *cols, double **values);

/* Writes "array real general", with (i, j) taken from values[i + j * rows]. */
spk_status spk_array_write(const char *path, int rows, int cols, const double *values);

/* Accepts NULL. */
void spk_array_free(double *values);

#ifdef __cplusplus
}
#endif

#endif

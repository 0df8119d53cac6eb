#!/bin/sh
# The core knows nothing of MPI, and the module spkernels_mpi mirrors mpi.h.
set -eu
core=$(ldd "$SPK" | sed -n 's/.*libspkernels.so.* => \(.*\) (.*/\1/p')
symbols=$(nm "$core" "$SPK")
if { echo "$symbols" && ldd "$SPK"; } | grep -E ' (P?MPI_|ompi_)|libmpi'; then
    echo 'failed: the core needs MPI' >&2
    exit 1
fi
CC="$CC $MPI_CFLAGS" tests/interfaces/fortran_matches_c.sh spkernels_mpi include/spkernels/mpi.h

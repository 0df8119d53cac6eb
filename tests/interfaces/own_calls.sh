#!/bin/sh
# A program's function does not displace the library's own call to one of the same name.
# shellcheck source=tests/cli/common.sh
. tests/cli/common.sh

library=${SPK_LIBS##*-rpath=}/libspkernels.so
readelf -W --dyn-syms "$library" | awk '$4 == "FUNC" && $7 != "UND" { print $8 }' >functions
grep -q '^iccg_solve' functions
readelf -rW "$library" | awk '{ print $5 }' >bound_at_run_time
if grep -Fxf functions bound_at_run_time; then
    echo 'failed: the loader may bind these to a program' >&2
    exit 1
fi

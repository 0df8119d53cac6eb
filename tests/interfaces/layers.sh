#!/bin/sh
# Dependencies run one way: a folder includes only itself and those above it in the first table of
# docs/architecture.md. A program's main.c stands above all the folders that it joins.
set -eu

grep -r '^ *# *include "' --include='*.[ch]' --include='*.cu' --include='*.cuh' \
    kernels lib tuner cli bench | awk -F '[:"]' '
    # The row of the longest path in the table that begins this one, or 0.
    function row_of(path,    listed, best) {
        for (listed in row)
            if (index(path, listed) == 1 && length(listed) > length(best))
                best = listed
        return best == "" ? 0 : row[best]
    }
    function fail(text) {
        print "failed: " text
        failures++
    }
    NR == FNR {
        section += /^## /
        if (section == 1 && split($0, cell, "`") > 2 && cell[1] == "| ")
            row[cell[2]] = FNR
        next
    }
    !row_of($1) { fail($1 " is in no folder of docs/architecture.md") }
    row_of($3) > row_of($1) && $1 !~ /\/main\.c$/ { fail($1 " includes " $3) }
    END { exit failures || NR == FNR }' docs/architecture.md -

#!/bin/sh
# The Fortran module has every name in the C headers, with the same values, sizes and offsets.
# A program in each language is generated from the headers, and their outputs are compared.
# The arguments name another module and its header.
set -eu
[ -n "$FC" ] || { echo 'skipped: this build has no Fortran' && exit; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
module=${1:-spkernels}
headers=${2:-$(find include/spkernels -name '*.h' ! -name mpi.h)}
echo "$headers" | xargs awk -f tests/interfaces/names.awk >"$work/names"
for kind in function struct member; do grep -q "^$kind " "$work/names"; done

{
    printf '#include <%s.h>\n' stddef stdio
    echo "$headers" | sed 's|include/\(.*\)|#include <\1>|'
    printf '%s\n' '#define SHOW(name, value) printf("%s %lld\n", name, (long long)(value));'
    echo 'int main(void) {'
    while read -r kind name member; do
        case $kind in
        constant) echo "SHOW(\"$name\", $name)" ;;
        struct) echo "SHOW(\"$name\", sizeof($name))" ;;
        member)
            echo "SHOW(\"$name.$member at\", offsetof($name, $member))"
            echo "SHOW(\"$name.$member size\", sizeof((($name *)0)->$member))"
            ;;
        esac
    done <"$work/names"
    echo '}'
} >"$work/show.c"

{
    echo 'use iso_c_binding'
    awk -v module="$module" '$1 != "member" { print "use " module ", only: " $2 }' "$work/names"
    echo 'implicit none'
    awk '$1 == "struct" { print "type(" $2 "), target :: a_" $2 }' "$work/names"
    while read -r kind name member; do
        case $kind in
        constant) echo "print 1, '$name', $name" ;;
        struct) echo "print 1, '$name', sizeof(a_$name)" ;;
        member)
            echo "print 1, '$name.$member at', loc(a_$name%$member) - loc(a_$name)"
            echo "print 1, '$name.$member size', sizeof(a_$name%$member)"
            ;;
        esac
    done <"$work/names"
    printf '%s\n' '1 format (a, 1x, i0)' end
} >"$work/show.f90"

$CC -Iinclude "$work/show.c" -o "$work/c"
$FC -ffree-line-length-none -I"$BUILD/mod" "$work/show.f90" -o "$work/fortran"
"$work/c" >"$work/c.txt"
"$work/fortran" | diff "$work/c.txt" -
echo "$(wc -l <"$work/names") names agree"

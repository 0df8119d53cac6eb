#!/bin/sh
# spk translate: its options, its errors, and the safety of files.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

echo 'int x;' >in.c
spk 0 translate in.c -o out.c --json
is_json
has out '"language": "c"'
has out.c '#line 1 "in.c"'
printf '\357\273\277int x;\r\n' | spk 0 translate - -x c -o - --no-line-markers
cmp -s out in.c || fail 'the text changed'

ln in.c hard.c
ln -s in.c soft.c
for name in in.c hard.c soft.c; do
    spk 2 translate in.c -o $name
    has err 'never overwritten'
done
[ "$(cat in.c)" = 'int x;' ] || fail 'the input changed'

spk 2 translate in.c
spk 2 translate in.txt -o out.c
has err --language
spk 3 translate missing.c -o out.c

printf 'x = &\n!OAT$ name a\n1\n' >bad.f90
spk 3 translate bad.f90 -o new.f90 --json
is_json
has out 'bad.f90:2:1: error: expected'
has err '2 | !OAT$ name a'
[ ! -e new.f90 ] || fail 'an output was left'
spk 3 translate bad.f90 -o out.c
has out.c 'int x;'
printf 'i\0n\0' >wide.c
spk 3 translate wide.c -o out.c
has err UTF-16
head -c 16777217 /dev/zero >large.c
spk 5 translate large.c -o out.c
has err '16 MiB'

printf '      X = 1%70s\n' '+ 2' >long.f
spk 0 translate long.f -o out.f
has err 'long.f:1:79: warning: text past column 72'
spk 0 translate long.f -o out.f --fixed-line-length 132
[ ! -s err ] || fail 'a warning was printed'

# Compilers name the user's file, whatever is in its name.
odd='a"b\c'
echo 'int y = z;' >"$odd.c"
spk 0 translate "$odd.c" -o out.c
! $CC -fsyntax-only out.c 2>err || fail 'an undeclared name compiled'
has err "$odd.c:1:"
if [ -n "$FC" ]; then
    printf 'x = = 1\nend\n' >"$odd.f90"
    spk 0 translate "$odd.f90" -o out.f90
    for preprocess in -cpp -nocpp; do
        ! $FC $preprocess -fsyntax-only out.f90 2>err || fail 'a bad statement compiled'
        has err "$odd.f90:1:"
    done
fi

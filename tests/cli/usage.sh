#!/bin/sh
# Help, mistakes on the command line, and spk info.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

spk 0 --help
has out 'Exit codes'
spk 0 --version
has out 'spk '
for command in solve poisson wave tune report info; do
    spk 0 $command --help
    has out "Usage: spk $command"
    spk 2 $command --no-such-flag --json
    is_json
    has out '"status": "invalid argument"'
    has err '--no-such-flag'
done
spk 0 poisson -h
has out cmrcm

spk 2
spk 2 frobnicate
has err 'unknown command "frobnicate"'
spk 2 --json
is_json
spk 2 solve
has err 'too few arguments'
spk 2 info extra
spk 2 poisson 4 --rtol
has err '--rtol needs a value'
spk 2 poisson 4 --rtol 1e-8x
spk 2 poisson 4 --rtol=-1
spk 2 poisson 4 --rtol nan
spk 2 poisson 4 --threads 0
spk 2 poisson 4 --ordering best
has err cmrcm

# Quotes, a backslash, a newline, a character of two bytes, and a byte that is not UTF-8.
spk 3 solve --json "$(printf 'a"b\\c\nd\303\251\377')"
is_json
has out "$(printf 'a\\"b\\\\c\\u000ad\303\251\\ufffd')"

spk 0 info
has out tuned
has out 'ordering: natural'
spk 0 --json info
is_json
has out '"tuned": '
has out '"spmv": ["'
between cores 1 100000
(export SPK_ISA=none && spk 2 info --json && is_json)

if "$SPK" info >&- 2>err; then fail 'lost output counted as success'; fi

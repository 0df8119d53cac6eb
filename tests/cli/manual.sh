#!/bin/sh
# The man page has a section for each command, and names each option that --help does.
source=$(realpath "$(dirname "$0")/../../man/spk.1")
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
sed 's/\\-/-/g; s/\\f.//g' "$source" >page

spk 0 --help
commands=$(sed -n 's/^  \([a-z][a-z]*\) .*/\1/p' out)
[ -n "$commands" ] || fail 'no command is listed'
for command in $commands; do
    spk 0 "$command" --help
    grep -qw "^\.SS spk $command" page || fail 'man/spk.1 has no section for this command'
    options=$(grep -o -e '--[a-z][a-z0-9-]*' out)
    for option in $options; do
        grep -qE -e "$option([^a-z0-9-]|\$)" page || fail "man/spk.1 lacks $option"
    done
done

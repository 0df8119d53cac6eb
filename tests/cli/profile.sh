#!/bin/sh
# SPK_PROFILE profiles a program that makes no call to the profiler.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

export SPK_PROFILE=1
spk 0 poisson 6 --json
is_json
has err '  iccg_iterations '

export SPK_PROFILE=run-%p.json SPK_PROFILE_COUNTERS=NO_SUCH_EVENT
spk 0 poisson 6 -o x.mtx
[ ! -s err ] || fail "it printed on standard error"
cat run-[0-9]*.json | tr -d '\n' | sed 's/\[  {/[{/; s/,  {/, {/g' >out
is_json
has out '"path": ["spk_write"]'
has out '"counters": {"NO_SUCH_EVENT": null}'

export SPK_PROFILE=csv
spk 0 poisson 6
has err '"iccg_setup/iccg_factor","iccg_factor",1,1,'

export SPK_PROFILE=missing/profile.csv
spk 0 poisson 6
has err 'cannot write the profile to missing/profile.csv'

export SPK_PROFILE=0
spk 0 poisson 6
[ ! -s err ] || fail "it printed on standard error"

#!/bin/sh
# The README's first commands, on the source archive in a new Debian root that has no compiler.
# It needs root, debootstrap and a mirror: DEBIAN_MIRROR, or else the one that apt uses here.
set -eu
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
    echo 'failed: this test needs root and debootstrap' >&2
    exit 1
fi
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# shellcheck disable=SC2016 # apt fills in this field
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
# shellcheck disable=SC2016 # these backquotes are Markdown's
commands=$(sed -n '/^```sh$/,/^```$/{/^```$/q; /^```/!p}' README.md)
: "${mirror:?apt knows no Debian mirror; set DEBIAN_MIRROR}" "${commands:?the README has none}"

make -s dist ARCHIVE="$root/source.tar.gz"
debootstrap --variant=minbase "${DEBIAN_SUITE:-bookworm}" "$root" "$mirror"
mkdir "$root/source"
tar -xzf "$root/source.tar.gz" -C "$root/source" --strip-components=1

# The shell's -e overlooks a failure before "&&", so each line is checked as a whole.
printf '%s\n' "$commands" | while IFS= read -r line; do
    echo "== $line"
    # The mount ends with the namespace, however the command does.
    unshare --mount-proc="$root/proc" chroot "$root" env -i -C /source HOME=/root \
        PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -c "$line" </dev/null
done
echo passed

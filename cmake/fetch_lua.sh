#!/usr/bin/env bash
# Puts Lua 5.4's source, with the distribution's fixes, in the folder that it is given. It asks the system's own apt
# mirrors for the source package, with lists of its own, so it needs no root and changes nothing on the system.
set -euo pipefail

target=$1
for tool in apt-get dpkg-source; do
    command -v "$tool" >/dev/null && continue
    echo "fetch_lua.sh: there is no $tool; it comes with Debian's apt and dpkg-dev" >&2
    exit 1
done

mkdir -p "$(dirname "$target")"
work=$(realpath "$(mktemp -d "$target.XXXXXX")")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/parts"

# Other vendors' repositories are left out: they have no Lua, and their keys are not the system's.
# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-${VERSION_CODENAME:-sid}}")
# shellcheck disable=SC2016
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
    grep -E " ($release|oldstable|stable|testing|unstable|sid)(-security|-updates)? (main|universe)$" |
    sort -u >"$work/sources.list" || true

apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o "Dir::Etc::sourceparts=$work/parts"
    -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update || echo "fetch_lua.sh: not every list could be fetched; trying the others" >&2
(cd "$work" && "${apt[@]}" source lua5.4 >/dev/null)
rm -rf "$target"
mv "$work"/lua5.4-*/src "$target"
# Debian's luaconf.h includes this, which only Debian's own build writes. It names a folder of C modules.
printf '#define DEB_HOST_MULTIARCH "%s"\n' "$(dpkg-architecture -qDEB_HOST_MULTIARCH)" >"$target/lua5.4-deb-multiarch.h"

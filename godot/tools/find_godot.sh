#!/usr/bin/env bash
# Prints the path of a Godot 4: the one in $GODOT, else on the PATH, else under build/tools. If there is none, it
# unpacks Debian sid's there with all its libraries, which needs no root and changes nothing on the system.
# Exits with 77 when no Godot 4 can be had.
set -euo pipefail

OLDEST_MINOR=5
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/tools

say() { printf 'find_godot.sh: %s\n' "$*" >&2; }

suits() {
    [[ $("$1" --headless --version 2>/dev/null | tail -n 1) =~ ^4\.([0-9]+) ]] && ((BASH_REMATCH[1] >= OLDEST_MINOR))
}

# With apt's state in a folder of its own, and an empty status, so that every library comes along.
unpack() {
    local work=$1 mirror package
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages' 'Label: Debian' | head -n 1)
    [[ -n $mirror ]] || return 1
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/parts" "$work/godot"
    touch "$work/status"
    echo "deb $mirror sid main" >"$work/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o "Dir::Etc::sourceparts=$work/parts"
        -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    "${apt[@]}" update || return 1
    "${apt[@]}" install -y --download-only --no-install-recommends godot || return 1
    for package in "$work"/cache/archives/*.deb; do
        dpkg-deb -x "$package" "$work/godot" || return 1
    done
    cat >"$work/godot/godot" <<'END'
#!/bin/sh
# Starts Godot on the libraries that were unpacked with it.
root=$(dirname "$(readlink -f "$0")")
for loader in "$root"/usr/lib/*/ld-linux*.so.*; do break; done
libraries=$(dirname "$loader")
exec "$loader" --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
END
    chmod +x "$work/godot/godot"
    rm -rf "$tools/godot"
    mv "$work/godot" "$tools/godot"
}

if [[ -n ${GODOT:-} ]]; then
    if ! suits "$GODOT"; then
        say "GODOT is $GODOT, which is no Godot 4.$OLDEST_MINOR or later; name one, or unset it"
        exit 1
    fi
    command -v "$GODOT"
    exit
fi
for godot in godot godot4 "$tools/godot/godot"; do
    if suits "$godot"; then
        command -v "$godot"
        exit
    fi
done
if command -v apt-get >/dev/null; then
    say "unpacking Godot from Debian sid into build/tools/godot"
    mkdir -p "$tools"
    work=$(mktemp -d "$tools/godot.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    if unpack "$work" >&2 && suits "$tools/godot/godot"; then
        echo "$tools/godot/godot"
        exit
    fi
fi
say "no Godot 4.$OLDEST_MINOR or later can be had; put one on the PATH, or name it in GODOT"
exit 77

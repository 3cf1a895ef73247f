#!/usr/bin/env bash
# Runs frames.gd in a new project. The CMake target godot_bench calls it.
# usage: run.sh GODOT ADDON_FOLDER BASELINE_LIBRARY
set -euo pipefail

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
mkdir "$project/addons" "$project/.godot"
cp -r "$2" "$project/addons/retick"
cp "$(dirname "${BASH_SOURCE[0]}")/frames.gd" "$project"
echo "config_version=5" >"$project/project.godot"
printf 'res://%s.gdextension\n' addons/retick/retick baseline >"$project/.godot/extension_list.cfg"
cat >"$project/baseline.gdextension" <<END
[configuration]
entry_symbol = "retick_godot_init"
compatibility_minimum = "4.5"
[libraries]
linux = "$3"
END
# A fixed rate keeps Godot from sleeping. After a script's error it would run for ever.
export XDG_DATA_HOME=$project/.home
timeout 600 "$1" --headless --no-header --fixed-fps 60 --path "$project" --script frames.gd |
    grep --line-buffered "^godot "

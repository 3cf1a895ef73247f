#!/usr/bin/env bash
# Runs every case of retick-bench on its defaults. The trace case runs once for each trace in RETICK_TRACES.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
shopt -s nullglob

bench=build/release/retick-bench
folder=${RETICK_TRACES:-../shared/traces}

run_traces() {
    local packed unpacked traces=("$folder"/*.trace.xz)
    ((${#traces[@]} > 0)) || echo "trace: skipped, since $folder has no *.trace.xz; set RETICK_TRACES"
    mkdir -p build/traces
    for packed in "${traces[@]}"; do
        unpacked=build/traces/$(basename "$packed" .xz)
        xz --decompress --stdout -- "$packed" >"$unpacked"
        printf '%s: ' "$(basename "$unpacked")"
        "$bench" trace "$unpacked"
    done
}

cases=$("$bench" --list)
for name in $cases; do
    if [[ $name == trace ]]; then run_traces; else "$bench" "$name"; fi
done

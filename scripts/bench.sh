#!/usr/bin/env bash
# Runs every case of retick-bench as docs/reference/performance.md lists them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
shopt -s nullglob

bench=build/release/retick-bench

run_traces() {
    local packed unpacked traces=(bench/traces/*.trace.xz ../shared/traces/mocap*.trace.xz)
    [[ -z ${RETICK_TRACES:-} ]] || traces=("$RETICK_TRACES"/*.trace.xz)
    ((${#traces[@]} > 0)) || echo "trace: skipped, since $RETICK_TRACES has no *.trace.xz"
    mkdir -p build/traces
    for packed in "${traces[@]}"; do
        unpacked=build/traces/$(basename "$packed" .xz)
        xz --decompress --stdout -- "$packed" >"$unpacked"
        printf '%s: ' "$(basename "$unpacked")"
        case $packed in
        */asteroids.trace.xz) "$bench" trace "$unpacked" --position-step 0.01 --rotation-error 0.2 --ack-lag 3 ;;
        *) "$bench" trace "$unpacked" ;;
        esac
    done
}

# Runs the case once for each line of options on standard input.
run_each() {
    local options
    while read -r -a options; do
        printf '%s: ' "${options[*]}"
        "$bench" "$1" "${options[@]}"
    done
}

run_ticks() {
    run_each tick <<'CASES'
--scene flying --bodies 1000
--scene flying --bodies 10000
--scene floor --bodies 1000
--scene heap --bodies 1000
--scene flying --bodies 10000 --workers 2
--scene floor --bodies 1000 --workers 2
--scene heap --bodies 1000 --workers 2
CASES
}

run_fanouts() {
    run_each fanout <<'CASES'
--clients 128 --bodies 1000 --moving 100 --cap 1
--clients 128 --bodies 1000 --moving 100
--clients 128 --bodies 1000 --moving 10 --cap 1 --visible 100 --predict 1
--clients 128 --bodies 1000 --moving 10 --cap 1 --visible 100 --predict 1 --crowd 16
--clients 128 --bodies 1000 --moving 100 --cap 1 --workers 2
--clients 128 --bodies 1000 --moving 100 --workers 2
--clients 128 --bodies 1000 --moving 10 --cap 1 --visible 100 --predict 1 --workers 2
--clients 128 --bodies 1000 --moving 10 --cap 1 --visible 100 --predict 1 --crowd 16 --workers 2
--clients 128 --bodies 1000 --moving 10
--clients 128 --bodies 10000 --moving 1
--clients 26 --bodies 1000 --visible 100
--clients 260 --bodies 10000 --visible 100
--clients 256 --bodies 10000 --visible 500 --predict 1
CASES
    node bench/fanout_colyseus.mjs "$bench"
}

cases=$("$bench" --list)
for name in $cases; do
    case $name in
    trace) run_traces ;;
    tick) run_ticks ;;
    fanout) run_fanouts ;;
    capacity) python3 bench/capacity.py "$bench" build/release/retick ;;
    prediction) node bench/browser.mjs "$bench" ;;
    *) "$bench" "$name" ;;
    esac
done
echo "Lua, against its own interpreter:"
python3 bench/lua_cost.py build/release/retick build/release/tests/stock_lua
if [[ -n ${GODOT:-} ]]; then
    cmake --build --preset release --target godot_bench
else
    echo "godot: skipped, since GODOT names no Godot 4"
fi

#!/usr/bin/env bash
# Runs examples/cubes on real UDP over a bad link: a server and four bots, on a free port of this machine.
# With a display it opens a window to play in, until that is closed; without, it runs 10 s.
# usage: scripts/demo.sh [SECONDS]. RETICK names the program, by default build/release/retick.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
retick=${RETICK:-$root/build/release/retick}
project=$root/examples/cubes
display=${DISPLAY:-}${WAYLAND_DISPLAY:-}
seconds=${1:-}
[[ -n $display ]] || seconds=${seconds:-10}
bots=4
client_flags=(--rtt 150 --loss 5)
[[ -z $seconds ]] || client_flags+=(--seconds "$seconds")

logs=$(mktemp -d)
clean_up() {
    local job
    for job in $(jobs -pr); do kill "$job" 2>/dev/null || true; done
    wait
    rm -r "$logs"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

give_up() {
    echo "demo: $1" >&2
    cat "$logs/server" >&2
    exit 1
}

: >"$logs/server"
"$retick" "$project" --server --port any >>"$logs/server" 2>&1 &
server=$!
port=
while [[ -z $port ]]; do
    kill -0 "$server" 2>/dev/null || give_up "the server didn't start"
    sleep 0.1
    port=$(sed -n 's/^listening on .*, port \([0-9]*\)$/\1/p' "$logs/server")
done

echo "examples/cubes: a server on UDP port $port and $bots bots, at 150 ms and 5% loss${seconds:+, for $seconds s}"
pids=()
for ((bot = 0; bot < bots; bot++)); do
    "$retick" "$project" --bot --port "$port" "${client_flags[@]}" >"$logs/bot$bot" 2>&1 &
    pids+=("$!")
done

if [[ -n $display ]]; then
    echo "Roll with W, A, S and D. F3 shows the network at work, and F1 the other keys."
    "$retick" "$project" --connect --port "$port" "${client_flags[@]}" ||
        give_up "the window failed; to run without one: DISPLAY= WAYLAND_DISPLAY= ./build.sh demo"
    kill "${pids[@]}" 2>/dev/null || true
fi

for ((bot = 0; bot < bots; bot++)); do
    wait "${pids[bot]}" || give_up "a bot failed: $(cat "$logs/bot$bot")"
done
kill "$server" 2>/dev/null || give_up "the server stopped early"
wait "$server" || give_up "the server failed"
grep -h '^client [0-9]*:' "$logs"/bot* | sort

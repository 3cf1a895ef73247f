#!/usr/bin/env bash
# Runs each fuzzer of build/fuzz, one at a time, or only those named. Given SECONDS, each goes on from its last corpus.
# Given `brief`, each starts from its seeds alone and makes the same runs every time.
set -euo pipefail

# A few seconds' worth.
declare -A BRIEF_RUNS=([client]=400 [cooked]=20000 [http3]=50000 [lua]=2000 [monitor]=200 [project]=2000
    [recording]=500 [reload]=300 [server]=400 [token]=5000 [websocket]=2000)

length=${1:-60}
(($# == 0)) || shift
if [[ ! $length =~ ^([1-9][0-9]*|brief)$ ]]; then
    echo "usage: ./build.sh fuzz [SECONDS | brief] [NAME...]" >&2
    exit 2
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
names=("$@")
if (($# == 0)); then
    for program in build/fuzz/fuzz-*; do names+=("${program#build/fuzz/fuzz-}"); done
fi

# The default quarantine, and the entropic schedule, would each cost more than a match does.
export ASAN_OPTIONS=quarantine_size_mb=32 UBSAN_OPTIONS=print_stacktrace=1
common=(-entropic=0 -len_control=0 -timeout=60 -close_fd_mask=3)

shopt -s nullglob
status=0
mkdir -p build/fuzz/findings
for name in "${names[@]}"; do
    if [[ ! -x build/fuzz/fuzz-$name ]]; then
        echo "there is no fuzzer \"$name\"; fuzz/CMakeLists.txt lists them" >&2
        exit 2
    fi
    log=build/fuzz/$name.log
    flags=("${common[@]}" -artifact_prefix="build/fuzz/findings/$name-")
    seeds=("fuzz/seeds/$name"/*)
    ((${#seeds[@]} == 0)) || flags+=(-seed_inputs="$(IFS=, && echo "${seeds[*]}")")
    case $name in
    monitor | project | token) flags+=(-max_len=2048) ;;
    recording) flags+=(-max_len=4096) ;;
    *) flags+=(-max_len=1024) ;;
    esac
    if [[ $length == brief ]]; then
        # Traced comparisons hold addresses, which differ from run to run.
        flags+=(-seed=1 -runs="${BRIEF_RUNS[$name]}" -use_cmp=0 -use_memmem=0)
    else
        mkdir -p "build/fuzz/corpus/$name"
        flags+=(-max_total_time="$length" "build/fuzz/corpus/$name")
    fi
    if "build/fuzz/fuzz-$name" "${flags[@]}" >"$log" 2>&1; then
        echo "$name: $(grep DONE "$log")"
    else
        tail -n 60 "$log"
        echo "$name failed; to repeat it: build/fuzz/fuzz-$name $(sed -n 's/.*Test unit written to //p' "$log")"
        status=1
    fi
done
exit $status

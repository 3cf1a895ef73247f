#!/usr/bin/env bash
# Runs each fuzzer of build/fuzz for SECONDS, one at a time, or only those named. Each goes on from its last corpus.
set -euo pipefail

seconds=${1:-60}
(($# == 0)) || shift
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: ./build.sh fuzz [SECONDS [NAME...]]" >&2
    exit 2
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
names=("$@")
if (($# == 0)); then
    for program in build/fuzz/fuzz-*; do names+=("${program#build/fuzz/fuzz-}"); done
fi

status=0
mkdir -p build/fuzz/findings
for name in "${names[@]}"; do
    if [[ ! -x build/fuzz/fuzz-$name ]]; then
        echo "there is no fuzzer \"$name\"; fuzz/CMakeLists.txt lists them" >&2
        exit 2
    fi
    log=build/fuzz/$name.log
    corpus=build/fuzz/corpus/$name
    mkdir -p "$corpus"
    if UBSAN_OPTIONS=print_stacktrace=1 "build/fuzz/fuzz-$name" -max_total_time="$seconds" -max_len=1024 -len_control=0 \
        -timeout=60 -artifact_prefix="build/fuzz/findings/$name-" "$corpus" >"$log" 2>&1; then
        echo "$name: $(tail -n 1 "$log")"
    else
        tail -n 60 "$log"
        echo "$name failed; to repeat it: build/fuzz/fuzz-$name $(sed -n 's/.*Test unit written to //p' "$log")"
        status=1
    fi
done
exit $status

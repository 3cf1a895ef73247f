#!/usr/bin/env bash
# Checks the libraries in build/windows, and with `wine` runs programs that link them. `./build.sh windows` calls it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=x86_64-w64-mingw32
BUILD=build/windows
SODIUM=build/tools/win-64/Library
NATIVE=build/release/tests
GAME=(-Iexamples/own_physics examples/own_physics/{game,physics}.c)

fail() {
    echo "windows: $*" >&2
    exit 1
}

# Together the DLLs export the functions of their headers, and nothing else.
check_exports() {
    local declared exported
    declared=$(printf '#include "retick/%s.h"\n' retick udp | $TOOLS-gcc -E -P -Iinclude -x c - | tr '\n' ' ' |
        grep -oP '\bextern [^;(]*?\K\brtk_\w+(?=\()' | sort)
    exported=$($TOOLS-objdump -p $BUILD/libretick_{ease,core,udp}.dll | grep -oP '^\t\[ *\d+\] \K\w+$' | sort)
    diff <(echo "$declared") <(echo "$exported") || fail "the headers (<) and the DLLs (>) differ"
    echo "windows: the DLLs export the $(wc -l <<<"$exported") functions of their headers, and nothing else"
}

# Any other would be one more file that a game must ship.
check_imports() {
    local others
    others=$($TOOLS-objdump -p $BUILD/libretick_{ease,core,udp}.dll | grep -oP 'DLL Name: \K.*' |
        grep -viE '^(kernel32|msvcrt|ws2_32|libsodium|libretick_\w+)\.dll$' || true)
    [[ -z $others ]] || fail "the DLLs need $others"
}

link() { $TOOLS-gcc -std=c17 -O2 -ffp-contract=off -Wall -Werror -Wno-psabi -Iinclude -o "$BUILD/$1.exe" "${@:2}"; }

link_programs() {
    link exchange_shared tests/windows/exchange.c "${GAME[@]}" $BUILD/lib/libretick_{udp,core,ease}.dll.a
    link exchange_static tests/windows/exchange.c "${GAME[@]}" $BUILD/lib/libretick_{udp,core,ease}.a \
        $SODIUM/lib/libsodium.lib -lws2_32
    link golden_pucks tests/golden/pucks.c "${GAME[@]}" $BUILD/lib/libretick_{core,ease}.dll.a
    link golden_numbers tests/web/golden.c -Isrc -Itests $BUILD/src/libretick_{core,ease}_internal.a \
        $BUILD/src/libretick_helpers.a
    cp $SODIUM/bin/libsodium.dll $BUILD
    echo "windows: programs link with the static libraries and with the DLLs"
}

run() { if [[ $1 == *.exe ]]; then wine "$@"; else "$@"; fi; }

play() {
    local server port
    exec 3< <(run "$1")
    server=$!
    read -r port <&3 || fail "$1 didn't start"
    run "$2" "${port%$'\r'}" || fail "$2 failed as the client of $1"
    wait "$server" || fail "$1 failed as the server of $2"
    echo "windows: ${1##*/} served ${2##*/}"
}

run_programs() {
    local program hashes
    export WINEPREFIX=$PWD/build/tools/wine WINEDEBUG=-all
    for program in golden_numbers golden_pucks; do
        hashes=$(run $BUILD/$program.exe | tr -d '\r') || fail "$program.exe failed"
        [[ $hashes == "$($NATIVE/$program)" ]] || fail "$program gives $hashes, and on Linux $($NATIVE/$program)"
        echo "windows: $program gives $hashes, as on Linux"
    done
    play $BUILD/exchange_shared.exe $BUILD/exchange_static.exe
    play $BUILD/exchange_static.exe $NATIVE/windows_exchange
    play $NATIVE/windows_exchange $BUILD/exchange_shared.exe
    wineserver --wait
}

check_exports
check_imports
link_programs
[[ ${1:-} != wine ]] || run_programs

#!/usr/bin/env bash
# Installs what is missing, then builds, tests or runs Retick. The CMake presets do the work, and work without it.
set -euo pipefail

# Debian 12 package names.
BUILD_PACKAGES="cmake ninja-build g++ pkg-config libsodium-dev dpkg-dev libtomlplusplus-dev libjansson-dev
    libassimp-dev libtinygltf-dev libmeshoptimizer-dev libdraco-dev libstb-dev
    libwebsockets-dev libcmocka-dev libcglm-dev zlib1g-dev libsqlite3-dev python3 ca-certificates"
WINDOW_PACKAGES="libsdl2-dev libepoxy-dev libwebp-dev libsndfile1-dev libgl1-mesa-dri fonts-dejavu-core"
TEST_PACKAGES="chromium firefox-esr xvfb xdotool python3-dissononce xz-utils qemu-user gcc-aarch64-linux-gnu
    libc6-dev-arm64-cross groff-base gltfpack draco webp"
LINT_PACKAGES="git clang-format clang-tidy lua-check shellcheck flake8 mypy"
TRANSPORT_PACKAGES="libngtcp2-dev libngtcp2-crypto-gnutls-dev libnghttp3-dev libgnutls28-dev"
WEB_PACKAGES="clang lld lld-19 wasi-libc libclang-rt-dev-wasm32 libc++-dev-wasm32"
NODE_PACKAGES="nodejs npm"
BENCH_PACKAGES="xz-utils"
FUZZ_PACKAGES="clang libclang-rt-dev"
DEB_PACKAGES="file"
GODOT_PACKAGES="patchelf"
WINDOWS_PACKAGES="cmake ninja-build pkg-config gcc-mingw-w64-x86-64-win32 ca-certificates"
GODOT_WINDOWS_PACKAGES="g++-mingw-w64-x86-64-posix"
WINE_PACKAGES="wine wine64"
WINDOWS_SODIUM_VERSION=1.0.20
JOLT_PACKAGE="jolt-physics=5.5.0"

USAGE="usage: ./build.sh [COMMAND]
  (none)            build build/release/retick and build/release/retick-bench
  server            build build/server/retick, which has no window
  demo              play examples/cubes on a bad network
  web               build the program, the browser's package and the page that a server serves
  package [server]  make a .deb and a tarball in build/packages, with or without the window
  test [ARG...]     run the tests, optimised and then under the sanitizers; ARGs go to ctest
  lint [FILE...]    check format, warnings, clang-tidy, Lua, TypeScript, Python, shell scripts and layers
  fuzz [SECONDS]    run each fuzzer that long, 60 by default, or \"brief\" for a fixed few runs; names may follow
  windows [wine]    build the core and UDP for Windows with MinGW; with wine, run them under it too
  godot [test]      make the add-on for Godot 4 and its zip in build/godot; with test, run its tests in Godot
  godot windows     the same, with a library for Windows too, from MinGW and Jolt's source
  godot bench       time the add-on's frame against the same frame in C
  freeze            bring the lists of the public interface up to date, and store this release's files
  bench             run every benchmark"

say() { printf 'build.sh: %s\n' "$*" >&2; }

install_packages() {
    local wanted package missing=() as_root=()
    read -r -d '' -a wanted <<<"$*" || true
    if ! command -v dpkg-query >/dev/null; then
        say "this system has no apt; install its equivalents of: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
            exit 1
        fi
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update || say "the package lists could not be updated; trying those at hand"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

install_jolt() {
    local prefixes prefix tool
    IFS=: read -r -a prefixes <<<".deps:${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        [[ ! -f $prefix/include/Jolt/Jolt.h ]] || return 0
    done
    for tool in micromamba mamba conda; do
        command -v "$tool" >/dev/null || continue
        say "installing $JOLT_PACKAGE from conda-forge into .deps with $tool"
        # The tool wants an empty folder. install_lua_source comes next.
        rm -rf .deps/lua
        # Without its dependencies, so that conda's C++ runtime doesn't shadow the compiler's own.
        "$tool" create -q -y -p "$PWD/.deps" --override-channels -c conda-forge --no-deps "$JOLT_PACKAGE" && return
        say "$tool could not install Jolt"
    done
    say "CMake will download Jolt's source and build it, unless it finds Jolt installed"
}

install_lua_source() {
    [[ ! -f .deps/lua/lua.h ]] || return 0
    say "fetching Lua's source with apt into .deps/lua"
    cmake/fetch_lua.sh .deps/lua || say "CMake will try again, unless RETICK_LUA_SOURCE names Lua 5.4's source"
}

# conda-forge's libsodium for Windows has no pkg-config file, so this writes one.
install_windows_sodium() {
    local prefix=$PWD/build/tools/win-64 tool
    [[ ! -f $prefix/libsodium.pc ]] || return 0
    if ! tool=$(command -v micromamba || command -v mamba || command -v conda); then
        say "libsodium for Windows comes from conda-forge; put micromamba, mamba or conda on the PATH"
        exit 1
    fi
    say "installing libsodium for Windows from conda-forge into build/tools/win-64"
    CONDA_SUBDIR=win-64 "$tool" create -q -y -p "$prefix" --override-channels -c conda-forge --no-deps \
        "libsodium=$WINDOWS_SODIUM_VERSION"
    cat >"$prefix/libsodium.pc" <<END
Name: libsodium
Description: conda-forge's build for Windows
Version: $WINDOWS_SODIUM_VERSION
Cflags: -I\${pcfiledir}/Library/include
Libs: -L\${pcfiledir}/Library/lib -lsodium
END
}

# Takes the packages that a command needs beyond those of the build.
prepare() {
    install_packages "$BUILD_PACKAGES" "$WINDOW_PACKAGES" "$TRANSPORT_PACKAGES" "$@"
    install_jolt
    install_lua_source
    if command -v ccache >/dev/null; then
        export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    fi
}

# The tools in package.json, for the browser tests, lint and the web build. A Node.js on the PATH is left as it is.
install_node_modules() {
    command -v npm >/dev/null || install_packages "$NODE_PACKAGES"
    local stamp=node_modules/.installed
    [[ ! $stamp -nt package.json || ! $stamp -nt web/package.json ]] || return 0
    say "installing the tools in package.json with npm"
    npm install --ignore-scripts --loglevel=error
    touch "$stamp"
}

# Installing Debian's prometheus package would start its server, so only the one program is taken from it.
install_promtool() {
    ! command -v promtool >/dev/null && [[ ! -x build/tools/promtool ]] || return 0
    if ! command -v apt-get >/dev/null; then
        say "this system has no apt; put Prometheus's promtool on the PATH"
        return
    fi
    say "unpacking promtool from Debian's prometheus package into build/tools"
    mkdir -p build/tools
    (
        cd build/tools
        apt-get -q download prometheus
        dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=3 ./usr/bin/promtool
        rm prometheus_*.deb
    )
}

configure() { cmake --preset "$@" --log-level=WARNING >/dev/null; }

build() {
    configure "$1"
    cmake --build --preset "$1"
}

# Returns 77 when no Godot 4 can be had. It sets GODOT.
build_godot_addon() {
    GODOT=$(godot/tools/find_godot.sh) || return
    export GODOT
    install_packages "$GODOT_PACKAGES"
    cmake --preset release --log-level=WARNING -DRETICK_GODOT="$GODOT" >/dev/null &&
        cmake --build --preset release --target godot_addon
}

cd "$(dirname "${BASH_SOURCE[0]}")"
command=${1:-build}
(($# == 0)) || shift
if (($# > 0)) && [[ $command =~ ^(build|server|web|freeze|bench)$ ]]; then
    say "$command takes no arguments"$'\n'"$USAGE"
    exit 2
fi

case $command in
build)
    prepare
    build release
    ;;
server)
    WINDOW_PACKAGES=""
    prepare
    build server
    ;;
demo)
    prepare
    configure release
    cmake --build --preset release --target retick
    exec scripts/demo.sh "$@"
    ;;
web)
    prepare "$WEB_PACKAGES"
    install_node_modules
    configure release
    cmake --build --preset release --target retick
    exec scripts/web.sh
    ;;
package)
    case $* in
    "") preset=release ;;
    server) preset=server WINDOW_PACKAGES="" ;;
    *)
        say "package takes only \"server\""$'\n'"$USAGE"
        exit 2
        ;;
    esac
    prepare "$DEB_PACKAGES" "$WEB_PACKAGES"
    install_node_modules
    scripts/web.sh
    configure "$preset"
    cmake --build --preset "$preset" --target retick_installed
    cpack --config "build/$preset/CPackConfig.cmake" -B build/packages
    rm -r build/packages/_CPack_Packages
    ;;
test)
    prepare "$TEST_PACKAGES" "$WEB_PACKAGES"
    install_node_modules
    scripts/web.sh
    cmake --build build/web --target programs
    install_promtool
    for preset in release sanitize; do
        build "$preset"
        # Tests with real sockets mostly wait, so two more than there are processors keep those busy.
        ctest --preset "$preset" --parallel "$(($(nproc) + 2))" "$@"
    done
    if (($# == 0)); then
        build races
        ctest --preset races --parallel "$(nproc)"
    fi
    ;;
lint)
    prepare "$LINT_PACKAGES" "$WEB_PACKAGES"
    install_node_modules
    scripts/web.sh configure
    # The whole project includes generated headers. Named files can be checked while others don't compile.
    if [[ $* == "" || $* == --quick ]]; then
        configure release -DRETICK_WERROR=ON
        cmake --build --preset release
    else
        configure release
    fi
    if [[ $* == "" || $* == --quick || $* == *godot/* ]]; then
        build_godot_addon || (($? == 77))
    fi
    exec python3 scripts/lint.py "$@"
    ;;
fuzz)
    prepare "$FUZZ_PACKAGES"
    configure fuzz
    cmake --build build/fuzz --target fuzzers
    exec scripts/fuzz.sh "$@"
    ;;
windows)
    if [[ $* != "" && $* != wine ]]; then
        say "windows takes only \"wine\""$'\n'"$USAGE"
        exit 2
    fi
    install_packages "$WINDOWS_PACKAGES"
    install_windows_sodium
    build windows
    if (($# > 0)); then
        prepare "$WINE_PACKAGES"
        configure release
        cmake --build --preset release --target windows_exchange golden_numbers golden_pucks
    fi
    exec scripts/windows.sh "$@"
    ;;
godot)
    if [[ ! $* =~ ^(windows|bench|test( .*)?)?$ ]]; then
        say "godot takes only \"windows\", \"bench\", or \"test\" and then the names of tests"$'\n'"$USAGE"
        exit 2
    fi
    prepare
    build_godot_addon
    case ${1:-} in
    test) exec python3 godot/tests/run.py "${@:2}" ;;
    bench) exec cmake --build --preset release --target godot_bench ;;
    windows)
        install_packages "$GODOT_WINDOWS_PACKAGES"
        install_windows_sodium
        cmake --preset godot-windows --log-level=WARNING -DRETICK_GODOT="$GODOT" >/dev/null
        cmake --build --preset godot-windows
        ;;
    esac
    ;;
freeze)
    prepare "$WEB_PACKAGES"
    install_node_modules
    configure release
    cmake --build --preset release --target freeze
    ;;
bench)
    prepare "$BENCH_PACKAGES" "$WEB_PACKAGES"
    install_node_modules
    scripts/web.sh
    cmake --build build/web --target prediction
    build release
    build_godot_addon || (($? == 77))
    exec scripts/bench.sh
    ;;
help | -h | --help)
    echo "$USAGE"
    ;;
*)
    say "there is no command \"$command\""$'\n'"$USAGE"
    exit 2
    ;;
esac

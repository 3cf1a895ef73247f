#!/usr/bin/env bash
# Builds the npm package's files in web/dist and, unless it is given "package", the page in build/web/page.
# Given "configure", it only writes build/web's commands, for lint.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PWD/node_modules/.bin:$PATH

cmake -S web -B build/web -G Ninja --toolchain "$PWD/web/wasi.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING --no-warn-unused-cli >/dev/null
[[ ${1:-} != configure ]] || exit 0
cmake --build build/web
rm -rf web/dist
tsc -p web/tsconfig.package.json
cp build/web/{retick,retick-physics,retick-game,jolt}.wasm web/dist/
cp LICENSE build/web/LICENSE.{Lua,cglm} web/dist/
cp node_modules/jolt-physics/LICENSE web/dist/LICENSE.jolt
[[ ${1:-} != package ]] || exit 0

# retick.js is the whole package in one file, for this page and for any other that has no bundler.
page=build/web/page
bundle=(esbuild --bundle --minify --format=esm --target=es2022 --log-level=warning)
mkdir -p $page
"${bundle[@]}" web/dist/index.js --outfile=$page/retick.js
# stage.js draws for a server that sends no scripts, and is fetched only then.
bundle+=(--alias:retick=./retick.js --external:./retick.js)
"${bundle[@]}" web/page/main.ts --outfile=$page/page.js --external:./stage.js --loader:.{glsl,vert,frag}=text
"${bundle[@]}" web/page/plain/stage.ts --outfile=$page/stage.js
cp web/page/index.html web/page/page.css build/web/{retick,retick-physics,retick-game,jolt}.wasm $page/
for name in three jolt-physics libsodium-sumo libsodium-wrappers-sumo; do
    printf '%s\n\n%s\n\n' "$name" "$(cat "node_modules/$name/LICENSE")"
done >$page/licenses.txt
for name in Lua cglm; do printf '%s\n\n%s\n\n' $name "$(cat build/web/LICENSE.$name)"; done >>$page/licenses.txt
# A server sends these to browsers that accept them, and compresses nothing while it runs.
find $page -type f ! -name '*.gz' -exec gzip --best --keep --force --no-name {} +

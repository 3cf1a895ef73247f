# The core as WebAssembly. scripts/web.sh configures this folder by itself, with the toolchain in wasi.cmake.
cmake_minimum_required(VERSION 3.25)
project(retick_web LANGUAGES C)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
include(${root}/cmake/targets.cmake)
file(STRINGS ${root}/CMakeLists.txt version REGEX "^project\\(")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version ${version})
set(CMAKE_EXECUTABLE_SUFFIX .wasm)

# src/cipher.ts supplies what link/cipher.h declares.
file(GLOB core_sources CONFIGURE_DEPENDS ${root}/src/*/*.c ${root}/src/*/*/*.c)
list(REMOVE_ITEM core_sources ${root}/src/link/cipher.c)
add_library(core OBJECT ${core_sources})
retick_source_target(core)
target_include_directories(core PUBLIC ${root}/include ${root}/src)
target_compile_definitions(core PRIVATE RETICK_VERSION="${version}")
target_compile_options(core PUBLIC -mbulk-memory -mnontrapping-fptoint -msign-ext)
# With the stack first, an overflow traps instead of overwriting data. With any other level than -O0, clang
# passes the result through a wasm-opt that it finds on the PATH, which refuses a stripped module's features.
target_link_options(core PUBLIC -O0
    -mexec-model=reactor LINKER:--import-undefined,-z,stack-size=1048576,--strip-all
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:BESIDE_JOLT>>>:LINKER:--stack-first>")
include(jolt/jolt.cmake)

add_executable(retick core/client.c core/physics.c core/world.c)
retick_source_target(retick)
target_link_libraries(retick PRIVATE core)
# These public calls take no structs, so src/core.ts calls them as they are.
set(exports malloc free rtk_update rtk_receive rtk_flush rtk_connect rtk_disconnect rtk_peer_world rtk_local_client
    rtk_set_credentials
    rtk_set_input rtk_get_drawn rtk_avatar rtk_find rtk_exists rtk_has rtk_get rtk_set rtk_input_of rtk_pressed
    rtk_current_tick rtk_is_replaying rtk_world_schema rtk_schema_count rtk_schema_name rtk_schema_size)
list(TRANSFORM exports PREPEND LINKER:--export=)
target_link_options(retick PRIVATE ${exports})

add_executable(retick-physics core/client.c core/physics.c core/world.c)
retick_source_target(retick-physics)
retick_link_physics(retick-physics)
target_compile_definitions(retick-physics PRIVATE WEB_PHYSICS)
target_link_options(retick-physics PRIVATE ${exports})

include(game/game.cmake)

add_executable(golden ${root}/tests/web/golden.c)
retick_target(golden)
target_include_directories(golden PRIVATE ${root}/tests)
target_link_libraries(golden PRIVATE core)
target_link_options(golden PRIVATE LINKER:--export=golden_maths,--export=golden_codec)

include(${root}/tests/web/backend/backend.cmake)
if(TARGET programs)
    include(${root}/tests/web/lua/lua.cmake)
endif()

# Physics in WebAssembly: jolt.wasm, and `retick_link_physics`, which makes a module that web/src/jolt.ts links to it.
# docs/contributing/browser-physics.md says how this works, and why.

enable_language(CXX)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(WASM_LINKER NAMES wasm-ld-21 wasm-ld-20 wasm-ld-19 wasm-ld REQUIRED DOC "lld 18 or later, for --table-base")
set(prefixes $ENV{CMAKE_PREFIX_PATH})
string(REPLACE ":" ";" prefixes "${prefixes}")
find_path(JOLT_HEADERS Jolt/Jolt.h HINTS ${root}/.deps ${prefixes} PATH_SUFFIXES include
    PATHS ${root}/build/release/_deps/jolt-src REQUIRED DOC "The folder that holds Jolt 5.5.0's Jolt/Jolt.h")

set(here ${CMAKE_CURRENT_LIST_DIR})
set(package ${root}/node_modules/jolt-physics)
set(bindings ${here}/bound.hpp ${here}/getters.hpp ${here}/replacements.cpp)
add_custom_command(OUTPUT jolt.wasm
    COMMAND Python3::Interpreter ${here}/prepare.py ${package} jolt.wasm ${bindings}
    DEPENDS ${here}/prepare.py ${bindings} ${package}/dist/jolt-physics.wasm.wasm)
add_custom_target(jolt ALL DEPENDS jolt.wasm)

# The options that the package was built with, which decide the layout of Jolt's classes.
add_library(jolt_settings INTERFACE)
target_include_directories(jolt_settings INTERFACE ${root}/adapters/jolt ${here})
target_include_directories(jolt_settings SYSTEM INTERFACE ${here}/include ${JOLT_HEADERS})
target_compile_definitions(jolt_settings INTERFACE
    JPH_PLATFORM_WASM JPH_CROSS_PLATFORM_DETERMINISTIC JPH_OBJECT_LAYER_BITS=32 JPH_DISABLE_CUSTOM_ALLOCATOR JPH_NO_DEBUG)
target_compile_options(jolt_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fignore-exceptions;-fno-threadsafe-statics;-fnew-alignment=8>")

file(GLOB adapter_sources CONFIGURE_DEPENDS ${root}/adapters/jolt/*.cpp)
list(REMOVE_ITEM adapter_sources ${root}/adapters/jolt/library.cpp)
file(GLOB own_sources CONFIGURE_DEPENDS ${here}/*.cpp)
add_library(physics OBJECT ${adapter_sources} ${root}/adapters/jolt/entry.c ${own_sources})
retick_target(physics)
target_link_libraries(physics PRIVATE core jolt_settings)
# These files define Jolt's own members, and so reach its private ones.
target_compile_options(physics PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-access-control;-Wno-invalid-offsetof>")
target_precompile_headers(physics PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${root}/adapters/jolt/prelude.hpp>")
set_source_files_properties(${root}/adapters/jolt/entry.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# Links the core and the adapter. The module's data and stack lie just above where Jolt's heap begins, and its functions
# follow Jolt's 2,416 in the table, and 16 slots for replacements.cpp.
function(retick_link_physics target)
    target_link_libraries(${target} PRIVATE core physics)
    target_link_options(${target} PRIVATE -fuse-ld=${WASM_LINKER}
        LINKER:--import-memory,--import-table,--global-base=1179648,--table-base=2432,--export=__heap_base)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX BESIDE_JOLT ON)
    add_dependencies(${target} jolt)
endfunction()

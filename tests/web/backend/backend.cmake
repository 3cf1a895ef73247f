# The backend's tests and a benchmark as WebAssembly, which web/CMakeLists.txt builds as the target `programs`. run.mjs runs them.

set(backend ${CMAKE_CURRENT_LIST_DIR})
# Only that header is copied, since the system's folder has the wrong libc.
find_file(CMOCKA_HEADER cmocka.h PATHS /usr/include /usr/local/include)
if(NOT CMOCKA_HEADER)
    return()
endif()
configure_file(${CMOCKA_HEADER} cmocka/cmocka.h COPYONLY)

add_library(program_support OBJECT EXCLUDE_FROM_ALL ${backend}/cmocka.c ${backend}/start.c ${root}/tests/jolt/rig.c)
retick_target(program_support)
target_link_libraries(program_support PUBLIC core)
target_include_directories(program_support PUBLIC ${root}/tests)
target_include_directories(program_support SYSTEM PUBLIC ${backend}/include ${PROJECT_BINARY_DIR}/cmocka)
target_compile_definitions(program_support PUBLIC _GNU_SOURCE _UINTPTR_T RETICK_SHARED_DIR="")
add_custom_target(programs)

function(retick_wasm_program name)
    add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
    retick_target(${name})
    retick_link_physics(${name})
    target_link_libraries(${name} PRIVATE program_support jolt_settings)
    add_dependencies(programs ${name})
endfunction()

# Adoption needs an engine's own Jolt, workers need threads, and the welding is compared with a function that only the
# native one has.
file(GLOB suite CONFIGURE_DEPENDS ${root}/tests/jolt/test_*.c ${root}/tests/jolt/test_*.cpp ${backend}/test_*.cpp)
list(FILTER suite EXCLUDE REGEX "test_adoption|test_weld|test_workers")
foreach(source IN LISTS suite)
    cmake_path(GET source STEM name)
    retick_wasm_program(${name} ${source})
endforeach()
target_link_options(test_allocation PRIVATE LINKER:--wrap=_Znwm)
retick_wasm_program(scenes ${backend}/scenes.c ${root}/tests/support/match.c ${root}/tests/support/counting_allocator.c)
retick_wasm_program(exhaust ${backend}/exhaust.c)

# WASI has no clock of CPU time, but run.mjs gives that for any clock.
retick_wasm_program(prediction ${root}/bench/browser/main.c ${root}/bench/bench.c ${root}/bench/cube_field.c
    ${root}/bench/prediction.c)
target_compile_definitions(prediction PRIVATE CLOCK_PROCESS_CPUTIME_ID=CLOCK_MONOTONIC)

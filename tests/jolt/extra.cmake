# The rig that these tests share, and Jolt itself for those that play an engine or count its memory.

add_library(test_jolt_rig STATIC ${CMAKE_CURRENT_LIST_DIR}/rig.c)
retick_target(test_jolt_rig)
target_link_libraries(test_jolt_rig PUBLIC test_settings retick::jolt)
foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE test_jolt_rig)
endforeach()
target_link_libraries(test_jolt_adoption PRIVATE Jolt::Jolt)
target_link_libraries(test_jolt_capacity PRIVATE Jolt::Jolt)
target_link_libraries(test_jolt_workers PRIVATE retick::threads)
target_link_libraries(test_jolt_weld PRIVATE Jolt::Jolt)
target_include_directories(test_jolt_weld PRIVATE ${PROJECT_SOURCE_DIR}/adapters/jolt)
target_link_options(test_jolt_allocation PRIVATE LINKER:--wrap=_Znwm)

find_program(QEMU_X86_64 qemu-x86_64)
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
if(QEMU_X86_64 AND JPH_USE_AVX2 IN_LIST jolt_definitions AND CMAKE_BUILD_TYPE STREQUAL "Release")
    add_test(NAME jolt/old_processor COMMAND ${QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:test_jolt_joints>)
    set_tests_properties(jolt/old_processor PROPERTIES PASS_REGULAR_EXPRESSION "AVX2, which this processor lacks")
endif()

add_test(NAME jolt/fetch COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/jolt_fetch
    -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_LIST_DIR}/fetch.cmake)

# The same programs as WebAssembly, under Node. Those that `./build.sh test` hasn't built are skipped, and
# tests/web/backend/backend.cmake says why it never builds three of them.
set(backend ${PROJECT_SOURCE_DIR}/tests/web/backend)
add_executable(jolt_scenes ${backend}/scenes.c)
retick_target(jolt_scenes)
target_link_libraries(jolt_scenes PRIVATE test_support)
find_program(NODE node)
if(NODE AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    set(run ${NODE} ${backend}/run.mjs)
    set(programs ${PROJECT_SOURCE_DIR}/build/web)
    list(TRANSFORM folder_targets REPLACE "^test_jolt_" "" OUTPUT_VARIABLE topics)
    foreach(topic IN LISTS topics ITEMS layout)
        add_test(NAME jolt/browser_${topic} COMMAND ${run} ${programs}/test_${topic}.wasm)
    endforeach()
    add_test(NAME jolt/browser_bits COMMAND sh -c [[
        native=$("$1") || exit 1; shift; browser=$("$@") || exit
        printf 'native:\n%s\nbrowser:\n%s\n' "$native" "$browser"; test "$native" = "$browser"
        ]] sh $<TARGET_FILE:jolt_scenes> ${run} ${programs}/scenes.wasm)
    add_test(NAME jolt/browser_memory COMMAND ${run} ${programs}/exhaust.wasm)
    set_tests_properties(jolt/browser_memory PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped"
        PASS_REGULAR_EXPRESSION "took 1024 MB.*RangeError: Retick is out of memory at [0-9]+ MB")
    foreach(topic IN LISTS topics ITEMS layout bits)
        set_tests_properties(jolt/browser_${topic} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
endif()

# The rig that these tests share, and Jolt itself for those that play an engine or count its memory.

add_library(test_jolt_rig STATIC ${CMAKE_CURRENT_LIST_DIR}/rig.c)
retick_target(test_jolt_rig)
target_link_libraries(test_jolt_rig PUBLIC test_settings retick::jolt)
foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE test_jolt_rig)
endforeach()
target_link_libraries(test_jolt_adoption PRIVATE Jolt::Jolt)
target_link_libraries(test_jolt_capacity PRIVATE Jolt::Jolt)
target_link_options(test_jolt_allocation PRIVATE LINKER:--wrap=_Znwm)

find_program(QEMU_X86_64 qemu-x86_64)
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
if(QEMU_X86_64 AND JPH_USE_AVX2 IN_LIST jolt_definitions AND CMAKE_BUILD_TYPE STREQUAL "Release")
    add_test(NAME jolt/old_processor COMMAND ${QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:test_jolt_joints>)
    set_tests_properties(jolt/old_processor PROPERTIES PASS_REGULAR_EXPRESSION "AVX2, which this processor lacks")
endif()

add_test(NAME jolt/fetch COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/jolt_fetch
    -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_LIST_DIR}/fetch.cmake)

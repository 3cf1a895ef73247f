# Loading the libraries and a plug-in on a processor without AVX2, and the fixture that these tests share.

find_program(QEMU_X86_64 qemu-x86_64)
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
if(QEMU_X86_64 AND RETICK_SHARED AND JPH_USE_AVX2 IN_LIST jolt_definitions AND CMAKE_BUILD_TYPE STREQUAL "Release")
    add_library(binding_plugin MODULE ${CMAKE_CURRENT_LIST_DIR}/plugin.c)
    retick_target(binding_plugin)
    target_link_libraries(binding_plugin PRIVATE retick_jolt_static)
    add_executable(binding_editor ${CMAKE_CURRENT_LIST_DIR}/editor.c)
    retick_target(binding_editor)
    target_link_libraries(binding_editor PRIVATE ${CMAKE_DL_LIBS})
    set(load $<TARGET_FILE:binding_editor> $<TARGET_FILE:retick_core_shared> $<TARGET_FILE:retick_jolt_shared>
        $<TARGET_FILE:binding_plugin>)
    set(refused "[^\n]*CPU ISA level is lower than required\n")
    add_test(NAME binding/old_processor COMMAND ${QEMU_X86_64} -cpu Nehalem ${load})
    set_tests_properties(binding/old_processor PROPERTIES
        PASS_REGULAR_EXPRESSION "loaded\n${refused}${refused}the editor lives")
    add_test(NAME binding/new_processor COMMAND ${load})
    set_tests_properties(binding/new_processor PROPERTIES
        PASS_REGULAR_EXPRESSION "loaded\nloaded\nloaded\nthe editor lives")
endif()

add_library(test_binding_pair STATIC ${CMAKE_CURRENT_LIST_DIR}/pair.c)
retick_target(test_binding_pair)
target_link_libraries(test_binding_pair PUBLIC test_support)
foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE test_binding_pair)
endforeach()

if(RETICK_SHARED)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    add_test(NAME binding/libraries COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/test_libraries.py
        $<TARGET_FILE:retick_core_shared> $<TARGET_FILE:retick_ease_shared>)
endif()

target_link_libraries(test_compat_sizes PRIVATE retick::token)
foreach(adapter IN ITEMS websocket webtransport)
    string(TOUPPER HAS_${adapter} macro)
    target_compile_definitions(test_compat_sizes PRIVATE ${macro}=$<TARGET_EXISTS:retick::${adapter}>)
    retick_link_present(test_compat_sizes PRIVATE retick::${adapter})
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(compat_scripts ${PROJECT_SOURCE_DIR}/scripts/compat)
get_property(shared_libraries GLOBAL PROPERTY RETICK_NAMES)
list(TRANSFORM shared_libraries REPLACE ".+" "retick_\\0_shared")

# The lists are of a whole build, with 64-bit pointers.
if(TARGET retick AND TARGET retick::websocket AND TARGET retick::webtransport AND RETICK_SHARED
        AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    add_custom_target(freeze
        COMMAND Python3::Interpreter -B ${compat_scripts}/lists.py write ${PROJECT_BINARY_DIR}
        COMMAND Python3::Interpreter -B ${compat_scripts}/store.py $<TARGET_FILE:retick>
        DEPENDS retick ${shared_libraries} USES_TERMINAL VERBATIM)
    add_test(NAME compat/lists COMMAND Python3::Interpreter -B ${compat_scripts}/lists.py check ${PROJECT_BINARY_DIR})
    add_test(NAME compat/breaks COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/test_breaks.py)
    set_tests_properties(compat/breaks PROPERTIES ENVIRONMENT PYTHONPATH=${compat_scripts})
endif()

if(TARGET retick)
    add_executable(stored_minimal ${CMAKE_CURRENT_LIST_DIR}/stored/0.1.0/examples/minimal/main.c)
    retick_target(stored_minimal)
    target_compile_definitions(stored_minimal PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(stored_minimal PRIVATE retick::core retick::jolt retick::udp)
    add_test(NAME compat/stored
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/test_stored.py $<TARGET_FILE:retick>
            $<TARGET_FILE:stored_minimal>)
    set_tests_properties(compat/stored PROPERTIES ENVIRONMENT PYTHONPATH=${compat_scripts})
endif()

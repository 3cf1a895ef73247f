# The other builds have no sanitizers, so once is enough.
if(TARGET own_physics_game AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    add_executable(golden_pucks ${CMAKE_CURRENT_LIST_DIR}/pucks.c)
    add_executable(golden_numbers ${PROJECT_SOURCE_DIR}/tests/web/golden.c)
    foreach(target IN ITEMS golden_pucks golden_numbers)
        retick_target(${target})
        target_link_libraries(${target} PRIVATE test_settings own_physics_game)
    endforeach()
    find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME golden/compilers COMMAND ${SYSTEM_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/test_compilers.py
        ${PROJECT_BINARY_DIR}/golden $<TARGET_FILE:golden_numbers> $<TARGET_FILE:golden_pucks>)
    set_tests_properties(golden/compilers PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endif()

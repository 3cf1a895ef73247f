target_link_libraries(test_admission_gate PRIVATE retick::token)
if(TARGET retick)
    add_test(NAME admission/tokens COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_tokens.mjs $<TARGET_FILE:retick>)
    find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME admission/independent_client
        COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/test_independent_client.py $<TARGET_FILE:retick>)
endif()

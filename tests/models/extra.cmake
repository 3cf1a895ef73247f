if(TARGET retick)
    find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME models/files
        COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/test_files.py $<TARGET_FILE:retick>)
    add_test(NAME models/heights
        COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/test_heights.py $<TARGET_FILE:retick>)
endif()

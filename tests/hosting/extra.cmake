if(TARGET retick)
    foreach(topic IN ITEMS agones rejoin server)
        add_test(NAME hosting/${topic} COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_${topic}.mjs $<TARGET_FILE:retick>)
    endforeach()
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    foreach(topic IN ITEMS process_one readers store watch)
        add_test(NAME hosting/${topic}
            COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/test_${topic}.py $<TARGET_FILE:retick>)
        set_tests_properties(hosting/${topic} PROPERTIES
            ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts/compat SKIP_RETURN_CODE 77)
    endforeach()
    # build.sh unpacks promtool there, unless it is on the PATH.
    set_tests_properties(hosting/server PROPERTIES
        ENVIRONMENT_MODIFICATION "PATH=path_list_append:${PROJECT_SOURCE_DIR}/build/tools")
endif()

if(TARGET retick)
    foreach(topic IN ITEMS agones server)
        add_test(NAME hosting/${topic} COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_${topic}.mjs $<TARGET_FILE:retick>)
    endforeach()
    # build.sh unpacks promtool there, unless it is on the PATH.
    set_tests_properties(hosting/server PROPERTIES
        ENVIRONMENT_MODIFICATION "PATH=path_list_append:${PROJECT_SOURCE_DIR}/build/tools")
endif()

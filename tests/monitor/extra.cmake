if(TARGET retick)
    foreach(topic IN ITEMS page requests)
        add_test(NAME monitor/${topic} COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_${topic}.mjs $<TARGET_FILE:retick>)
    endforeach()
    # Its browser takes two of ctest's places. It runs under the sanitizers too, as no other test has the monitor
    # connect, host, or turn the pages of its lists.
    set_tests_properties(monitor/page PROPERTIES PROCESSORS 2)
endif()

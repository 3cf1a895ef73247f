if(TARGET retick)
    add_test(NAME recording/replay COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_replay.mjs $<TARGET_FILE:retick>)
endif()

if(TARGET retick)
    add_test(NAME recording/replay COMMAND node ${CMAKE_CURRENT_LIST_DIR}/test_replay.mjs $<TARGET_FILE:retick>)
endif()
# With assertions, even a few clients' snapshots are shared among the workers.
target_link_libraries(test_recording_tape PRIVATE asserting_core retick::threads)

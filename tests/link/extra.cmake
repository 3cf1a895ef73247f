pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_library(test_link_rig STATIC ${CMAKE_CURRENT_LIST_DIR}/rig.c)
retick_target(test_link_rig)
target_link_libraries(test_link_rig PUBLIC test_support)
foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE test_link_rig)
endforeach()
target_link_libraries(test_link_noise_vector PRIVATE PkgConfig::JANSSON)

add_executable(link_echo_server ${CMAKE_CURRENT_LIST_DIR}/echo_server.c)
retick_target(link_echo_server)
target_link_libraries(link_echo_server PRIVATE test_settings retick::udp)
# The system's Python comes first, since that is where its package manager puts dissononce.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME link/independent_client
    COMMAND ${SYSTEM_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/test_independent_client.py $<TARGET_FILE:link_echo_server>)

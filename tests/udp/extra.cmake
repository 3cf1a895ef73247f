# The same tests again, on the POSIX calls that systems other than Linux use.
file(GLOB udp_sources ${PROJECT_SOURCE_DIR}/adapters/udp/*.c)
add_executable(test_udp_portable ${CMAKE_CURRENT_LIST_DIR}/test_sockets.c support/counting_allocator.c ${udp_sources})
retick_target(test_udp_portable)
target_compile_definitions(test_udp_portable PRIVATE RETICK_UDP_PORTABLE)
target_link_libraries(test_udp_portable PRIVATE test_settings retick::core)
add_test(NAME udp/portable COMMAND test_udp_portable)

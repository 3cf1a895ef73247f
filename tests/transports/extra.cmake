# These tests need both optional adapters.
if(NOT TARGET retick::websocket OR NOT TARGET retick::webtransport)
    foreach(target IN LISTS folder_targets)
        string(REPLACE "test_transports_" "transports/" test ${target})
        set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
        set_tests_properties(${test} PROPERTIES DISABLED ON)
    endforeach()
    return()
endif()

add_library(transports_harbour STATIC ${CMAKE_CURRENT_LIST_DIR}/harbour.c ${CMAKE_CURRENT_LIST_DIR}/quic_client.c)
retick_target(transports_harbour)
target_link_libraries(transports_harbour PUBLIC
    test_support retick::websocket retick::webtransport retick_adapter_common PkgConfig::QUIC)
foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE transports_harbour)
endforeach()
target_compile_definitions(test_transports_program PRIVATE
    UDP_ONLY_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/retick_udp_only")
if(NOT TARGET retick)
    set_tests_properties(transports/program PROPERTIES DISABLED ON)
endif()

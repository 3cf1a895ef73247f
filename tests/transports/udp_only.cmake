# The program as it is without the optional transports. app/CMakeLists.txt includes this, since it has the libraries.
# Only the two files that differ are compiled again, as copies, so that lint still sees the full ones.
add_executable(retick_udp_only)
add_dependencies(retick_udp_only retick)
foreach(name IN ITEMS endpoint.c browser.c)
    configure_file(${name} udp_only/${name} COPYONLY)
    target_sources(retick_udp_only PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/udp_only/${name})
endforeach()
retick_source_target(retick_udp_only)
get_target_property(libraries retick LINK_LIBRARIES)
list(REMOVE_ITEM libraries retick::websocket retick::webtransport)
target_link_libraries(retick_udp_only PRIVATE
    "$<FILTER:$<TARGET_OBJECTS:retick>,EXCLUDE,retick.dir/[./]*(endpoint|browser).c.o>" ${libraries})
target_include_directories(retick_udp_only PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(retick_udp_only PRIVATE _GNU_SOURCE HAS_WEBSOCKET=0 HAS_WEBTRANSPORT=0)
set_target_properties(retick_udp_only PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# The browser's C is compiled natively too, so that lint covers it.
add_library(web_bridge OBJECT ${PROJECT_SOURCE_DIR}/web/core/client.c ${PROJECT_SOURCE_DIR}/web/core/world.c
    ${PROJECT_SOURCE_DIR}/web/core/physics.c)
retick_source_target(web_bridge)
target_link_libraries(web_bridge PRIVATE retick::core)

if(NOT TARGET retick OR NOT TARGET retick::websocket OR NOT TARGET retick::webtransport)
    return()
endif()
foreach(name IN ITEMS golden plain_server)
    add_executable(web_${name} ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
    retick_target(web_${name})
    target_link_libraries(web_${name} PRIVATE test_settings retick::websocket)
endforeach()

# test_prediction.mjs preloads it into the program.
add_library(web_stepped_clock MODULE ${CMAKE_CURRENT_LIST_DIR}/prediction/stepped_clock.c)
retick_target(web_stepped_clock)
target_compile_definitions(web_stepped_clock PRIVATE _GNU_SOURCE)

# These need `./build.sh web`, and are skipped without it. tests/transports has the adapters under the sanitizers.
find_program(NODE node)
if(NODE AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    foreach(topic IN ITEMS package browser page messages examples rejoin physics site firefox game game_examples prediction)
        add_test(NAME web/${topic}
            COMMAND sh -c [[test -f "$1" || exit 77; shift; exec "$@"]] sh ${PROJECT_SOURCE_DIR}/build/web/page/page.js
                ${NODE} ${CMAKE_CURRENT_LIST_DIR}/test_${topic}.mjs)
        set_tests_properties(web/${topic} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT RETICK_BUILD=${PROJECT_BINARY_DIR})
    endforeach()
    # A browser takes two of ctest's places, so four places hold two browsers. web/examples has two of its own.
    set_tests_properties(web/browser web/page web/messages web/rejoin web/physics web/site web/firefox web/prediction
        PROPERTIES PROCESSORS 2)
    set_tests_properties(web/examples PROPERTIES PROCESSORS 3)
endif()

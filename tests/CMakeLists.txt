# Each FOLDER/test_TOPIC.c or .cpp is the program test_FOLDER_TOPIC, and the ctest FOLDER/TOPIC.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_settings INTERFACE PkgConfig::CMOCKA m)
target_compile_definitions(test_settings INTERFACE
    _GNU_SOURCE
    RETICK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    RETICK_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared"
    RETICK_PROGRAM="${PROJECT_BINARY_DIR}/retick"
    RETICK_BENCH_PROGRAM="${PROJECT_BINARY_DIR}/retick-bench")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c support/*.cpp)
add_library(test_support STATIC ${support_sources})
retick_target(test_support)
target_link_libraries(test_support PUBLIC test_settings)
retick_link_present(test_support PUBLIC retick::lua retick::jolt retick::udp retick::core PkgConfig::SODIUM)

# What the preset `races` builds: the programs of the tests workers/* and */workers.
add_custom_target(tests_of_workers)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c */test_*.cpp)
foreach(source IN LISTS sources)
    string(REGEX MATCH "^(.+)/test_(.+)\\.c(pp)?$" matched ${source})
    set(folder ${CMAKE_MATCH_1})
    set(topic ${CMAKE_MATCH_2})
    set(target test_${folder}_${topic})
    add_executable(${target} ${source})
    retick_target(${target})
    if(folder STREQUAL "base" OR folder STREQUAL "ease")
        # These link nothing else, which shows that retick::ease stands alone.
        target_sources(${target} PRIVATE support/counting_allocator.c)
        target_link_libraries(${target} PRIVATE test_settings retick::ease)
    else()
        target_link_libraries(${target} PRIVATE test_support)
    endif()
    add_test(NAME ${folder}/${topic} COMMAND ${target})
    set_tests_properties(${folder}/${topic} PROPERTIES SKIP_RETURN_CODE 77)
    if(folder STREQUAL "workers" OR topic STREQUAL "workers")
        add_dependencies(tests_of_workers ${target})
    endif()
    list(APPEND targets_of_${folder} ${target})
endforeach()

# A folder's extra.cmake adds what only its tests need. `folder_targets` lists their programs.
file(GLOB extras CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */extra.cmake)
foreach(extra IN LISTS extras)
    cmake_path(GET extra PARENT_PATH folder)
    set(folder_targets ${targets_of_${folder}})
    include(${CMAKE_CURRENT_SOURCE_DIR}/${extra})
endforeach()

# The longest tests start first, in this order, so that a first run doesn't end with one of them running alone. Their
# time-out leaves room for a slow machine.
get_directory_property(tests TESTS)
set(cost 1000)
foreach(test IN ITEMS app/examples app/games golden/compilers swarm/long_match monitor/page web/examples web/messages
        web/prediction web/browser web/page swarm/seeds app/course install/fetch_content app/picture app/files
        compat/lists docs/tutorial)
    if(test IN_LIST tests)
        set_tests_properties(${test} PROPERTIES COST ${cost} TIMEOUT 1800)
    endif()
    math(EXPR cost "${cost} - 1")
endforeach()

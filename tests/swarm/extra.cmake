# The swarm always runs with assertions. In a build without them it links these objects ahead of the libraries, whose
# own are then never taken. The codec and the easing have none, and are the slowest to compile, so they are shared.
if(RETICK_ASSERTS)
    add_library(asserting_core INTERFACE)
else()
    file(GLOB_RECURSE asserting_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
    list(FILTER asserting_sources EXCLUDE REGEX "/src/(codec|ease)/[^/]*$")
    add_library(asserting_core OBJECT ${asserting_sources})
    retick_source_target(asserting_core)
    set_target_properties(asserting_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_compile_definitions(asserting_core PUBLIC RETICK_ASSERTS PRIVATE RETICK_VERSION="${PROJECT_VERSION}")
    target_include_directories(asserting_core PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(asserting_core PRIVATE PkgConfig::SODIUM)
endif()

add_library(swarm STATIC swarm/changes.c
    swarm/game.c swarm/greed.c swarm/lists.c swarm/joints.c swarm/meddle.c swarm/riders.c swarm/secrets.c
    swarm/shapes.c swarm/trains.c swarm/water.c swarm/witness.c swarm/swarm.c)
retick_target(swarm)
target_link_libraries(swarm PUBLIC test_settings retick::jolt retick::core)

add_executable(retick-swarm swarm/main.c)
retick_target(retick-swarm)
target_link_libraries(retick-swarm PRIVATE asserting_core swarm retick::threads)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    add_test(NAME swarm/seeds COMMAND retick-swarm 1 40)
else()
    add_test(NAME swarm/seeds COMMAND retick-swarm 1 200)
endif()
add_dependencies(tests_of_workers retick-swarm)
add_test(NAME swarm/workers COMMAND retick-swarm 1 20)
set_tests_properties(swarm/workers PROPERTIES ENVIRONMENT SWARM_WORKERS=3 PROCESSORS 2)
# Seeds that reach rare states, in the games without FEATURE_CUSTODY or any later one.
foreach(seed IN ITEMS 440 444 557 980 1693 1858)
    add_test(NAME swarm/seed_${seed} COMMAND retick-swarm ${seed} 1)
    set_tests_properties(swarm/seed_${seed} PROPERTIES ENVIRONMENT SWARM_WITHOUT_FEATURES=0xfff80000)
endforeach()

foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE asserting_core swarm)
endforeach()
target_link_libraries(test_swarm_backend_order PRIVATE retick::threads)

# grep counts the lines that hold a failed assertion's message, and prints no count for a file that it can't read.
add_test(NAME swarm/has_assertions COMMAND grep -c "assertion failed" $<TARGET_FILE:retick-swarm>)
add_test(NAME swarm/library_has_assertions_only_if_asked
    COMMAND grep -c "assertion failed" $<TARGET_FILE:retick_core_static>)
set_tests_properties(swarm/library_has_assertions_only_if_asked PROPERTIES
    PASS_REGULAR_EXPRESSION "^$<IF:$<BOOL:${RETICK_ASSERTS}>,[1-9],0>")

foreach(function IN ITEMS stream_receiver_store receiver_packet arrivals_accept departures_add replica_receive
        grid_snap_all timeline_drop_before send_scratch_redact secrecy_redact_member secrecy_hears secrecy_showed
        secrecy_conceals visibility_forget sender_can_see)
    target_link_options(test_swarm_plants PRIVATE LINKER:--wrap=${function})
endforeach()

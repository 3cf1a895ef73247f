add_library(swarm STATIC swarm/game.c swarm/greed.c swarm/meddle.c swarm/riders.c swarm/secrets.c
    swarm/witness.c swarm/swarm.c)
retick_target(swarm)
target_link_libraries(swarm PUBLIC test_settings retick::jolt retick::core)

add_executable(retick-swarm swarm/main.c)
retick_target(retick-swarm)
target_link_libraries(retick-swarm PRIVATE swarm)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    add_test(NAME swarm/seeds COMMAND retick-swarm 1 40)
else()
    add_test(NAME swarm/seeds COMMAND retick-swarm 1 200)
endif()
# Seeds that reach rare states, in the games without FEATURE_CUSTODY or any later one.
foreach(seed IN ITEMS 440 444 557 980 1693 1858)
    add_test(NAME swarm/seed_${seed} COMMAND retick-swarm ${seed} 1)
    set_tests_properties(swarm/seed_${seed} PROPERTIES ENVIRONMENT SWARM_WITHOUT_FEATURES=0xfff80000)
endforeach()

foreach(target IN LISTS folder_targets)
    target_link_libraries(${target} PRIVATE swarm)
endforeach()
foreach(function IN ITEMS stream_receiver_store receiver_packet arrivals_accept departures_add replica_receive
        grid_unpack timeline_drop_before send_scratch_redact secrecy_redact_member secrecy_hears secrecy_showed
        secrecy_conceals visibility_forget sender_can_see)
    target_link_options(test_swarm_plants PRIVATE LINKER:--wrap=${function})
endforeach()

# The game is a library, so that tests can run it on a faulty backend too. Neither links Jolt.
add_library(own_physics_game STATIC game.c physics.c)
retick_source_target(own_physics_game)
target_include_directories(own_physics_game PUBLIC .)
target_link_libraries(own_physics_game PUBLIC retick::core m)

add_executable(own_physics main.c)
retick_source_target(own_physics)
target_link_libraries(own_physics PRIVATE own_physics_game)

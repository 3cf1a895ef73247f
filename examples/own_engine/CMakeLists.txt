# The engine is a library, so that tests can run it with a hook missing too.
add_library(own_engine_game STATIC actors.cpp content.cpp engine.cpp landscape.cpp)
retick_source_target(own_engine_game)
target_include_directories(own_engine_game PUBLIC .)
target_link_libraries(own_engine_game PUBLIC retick::core retick::jolt PRIVATE Jolt::Jolt)

add_executable(own_engine main.cpp)
retick_source_target(own_engine)
target_link_libraries(own_engine PRIVATE own_engine_game)

add_executable(minimal main.c)
retick_source_target(minimal)
target_compile_definitions(minimal PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(minimal PRIVATE retick::core retick::jolt retick::udp)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(retick-bench ${sources})
retick_source_target(retick-bench)
target_include_directories(retick-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(retick-bench PRIVATE _GNU_SOURCE)
retick_link_present(retick-bench PRIVATE retick::jolt Jolt::Jolt retick::threads retick::udp retick::core PkgConfig::SODIUM)
target_link_libraries(retick-bench PRIVATE m)

# A library of its own, so that Jolt's instruction sets don't reach the other cases and their baselines.
add_library(bench_whole_world STATIC baseline/whole_world.cpp)
retick_source_target(bench_whole_world)
target_link_libraries(bench_whole_world PRIVATE retick::core Jolt::Jolt)
target_link_libraries(retick-bench PRIVATE bench_whole_world)

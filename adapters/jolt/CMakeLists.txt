# retick::jolt. Jolt is linked privately, so that its instruction sets don't reach the code that uses this.

include(${PROJECT_SOURCE_DIR}/cmake/jolt.cmake)

add_library(retick_jolt STATIC
    backend.cpp bodies.cpp edges.cpp engine.cpp entry.c joints.cpp pairs.cpp placement.cpp queries.cpp shapes.cpp
    slots.cpp solver.cpp step.cpp)
add_library(retick::jolt ALIAS retick_jolt)
retick_source_target(retick_jolt)
target_link_libraries(retick_jolt PUBLIC retick::core PRIVATE Jolt::Jolt)
target_precompile_headers(retick_jolt PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp>")
set_source_files_properties(entry.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_library(retick_jolt_startup OBJECT startup.c)
    retick_source_target(retick_jolt_startup)
    target_link_libraries(retick_jolt_startup PRIVATE Jolt::Jolt)
    set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    target_sources(retick_jolt INTERFACE "$<${is_program}:$<TARGET_OBJECTS:retick_jolt_startup>>")
endif()

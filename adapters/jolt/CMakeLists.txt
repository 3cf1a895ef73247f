# retick::jolt. Jolt is linked privately, so that its instruction sets don't reach the code that uses this.

include(${PROJECT_SOURCE_DIR}/cmake/jolt.cmake)

retick_library(jolt ABOUT "Physics for Retick, from Jolt"
    SOURCES backend.cpp bodies.cpp capacity.cpp drives.cpp engine.cpp entry.c joints.cpp library.cpp listener.cpp
        pairs.cpp paths.cpp placement.cpp queries.cpp seams.cpp shapes.cpp slots.cpp solver.cpp stacks.cpp
        step.cpp submersion.cpp sweep.cpp weld.cpp
    USES core LIBRARIES Jolt::Jolt CXX)
target_precompile_headers(retick_jolt PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp>")
set_source_files_properties(entry.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_library(retick_jolt_startup OBJECT startup.c)
    retick_source_target(retick_jolt_startup)
    target_link_libraries(retick_jolt_startup PRIVATE Jolt::Jolt)
    set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    foreach(target IN ITEMS retick_jolt retick_jolt_static retick_jolt_shared)
        target_sources(${target} INTERFACE "$<BUILD_INTERFACE:$<${is_program}:$<TARGET_OBJECTS:retick_jolt_startup>>>")
    endforeach()
endif()

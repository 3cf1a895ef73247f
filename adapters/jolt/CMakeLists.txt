# retick::jolt. Jolt is linked privately, so that its instruction sets don't reach the code that uses this.

include(${PROJECT_SOURCE_DIR}/cmake/jolt.cmake)

retick_library(jolt ABOUT "Physics for Retick, from Jolt"
    SOURCES backend.cpp bodies.cpp broad_phase.cpp capacity.cpp drives.cpp engine.cpp entry.c jobs.cpp joints.cpp
        library.cpp listener.cpp neighbours.cpp pairs.cpp paths.cpp placement.cpp queries.cpp seams.cpp shapes.cpp
        slots.cpp solver.cpp stacks.cpp step.cpp submersion.cpp sweep.cpp weld.cpp
    USES core LIBRARIES Jolt::Jolt CXX)
target_precompile_headers(retick_jolt PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp>")
set_source_files_properties(entry.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # On a processor without AVX2, the first lets a program say so, and the second makes loading a library fail.
    foreach(guard IN ITEMS startup isa_note)
        add_library(retick_jolt_${guard} OBJECT ${guard}.c)
        retick_source_target(retick_jolt_${guard})
        target_link_libraries(retick_jolt_${guard} PRIVATE Jolt::Jolt)
    endforeach()
    retick_sealable(retick_jolt_isa_note)
    target_sources(retick_jolt_shared PRIVATE $<TARGET_OBJECTS:retick_jolt_isa_note>)
    set(type "$<TARGET_PROPERTY:TYPE>")
    set(is_library "$<OR:$<STREQUAL:${type},SHARED_LIBRARY>,$<STREQUAL:${type},MODULE_LIBRARY>>")
    set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    foreach(target IN ITEMS retick_jolt retick_jolt_static retick_jolt_shared)
        target_sources(${target} INTERFACE "$<BUILD_INTERFACE:$<${is_program}:$<TARGET_OBJECTS:retick_jolt_startup>>>"
            "$<BUILD_INTERFACE:$<${is_library}:$<TARGET_OBJECTS:retick_jolt_isa_note>>>")
    endforeach()
endif()

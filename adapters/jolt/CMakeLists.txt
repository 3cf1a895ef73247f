# retick::jolt. Jolt is linked privately, so that its instruction sets don't reach the code that uses this.

include(${PROJECT_SOURCE_DIR}/cmake/jolt.cmake)

retick_library(jolt ABOUT "Physics for Retick, from Jolt"
    SOURCES backend.cpp bodies.cpp broad_phase.cpp capacity.cpp drives.cpp engine.cpp entry.c heaps.cpp jobs.cpp
        joints.cpp library.cpp listener.cpp neighbours.cpp pairs.cpp paths.cpp placement.cpp queries.cpp seams.cpp
        shapes.cpp slots.cpp solver.cpp stacks.cpp step.cpp submersion.cpp sweep.cpp weld.cpp
    USES core LIBRARIES Jolt::Jolt CXX)
target_precompile_headers(retick_jolt PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp>")
set_source_files_properties(entry.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# heaps.cpp calls functions that a shared Jolt may hide.
function(retick_can_link_jolt_internals result)
    get_target_property(type Jolt::Jolt TYPE)
    get_target_property(imported Jolt::Jolt IMPORTED)
    if(type STREQUAL "STATIC_LIBRARY")
        set(${result} ON PARENT_SCOPE)
    elseif(imported)
        include(CheckCXXSourceCompiles)
        set(CMAKE_CXX_STANDARD 17)
        set(CMAKE_REQUIRED_LIBRARIES Jolt::Jolt)
        set(CMAKE_REQUIRED_QUIET ON)
        check_cxx_source_compiles([[
            #include <Jolt/Jolt.h>
            #include <Jolt/Physics/LargeIslandSplitter.h>
            int main() { JPH::LargeIslandSplitter().PrepareForSolvePositions(); }
            ]] ${result})
    endif()
endfunction()

retick_can_link_jolt_internals(RETICK_LINKS_JOLT_INTERNALS)
if(RETICK_LINKS_JOLT_INTERNALS AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    set_source_files_properties(heaps.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control
        COMPILE_DEFINITIONS RETICK_JOLT_INTERNALS SKIP_PRECOMPILE_HEADERS ON)
endif()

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

# The add-on for Godot. It is built only when asked for, and only if RETICK_GODOT names a Godot that can give its header.

set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
add_custom_command(OUTPUT ${headers}/gdextension_interface.h
    COMMAND ${RETICK_GODOT} --headless --quiet --dump-gdextension-interface
    WORKING_DIRECTORY ${headers} COMMENT "Asking Godot for its header" VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(retick_godot MODULE EXCLUDE_FROM_ALL ${sources} ${headers}/gdextension_interface.h)
retick_source_target(retick_godot)
# A row of a table names only what it has.
target_compile_options(retick_godot PRIVATE -Wno-missing-field-initializers)
target_include_directories(retick_godot SYSTEM PRIVATE ${headers})
target_link_libraries(retick_godot PRIVATE retick::jolt retick::udp)
if(TARGET retick::token)
    target_link_libraries(retick_godot PRIVATE retick::token)
else()
    target_compile_definitions(retick_godot PRIVATE RETICK_GODOT_NO_TOKENS)
endif()
target_link_options(retick_godot PRIVATE LINKER:--exclude-libs,ALL -static-libgcc)
if(WIN32)
    # The C++ runtime and its threads go inside, so that no other add-on's DLL of the same name can stand in for them.
    target_link_options(retick_godot PRIVATE -static)
    set(platform --windows-sodium ${SODIUM_LIBRARY_DIRS}/../..)
else()
    target_link_libraries(retick_godot PRIVATE m)
    target_link_options(retick_godot PRIVATE LINKER:--no-undefined)
endif()

retick_write_jolt_licence(${CMAKE_CURRENT_BINARY_DIR}/LICENSE.Jolt)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(RETICK_GODOT_OUTPUT ${PROJECT_SOURCE_DIR}/build/godot CACHE PATH "Where the add-on and its zip go")
add_custom_target(godot_addon
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tools/package.py --library $<TARGET_FILE:retick_godot>
        --compiler ${CMAKE_CXX_COMPILER} --jolt-licence ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.Jolt
        --version ${PROJECT_VERSION} --output ${RETICK_GODOT_OUTPUT} ${platform}
    DEPENDS retick_godot VERBATIM)

if(NOT WIN32)
    add_library(retick_godot_baseline MODULE EXCLUDE_FROM_ALL bench/baseline.c src/engine.c)
    retick_source_target(retick_godot_baseline)
    add_dependencies(retick_godot_baseline retick_godot)
    target_include_directories(retick_godot_baseline SYSTEM PRIVATE ${headers})
    target_link_libraries(retick_godot_baseline PRIVATE retick::jolt retick::udp)
    target_link_options(retick_godot_baseline PRIVATE LINKER:--exclude-libs,ALL)
    add_custom_target(godot_bench
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bench/run.sh ${RETICK_GODOT} ${RETICK_GODOT_OUTPUT}/addons/retick
            $<TARGET_FILE:retick_godot_baseline>
        USES_TERMINAL VERBATIM)
    add_dependencies(godot_bench godot_addon retick_godot_baseline)
endif()

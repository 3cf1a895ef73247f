# Makes Retick's libraries. Each is compiled once, and linked three ways:
#
#   retick_NAME         an archive of the objects as they are, with every internal name
#   retick_NAME_static  the archive that users get: one object, whose only global names are public ones
#   retick_NAME_shared  the shared library, made of that object
#
# retick::NAME_shared is the last. retick::NAME is the static one, except to a target with the property
# RETICK_INTERNALS, such as a test. A folder can set that for all of its targets.

define_property(TARGET PROPERTY RETICK_INTERNALS INHERITED)

# Raise it with a change that needs C programs compiled again; see docs/contributing/interface.md.
set(RETICK_SOVERSION 0)

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT APPLE AND NOT MSVC AND CMAKE_OBJCOPY AND CMAKE_NM)
    set(RETICK_CAN_SEAL ON)
else()
    set(RETICK_CAN_SEAL OFF)
    message(STATUS "This toolchain can't hide symbols with objcopy, so Retick's static libraries keep internal names")
endif()

# Compiler settings for objects that retick_seal will take.
function(retick_sealable target)
    if(NOT RETICK_CAN_SEAL)
        return()
    endif()
    # objcopy sees neither into link-time bytecode nor past a GNU-unique symbol.
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_${type} OFF)
    get_target_property(options ${target} COMPILE_OPTIONS)
    foreach(language IN ITEMS C CXX)
        list(APPEND options ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}})
    endforeach()
    if(options MATCHES -flto)
        target_compile_options(${target} PRIVATE -fno-lto)
    endif()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
    if(MINGW AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        # The default model reaches names through .refptr stubs, which the linker would merge with a user's own.
        target_compile_options(${target} PRIVATE -mcmodel=small)
    endif()
endfunction()

# Sets `result` to the sources of the libraries that users get: the objects of `target`, and what they call in the
# archives that follow it.
function(retick_seal result target)
    if(NOT RETICK_CAN_SEAL)
        list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
        set(${result} $<TARGET_OBJECTS:${target}> ${ARGN} PARENT_SCOPE)
        return()
    endif()
    list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE borrowed)
    separate_arguments(driver NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
    list(FILTER driver INCLUDE REGEX "^([a-z]+$|-m(32|64|x32|abi=.*)$|--target=)")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID STREQUAL "Clang")
        list(APPEND driver --target=${CMAKE_C_COMPILER_TARGET})
    endif()
    list(PREPEND driver ${CMAKE_C_COMPILER})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/seal.cmake)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/sealed/$<CONFIG>/${target}${CMAKE_C_OUTPUT_EXTENSION})
    add_custom_command(OUTPUT ${object}
        COMMAND ${CMAKE_COMMAND} "-DDRIVER=${driver}" -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
            -DARCHIVE=$<TARGET_FILE:${target}> "-DBORROWED=${borrowed}" -DOUTPUT=${object} -P ${script}
        DEPENDS ${target} ${ARGN} ${script} COMMENT "Hiding the internal names of ${target}" VERBATIM)
    set(${result} ${object} PARENT_SCOPE)
endfunction()

# retick_library(NAME SOURCES ... [ABOUT text] [USES ...] [BORROWS ...] [PACKAGES ...] [LIBRARIES ...] [CXX])
#
#   USES       Retick's libraries whose public interface it calls and passes on
#   BORROWS    archives whose internal functions it calls, and so carries a private copy of; always retick_helpers too
#   PACKAGES   the prefixes of pkg_check_modules calls
#   LIBRARIES  the system's libraries by name, or Jolt::Jolt
#   CXX        it needs the C++ runtime
#
# Further compiler settings go on the target retick_NAME.
function(retick_library name)
    cmake_parse_arguments(PARSE_ARGV 1 given CXX ABOUT "SOURCES;USES;BORROWS;PACKAGES;LIBRARIES")
    set(target retick_${name})
    list(APPEND given_BORROWS retick_helpers)
    if(given_CXX)
        # By name, so that a C compiler can link the game.
        set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
        list(FILTER runtime INCLUDE REGEX "c\\+\\+|^m$")
        list(APPEND given_LIBRARIES ${runtime})
    endif()
    list(TRANSFORM given_PACKAGES PREPEND PkgConfig:: OUTPUT_VARIABLE outside)
    list(APPEND outside ${given_LIBRARIES})
    list(TRANSFORM given_USES PREPEND retick_ OUTPUT_VARIABLE used)

    add_library(${target} STATIC EXCLUDE_FROM_ALL ${given_SOURCES})
    retick_source_target(${target})
    retick_sealable(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${target}_internal)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${target} PUBLIC ${used} PRIVATE ${given_BORROWS} ${outside})

    retick_seal(objects ${target} ${given_BORROWS})
    add_library(${target}_static STATIC ${objects})
    add_library(${target}_shared SHARED ${objects})
    # Both would run the command that makes the object, so one waits.
    add_dependencies(${target}_shared ${target}_static)
    foreach(kind IN ITEMS static shared)
        list(TRANSFORM used APPEND _${kind} OUTPUT_VARIABLE used_kind)
        set_target_properties(${target}_${kind} PROPERTIES OUTPUT_NAME ${target} LINKER_LANGUAGE C)
        if(PROJECT_IS_TOP_LEVEL)
            set_target_properties(${target}_${kind} PROPERTIES
                ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
        endif()
        target_include_directories(${target}_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
        # A game's step must round alike on every peer, as Retick's does.
        foreach(language IN ITEMS C CXX)
            target_compile_options(${target}_${kind} INTERFACE
                $<$<COMPILE_LANG_AND_ID:${language},GNU,Clang,AppleClang>:-ffp-contract=off>)
        endforeach()
        target_link_libraries(${target}_${kind} PUBLIC ${used_kind} PRIVATE "$<BUILD_INTERFACE:${outside}>")
    endforeach()

    set_target_properties(${target}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${RETICK_SOVERSION})
    if(NOT RETICK_SHARED)
        set_target_properties(${target}_shared PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        set(versions ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
        set_target_properties(${target}_shared PROPERTIES LINK_DEPENDS ${versions})
        # Loading the core must bring retick::ease, though the core calls only its private copy.
        target_link_options(${target}_shared PRIVATE LINKER:--version-script=${versions} LINKER:--no-as-needed)
    elseif(MINGW)
        # The linker exports every global name, which would include those in libsodium's import library.
        target_link_options(${target}_shared PRIVATE LINKER:--exclude-libs,ALL)
        # So that a game needn't ship gcc's own DLL.
        target_link_options(${target}_shared PRIVATE -static-libgcc)
    endif()

    add_library(${target}_chosen INTERFACE)
    target_link_libraries(${target}_chosen INTERFACE
        $<IF:$<BOOL:$<TARGET_PROPERTY:RETICK_INTERNALS>>,${target},${target}_static>)
    add_library(retick::${name} ALIAS ${target}_chosen)
    add_library(retick::${name}_shared ALIAS ${target}_shared)

    # What install.cmake needs.
    set(packaged "")
    foreach(package IN LISTS given_PACKAGES)
        list(APPEND packaged ${${package}_LIBRARIES})
    endforeach()
    set_target_properties(${target} PROPERTIES RETICK_ABOUT "${given_ABOUT}" RETICK_USES "${given_USES}"
        RETICK_PACKAGED "${packaged}" RETICK_LIBRARIES "${given_LIBRARIES}")
    set_property(GLOBAL APPEND PROPERTY RETICK_NAMES ${name})
endfunction()

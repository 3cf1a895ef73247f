# Provides Jolt::Jolt: an installed Jolt 5.5 if there is one, or else one built from source.

include_guard(GLOBAL)
enable_language(CXX)

set(RETICK_JOLT_URL "https://github.com/jrouwe/JoltPhysics/archive/refs/tags/v5.5.0.tar.gz"
    CACHE STRING "The archive that Jolt is built from when no package is found")

# A package picks its profiler, renderer and assert defines by the name of our configuration, though its library was
# built without them. They change Jolt's class layouts, so they must follow the library.
function(retick_mend_jolt_package)
    get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
    if(configurations STREQUAL "DISTRIBUTION")
        get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
        string(GENEX_STRIP "${definitions}" definitions)
        set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};JPH_NO_DEBUG")
    endif()
endfunction()

function(retick_fetch_jolt)
    include(FetchContent)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CROSS_PLATFORM_DETERMINISTIC ON)
    foreach(option IN ITEMS
            DEBUG_RENDERER_IN_DEBUG_AND_RELEASE PROFILER_IN_DEBUG_AND_RELEASE FLOATING_POINT_EXCEPTIONS_ENABLED
            ENABLE_ALL_WARNINGS ENABLE_INSTALL INTERPROCEDURAL_OPTIMIZATION OVERRIDE_CXX_FLAGS)
        set(${option} OFF)
    endforeach()
    message(STATUS "No Jolt package was found; building it from ${RETICK_JOLT_URL}")
    FetchContent_Declare(jolt URL "${RETICK_JOLT_URL}" SOURCE_SUBDIR Build DOWNLOAD_EXTRACT_TIMESTAMP OFF SYSTEM)
    FetchContent_MakeAvailable(jolt)
    if(NOT TARGET Jolt::Jolt)
        add_library(Jolt::Jolt ALIAS Jolt)
    endif()
endfunction()

# Jolt's instruction sets stay off C files, which must run far enough to say that the processor lacks them. Jolt has
# no run-time type information, so a class that derives from one of its own can't have any.
function(retick_confine_jolt_options target)
    get_target_property(options ${target} INTERFACE_COMPILE_OPTIONS)
    if(NOT options)
        set(options "")
    endif()
    set_target_properties(${target} PROPERTIES
        INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:${options};-fno-rtti>")
endfunction()

# Sets `jolt_headers` to the folder that holds Jolt/Jolt.h.
function(retick_find_jolt_headers)
    get_target_property(jolt_folders Jolt::Jolt INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM jolt_folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
    find_path(jolt_headers Jolt/Jolt.h PATHS ${jolt_folders} NO_DEFAULT_PATH
        NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
    set(jolt_headers ${jolt_headers} PARENT_SCOPE)
endfunction()

# Jolt's source has its licence at the top. A conda prefix has only a pointer to the package's cache.
function(retick_write_jolt_licence file)
    retick_find_jolt_headers()
    set(places ${jolt_headers})
    file(GLOB records ${jolt_headers}/../conda-meta/jolt-physics-*.json)
    foreach(record IN LISTS records)
        file(READ ${record} text)
        string(JSON cache ERROR_VARIABLE ignored GET "${text}" extracted_package_dir)
        list(APPEND places ${cache}/info/licenses)
    endforeach()
    find_file(jolt_licence LICENSE PATHS ${places} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(jolt_licence)
        file(READ ${jolt_licence} text)
    else()
        # Its main header names the holder and the licence, which is the same as Retick's.
        file(READ ${jolt_headers}/Jolt/Jolt.h header)
        if(NOT header MATCHES "SPDX-FileCopyrightText: ([^\r\n]+).*SPDX-License-Identifier: MIT")
            message(FATAL_ERROR "Jolt's licence was not found. Put it at ${jolt_headers}/LICENSE")
        endif()
        set(holder ${CMAKE_MATCH_1})
        file(READ ${PROJECT_SOURCE_DIR}/LICENSE text)
        string(REGEX REPLACE "Copyright \\(c\\) [^\n]+" "Copyright ${holder}" text "${text}")
    endif()
    file(WRITE ${file} "${text}")
endfunction()

# A parent project that already has Jolt keeps its own, unchanged.
if(NOT TARGET Jolt::Jolt)
    find_package(Jolt CONFIG QUIET GLOBAL)
    if(Jolt_FOUND)
        retick_mend_jolt_package()
        retick_confine_jolt_options(Jolt::Jolt)
    else()
        retick_fetch_jolt()
        retick_confine_jolt_options(Jolt)
    endif()
endif()

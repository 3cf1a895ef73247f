# retick::ease is the two lowest layers and needs only libc. retick::core is the rest, and brings retick::ease.

# The helpers for errors, memory, text and bytes. Every library and the program carry a private copy.
file(GLOB helper_sources base/error.c base/memory.c base/nearest.c base/text.c)
add_library(retick_helpers STATIC EXCLUDE_FROM_ALL ${helper_sources})
retick_source_target(retick_helpers)
retick_sealable(retick_helpers)
target_include_directories(retick_helpers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

function(retick_layers name)
    retick_library(${name} ${ARGN} LIBRARIES m)
    target_compile_definitions(retick_${name} PRIVATE RETICK_VERSION="${PROJECT_VERSION}")
endfunction()

file(GLOB ease_sources CONFIGURE_DEPENDS base/*.c ease/*.c)
list(REMOVE_ITEM ease_sources ${helper_sources} ${CMAKE_CURRENT_SOURCE_DIR}/base/version.c)
retick_layers(ease ABOUT "Easing between ticks, and deterministic maths" SOURCES ${ease_sources})

if(RETICK_CORE)
    pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
    file(GLOB core_sources CONFIGURE_DEPENDS */*.c */*/*.c)
    list(REMOVE_ITEM core_sources ${ease_sources} ${helper_sources})
    retick_layers(core ABOUT "${PROJECT_DESCRIPTION}" SOURCES ${core_sources}
        USES ease BORROWS retick_ease PACKAGES SODIUM)
    # The codec's vector functions are all inlined, so notes on their calling convention don't apply.
    set_source_files_properties(codec/motion.c codec/motion_wide.c codec/trend.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
endif()

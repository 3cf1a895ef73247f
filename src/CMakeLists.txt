# retick::ease is the two lowest layers and needs only libc. retick::core is the rest, and brings retick::ease.

function(retick_library name)
    add_library(retick_${name} STATIC ${ARGN})
    add_library(retick::${name} ALIAS retick_${name})
    retick_source_target(retick_${name})
    target_include_directories(retick_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(retick_${name} PRIVATE RETICK_VERSION="${PROJECT_VERSION}")
endfunction()

file(GLOB ease_sources CONFIGURE_DEPENDS base/*.c ease/*.c)
retick_library(ease ${ease_sources})
target_link_libraries(retick_ease PRIVATE m)

if(RETICK_CORE)
    pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
    file(GLOB core_sources CONFIGURE_DEPENDS */*.c)
    list(REMOVE_ITEM core_sources ${ease_sources})
    retick_library(core ${core_sources})
    # The codec's vector functions are all inlined, so notes on their calling convention don't apply.
    set_source_files_properties(codec/motion.c codec/trend.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
    target_link_libraries(retick_core PUBLIC retick::ease PRIVATE PkgConfig::SODIUM m)
endif()

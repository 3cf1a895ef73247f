# The compiler settings that every Retick target shares.

option(RETICK_WERROR "Treat compiler warnings in Retick's source as errors" OFF)
option(RETICK_ASSERTS "Check Retick's own invariants as it runs, and abort if one fails" OFF)

# Settings for any target, tests included. Contraction is off because a fused multiply-add rounds differently,
# and the simulation must give the same bits on every machine.
function(retick_target target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_EXTENSIONS OFF CXX_STANDARD 17 CXX_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall $<$<BOOL:${RETICK_WERROR}>:-Werror>)
    if(RETICK_ASSERTS)
        target_compile_definitions(${target} PRIVATE RETICK_ASSERTS)
    endif()
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        # On Windows gcc may move 32-byte vectors as if its 16-byte aligned stack suited them. Needs binutils 2.38.
        target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
endfunction()

# The same, with the strict warnings that shipped source must pass.
function(retick_source_target target)
    retick_target(${target})
    target_compile_options(${target} PRIVATE
        -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wformat=2 -Wundef -Wvla
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
    if(MINGW)
        # Its isnan, isinf and isfinite warn of every double, in the branch that they keep for floats.
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
    endif()
endfunction()

# Links those of the named targets that this build has.
function(retick_link_present target visibility)
    foreach(library IN LISTS ARGN)
        if(TARGET ${library})
            target_link_libraries(${target} ${visibility} ${library})
        endif()
    endforeach()
endfunction()

# Sets `result` to the names of the folders in `parent` that have a CMakeLists.txt.
function(retick_subfolders result parent)
    set(root ${PROJECT_SOURCE_DIR}/${parent})
    file(GLOB names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/CMakeLists.txt)
    list(TRANSFORM names REPLACE "/CMakeLists.txt$" "")
    set(${result} ${names} PARENT_SCOPE)
endfunction()

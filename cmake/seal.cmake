# A build step: links ARCHIVE, and what it calls in the BORROWED archives, into the one object OUTPUT. A name stays
# global only if ARCHIVE defines it and a public header has it.
cmake_minimum_required(VERSION 3.25)

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    set(output "${output}" PARENT_SCOPE)
endfunction()

file(GLOB headers ${CMAKE_CURRENT_LIST_DIR}/../include/retick/*)
foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "rtk_[a-z0-9_]+" names "${text}")
    foreach(name IN LISTS names)
        set(is_public_${name} ON)
    endforeach()
endforeach()

run(${NM} --extern-only --defined-only ${ARCHIVE})
string(REGEX MATCHALL " [A-Za-z] [^ \n]+" symbols "${output}")
set(kept "")
foreach(symbol IN LISTS symbols)
    string(SUBSTRING ${symbol} 3 -1 name)
    # 32-bit Windows puts an underscore first.
    string(REGEX REPLACE "^_rtk_" "rtk_" plain ${name})
    # A Jolt with asserts or a profiler has inline variables, which must be one with those of the engine that shares
    # it. Its constants, which it names cLikeThis, needn't be.
    if(is_public_${plain} OR (symbol MATCHES "^ V _Z(GV)?Z?NK?3JPH" AND NOT symbol MATCHES "[0-9]c[A-Z][A-Za-z]*E$"))
        string(APPEND kept "${name}\n")
    elseif(OUTPUT MATCHES "\\.obj$" AND name MATCHES "^_?_Z")
        # COFF has no groups to remove. Its linker keeps one copy of an inline function or a type's information,
        # which may be ours, so C++ names must stay within everyone's reach.
        string(APPEND kept "${name}\n")
    endif()
endforeach()
file(WRITE ${OUTPUT}.kept "${kept}")

run(${DRIVER} -r -nostdlib -Wl,--whole-archive ${ARCHIVE} -Wl,--no-whole-archive ${BORROWED} -o ${OUTPUT}.whole)
# A C++ inline function is in a group, which the linker would drop for a user's copy that our local name can't reach.
run(${OBJCOPY} --remove-section=.group --keep-global-symbols=${OUTPUT}.kept ${OUTPUT}.whole ${OUTPUT})
file(REMOVE ${OUTPUT}.whole)

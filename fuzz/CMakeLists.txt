# With RETICK_FUZZ each target is the program fuzz-NAME. Without, it is only compiled, so that it keeps up.

add_custom_target(fuzzers)

# These parse nothing. The sanitizers watch them, but tracing their comparisons would take most of a run's time.
if(RETICK_FUZZ)
    set(src ${PROJECT_SOURCE_DIR}/src)
    file(GLOB unguided ${src}/base/*.c ${src}/ease/*.c ${src}/physics/*.c ${src}/predict/*.c ${src}/draw/*.c
        ${src}/select/*.c ${src}/tick/*.c ${src}/sim/*.c
        ${PROJECT_SOURCE_DIR}/tests/swarm/*.c duel*.c text_mutator.c)
    set_property(SOURCE ${unguided} DIRECTORY . ${src} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
    # What a range decoder compares appears nowhere in the input, so only its branches are of use.
    file(GLOB coded ${src}/codec/*.c)
    set_property(SOURCE ${coded} DIRECTORY ${src} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

# retick_fuzzer(NAME SOURCES ... LIBRARIES ...)
function(retick_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES")
    if(RETICK_FUZZ)
        add_executable(fuzz-${name} ${name}.c ${given_SOURCES})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${name}.c ${given_SOURCES})
    endif()
    retick_target(fuzz-${name})
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(fuzz-${name} PRIVATE ${given_LIBRARIES} retick::core m)
    add_dependencies(fuzzers fuzz-${name})
endfunction()

# The duels play the swarm's game, which is all of that folder but what runs and judges its matches.
file(GLOB swarm_game CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/swarm/*.c)
list(FILTER swarm_game EXCLUDE REGEX "/(main|swarm|greed|witness|test_[a-z_]+)\\.c$")
foreach(victim server client)
    retick_fuzzer(${victim} SOURCES duel.c ${swarm_game} LIBRARIES retick::jolt)
    target_link_options(fuzz-${victim} PRIVATE
        LINKER:--wrap=link_send LINKER:--wrap=cipher_seal LINKER:--wrap=residual_tables_init)
endforeach()
retick_fuzzer(lua LIBRARIES retick::lua)
retick_fuzzer(reload LIBRARIES retick::lua)
retick_fuzzer(token SOURCES text_mutator.c LIBRARIES retick::token PkgConfig::SODIUM)
if(TARGET retick::webtransport)
    retick_fuzzer(http3 LIBRARIES retick::webtransport retick_adapter_common)
endif()
if(TARGET retick::websocket)
    retick_fuzzer(websocket LIBRARIES retick::websocket)
    target_compile_definitions(fuzz-websocket PRIVATE _GNU_SOURCE FUZZ_SITE="${CMAKE_CURRENT_SOURCE_DIR}/site")
    if(RETICK_FUZZ)
        target_link_options(fuzz-websocket PRIVATE LINKER:--wrap=accept)
    endif()
endif()

# These link the program's own objects. The linker routes the calls in WRAPS to the fuzzer.
function(retick_program_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;WRAPS")
    retick_fuzzer(${name} SOURCES ${given_SOURCES} LIBRARIES PkgConfig::FUZZ_PROGRAM)
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/app)
    target_compile_definitions(fuzz-${name} PRIVATE _GNU_SOURCE FUZZ_GAME="${CMAKE_CURRENT_SOURCE_DIR}/game")
    if(RETICK_FUZZ)
        list(TRANSFORM given_WRAPS PREPEND LINKER:--wrap=)
        target_link_options(fuzz-${name} PRIVATE ${given_WRAPS})
        target_link_libraries(fuzz-${name} PRIVATE fuzz_program)
    endif()
endfunction()

if(TARGET retick)
    pkg_check_modules(FUZZ_PROGRAM REQUIRED IMPORTED_TARGET jansson tomlplusplus zlib libwebsockets libsodium sqlite3)
    if(RETICK_FUZZ)
        add_library(fuzz_program STATIC $<TARGET_OBJECTS:retick>)
        set_target_properties(fuzz_program PROPERTIES LINKER_LANGUAGE CXX)
        retick_link_present(fuzz_program PUBLIC retick::lua retick::jolt retick::udp retick::token retick::websocket
            retick::webtransport retick::threads retick_helpers PkgConfig::FUZZ_PROGRAM PkgConfig::MODELS)
    endif()
    retick_program_fuzzer(monitor SOURCES stage.c text_mutator.c
        WRAPS http_server_open http_server_port http_server_run http_server_close)
    retick_program_fuzzer(project SOURCES stage.c text_mutator.c WRAPS folder_read)
    retick_program_fuzzer(cooked)
    retick_program_fuzzer(recording WRAPS rtk_version)
endif()

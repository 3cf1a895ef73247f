# The retick program. It uses the public headers alone, and the helpers of src/base.

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(MODELS REQUIRED IMPORTED_TARGET GLOBAL assimp tinygltf draco stb)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_link_libraries(PkgConfig::MODELS INTERFACE ${MESHOPTIMIZER_LIBRARY})
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(WEBSOCKETS REQUIRED IMPORTED_TARGET libwebsockets)

# Writes `output`, where `macro` lists the name and text of each file of `folder` that matches a pattern.
function(embed_files output macro folder)
    list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
    file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${patterns})
    set(arrays "")
    set(entries "")
    foreach(name IN LISTS names)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
        file(READ ${folder}/${name} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
        string(MAKE_C_IDENTIFIER ${folder}_${name} array)
        string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
        string(APPEND entries "{\"${name}\", (const char *)${array}}, ")
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT "${arrays}#define ${macro} ${entries}\n")
endfunction()

embed_files(template.inc TEMPLATE_FILES template *)
embed_files(monitor_page.inc MONITOR_PAGE_FILES monitor/page *.html *.css *.js *.svg)

file(GLOB sources CONFIGURE_DEPENDS *.c project/*.c project/*.cpp model/*.cpp http/*.c monitor/*.c hosting/*.c
    admission/*.c recording/*.c cooked/*.c site/*.c)
add_executable(retick ${sources})
retick_source_target(retick)
target_compile_definitions(retick PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
foreach(adapter IN ITEMS websocket webtransport)
    string(TOUPPER HAS_${adapter} macro)
    target_compile_definitions(retick PRIVATE ${macro}=$<TARGET_EXISTS:retick::${adapter}>)
    retick_link_present(retick PRIVATE retick::${adapter})
endforeach()
target_include_directories(retick PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(retick PRIVATE
    retick::lua retick::jolt retick::udp retick::core retick_helpers PkgConfig::JANSSON PkgConfig::TOML PkgConfig::MODELS
    PkgConfig::WEBSOCKETS PkgConfig::ZLIB PkgConfig::SQLITE retick::token retick::threads PkgConfig::SODIUM m)

if(RETICK_WINDOW)
    include(window/window.cmake)
endif()
if(RETICK_TESTS)
    include(${PROJECT_SOURCE_DIR}/tests/transports/udp_only.cmake)
endif()

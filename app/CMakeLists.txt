# The retick program. It uses the public headers alone.

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)

# The files of template/, as C arrays for `retick new`.
file(GLOB template_names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/template template/*)
set(arrays "")
set(entries "")
foreach(name IN LISTS template_names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS template/${name})
    file(READ template/${name} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(MAKE_C_IDENTIFIER template_${name} array)
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
    string(APPEND entries "{\"${name}\", (const char *)${array}}, ")
endforeach()
file(CONFIGURE OUTPUT template.inc CONTENT "${arrays}#define TEMPLATE_FILES ${entries}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c project/*.c project/*.cpp)
add_executable(retick ${sources})
retick_source_target(retick)
target_compile_definitions(retick PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_include_directories(retick PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(retick PRIVATE
    retick::lua retick::jolt retick::udp retick::core PkgConfig::JANSSON PkgConfig::TOML PkgConfig::ASSIMP m)

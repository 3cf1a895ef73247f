# retick::lua runs scripts. It carries its own Lua.

include(${PROJECT_SOURCE_DIR}/cmake/lua.cmake)
retick_find_lua(stock)
set(hooked ${CMAKE_CURRENT_BINARY_DIR}/hooked)
retick_hook_lua(${stock} ${hooked})
list(TRANSFORM RETICK_LUA_FILES PREPEND ${hooked}/ OUTPUT_VARIABLE interpreter)
# Lua isn't written to Retick's warnings, nor to all of UBSan's checks.
set_source_files_properties(${interpreter} PROPERTIES COMPILE_OPTIONS "-w;-fno-sanitize=undefined,float-cast-overflow")
if(RETICK_INSTALL)
    include(GNUInstallDirs)
    retick_write_lua_licence(${stock})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.Lua TYPE DOC)
endif()

retick_embed_lua_definitions(${CMAKE_CURRENT_SOURCE_DIR}/retick.d.lua)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
retick_library(lua ABOUT "Lua scripts for Retick"
    SOURCES ${sources} ${interpreter}
    USES core LIBRARIES m)
target_include_directories(retick_lua PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(retick_lua SYSTEM PRIVATE ${hooked})
# Lua's own makefile sets these two.
target_compile_definitions(retick_lua PRIVATE LUA_COMPAT_5_3 $<$<BOOL:${UNIX}>:LUA_USE_POSIX>)
# For the tests.
set_target_properties(retick_lua PROPERTIES RETICK_STOCK_LUA ${stock} RETICK_HOOKED_LUA ${hooked})

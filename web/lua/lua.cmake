# The Lua adapter and its interpreter as WebAssembly: the library `lua`. src/game/lua.ts gives its imports.

include(${root}/cmake/lua.cmake)
retick_find_lua(stock_lua)
set(hooked ${PROJECT_BINARY_DIR}/hooked)
retick_hook_lua(${stock_lua} ${hooked})
retick_write_lua_licence(${stock_lua})
list(TRANSFORM RETICK_LUA_FILES PREPEND ${hooked}/ OUTPUT_VARIABLE interpreter)
set_source_files_properties(${interpreter} PROPERTIES COMPILE_OPTIONS -w)
retick_embed_lua_definitions(${root}/adapters/lua/retick.d.lua)

file(GLOB_RECURSE adapter CONFIGURE_DEPENDS ${root}/adapters/lua/*.c)
add_library(lua OBJECT ${adapter} ${interpreter} ${CMAKE_CURRENT_LIST_DIR}/lua_port.c)
retick_source_target(lua)
target_link_libraries(lua PRIVATE core PUBLIC wasi-emulated-process-clocks)
target_include_directories(lua PRIVATE ${root}/adapters/lua ${CMAKE_CURRENT_LIST_DIR} ${PROJECT_BINARY_DIR})
target_include_directories(lua SYSTEM PRIVATE ${hooked} ${CMAKE_CURRENT_LIST_DIR}/include)
target_compile_definitions(lua PRIVATE LUA_COMPAT_5_3 _WASI_EMULATED_PROCESS_CLOCKS)
# The only way in which clang 14 can reach errno.
target_compile_options(lua PRIVATE -ftls-model=local-exec)

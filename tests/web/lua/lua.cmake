# The Lua adapter's tests as WebAssembly, among the `programs`. tests/lua/extra.cmake runs them.

add_library(lua_game OBJECT EXCLUDE_FROM_ALL ${root}/tests/lua/game.c ${root}/tests/lua/stock.c
    ${CMAKE_CURRENT_LIST_DIR}/stock.c ${root}/tests/support/counting_allocator.c)
retick_target(lua_game)
target_link_libraries(lua_game PRIVATE program_support)

# Those two read the project's own files.
file(GLOB suite CONFIGURE_DEPENDS ${root}/tests/lua/test_*.c)
list(FILTER suite EXCLUDE REGEX "test_background|test_definitions")
foreach(source IN LISTS suite)
    cmake_path(GET source STEM name)
    retick_wasm_program(lua_${name} ${source})
    target_link_libraries(lua_${name} PRIVATE lua_game lua)
endforeach()

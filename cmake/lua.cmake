# Lua 5.4, built from source with a few hooks in it. They let the sandbox count work and order a table's keys, which
# Lua's own interface can't do at Lua's speed. adapters/lua/sandbox/hooks.h says what each one does.

set(RETICK_LUA_SOURCE "" CACHE PATH "The folder of Lua 5.4's source that holds lua.h. Empty fetches it with apt")

# The interpreter, and the libraries that scripts get.
set(RETICK_LUA_FILES
    lapi lcode lctype ldebug ldo ldump lfunc lgc llex lmem lobject lopcodes lparser lstate lstring ltable ltm lundump
    lvm lzio lauxlib lbaselib lcorolib lmathlib lstrlib ltablib lutf8lib)
list(TRANSFORM RETICK_LUA_FILES APPEND .c)

# Sets `result` to the folder of Lua's source, as its authors or the distribution ship it.
function(retick_find_lua result)
    cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
    set(fetched ${PROJECT_BINARY_DIR}/lua-source)
    if(RETICK_LUA_SOURCE)
        set(folder ${RETICK_LUA_SOURCE})
    elseif(EXISTS ${root}/.deps/lua/lua.h)
        set(folder ${root}/.deps/lua)
    else()
        set(folder ${fetched})
        if(NOT EXISTS ${fetched}/lua.h)
            message(STATUS "Fetching Lua's source with apt")
            execute_process(COMMAND bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch_lua.sh ${fetched})
        endif()
    endif()
    if(NOT EXISTS ${folder}/lvm.c)
        message(FATAL_ERROR "retick::lua needs Lua 5.4's source, and ${folder} doesn't hold it. Unpack a release of "
            "Lua 5.4, and set RETICK_LUA_SOURCE to its src folder")
    endif()
    set(${result} ${folder} PARENT_SCOPE)
endfunction()

# In the text of the file being copied, puts `added` BEFORE, AFTER or IN_PLACE_OF `anchor`, which must stand there once.
function(retick_insert file where anchor added)
    if(NOT file STREQUAL name)
        return()
    endif()
    string(FIND "${text}" "${anchor}" first)
    string(FIND "${text}" "${anchor}" last REVERSE)
    if(first EQUAL -1 OR NOT first EQUAL last)
        message(FATAL_ERROR "${from}/${name} doesn't have `${anchor}` once, so Retick can't put its hook there. Set "
            "RETICK_LUA_SOURCE to the src folder of Lua 5.4.4 to 5.4.7")
    endif()
    if(where STREQUAL "BEFORE")
        string(REPLACE "${anchor}" "${added}${anchor}" text "${text}")
    elseif(where STREQUAL "AFTER")
        string(REPLACE "${anchor}" "${anchor}${added}" text "${text}")
    else()
        string(REPLACE "${anchor}" "${added}" text "${text}")
    endif()
    set(text "${text}" PARENT_SCOPE)
endfunction()

# Copies Lua's source, and adds the hooks.
function(retick_hook_lua from to)
    file(GLOB headers RELATIVE ${from} ${from}/*.h)
    foreach(name IN LISTS headers RETICK_LUA_FILES)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${from}/${name})
        file(READ ${from}/${name} text)
        retick_insert(luaconf.h AFTER "#define luaconf_h" "\n#include \"sandbox/hooks.h\"")

        # Counting work.
        retick_insert(lvm.c AFTER "i = *(pc++); \\" "\n  SANDBOX_INSTRUCTION(L, pc); \\")
        retick_insert(lzio.c BEFORE "z->n = size - 1;" "SANDBOX_WORK(L, size); ")
        retick_insert(ltablib.c AFTER "#include \"lualib.h\""
            "\n#define lua_geti(L, table, at) (SANDBOX_WORK(L, 1), lua_geti(L, table, at))")
        retick_insert(lstrlib.c AFTER "\n  init:" " SANDBOX_WORK(ms->L, 1);")
        retick_insert(lstrlib.c BEFORE "if (s >= ms->src_end)" "SANDBOX_WORK(ms->L, 1 + (ep - p) / 8); ")
        retick_insert(lstrlib.c BEFORE "previous = (s == ms->src_init)" "SANDBOX_WORK(ms->L, (ep - p) / 4); ")
        retick_insert(lstrlib.c AFTER "while (++s < ms->src_end) {" " SANDBOX_WORK(ms->L, 1);")
        retick_insert(lstrlib.c AFTER "len = ms->capture[l].len;" " SANDBOX_WORK(ms->L, (ptrdiff_t)len / 16);")
        retick_insert(lstrlib.c AFTER "*news = lua_tolstring(L, 3, &l);" " SANDBOX_WORK(L, l);")
        retick_insert(lstrlib.c AFTER "*lmemfind (" "lua_State *L, ")
        retick_insert(lstrlib.c AFTER "= lmemfind(" "L, ")
        retick_insert(lstrlib.c BEFORE "if (memcmp(init, s2+1, l2) == 0)" "SANDBOX_WORK(L, 1 + l2 / 16); ")
        # Memory bounds the work of string.rep, unless there is nothing to repeat.
        retick_insert(lstrlib.c AFTER "\"\", &lsep);" " if (l + lsep == 0) n = 0;")

        # Ordering keys. lvm.c and lapi.c make every write that can add a key to a table that a script holds.
        retick_insert(lobject.h BEFORE "} Table;" "  struct key_index *key_index;\n")
        retick_insert(ltable.c AFTER "t->metatable = NULL;" " t->key_index = NULL;")
        retick_insert(lvm.c AFTER "luaH_finishset(L, h, key, slot, val);" " SANDBOX_KEY_SET(L, h, key);")
        retick_insert(lapi.c BEFORE "luaH_set(L, t, key," "SANDBOX_KEY_SET(L, t, key); ")
        retick_insert(lapi.c BEFORE "luaH_setint(L, t, n,"
            "{ TValue key; setivalue(&key, n); SANDBOX_KEY_SET(L, t, &key); } ")
        retick_insert(lgc.c BEFORE "luaS_clearcache(g);" "sandbox_collecting(L); ")
        retick_insert(lbaselib.c AFTER "#include \"lualib.h\"" "\n#define lua_next sandbox_next")
        retick_insert(lauxlib.c BEFORE "lua_pushcclosure(L, l->func, nup);" "sandbox_note_function(L, l->func), ")

        # The same results where pointers, `long` or size_t have 32 bits. A light userdata holds an entity's 64.
        retick_insert(lobject.h BEFORE "val_(io).p=(x);" "val_(io).i=0; ")
        retick_insert(lvm.c IN_PLACE_OF "pvalue(t1) == pvalue(t2)" "val_(t1).i == val_(t2).i")
        retick_insert(ltable.c IN_PLACE_OF "pvalue(k1) == pvalueraw(keyval(n2))" "val_(k1).i == keyval(n2).i")
        retick_insert(lstrlib.c IN_PLACE_OF "'l': *size = sizeof(long)" "'l': *size = 8")
        retick_insert(lstrlib.c IN_PLACE_OF "'L': *size = sizeof(long)" "'L': *size = 8")
        retick_insert(lstrlib.c IN_PLACE_OF "'T': *size = sizeof(size_t)" "'T': *size = 8")
        retick_insert(lstrlib.c IN_PLACE_OF "getnumlimit(h, fmt, sizeof(size_t))" "getnumlimit(h, fmt, 8)")
        retick_insert(lstrlib.c IN_PLACE_OF "size_t len = (size_t)unpackint(" "lua_Unsigned len = unpackint(")
        retick_insert(lstrlib.c AFTER "posrelatI (lua_Integer pos, size_t len) {"
            " if (pos > PTRDIFF_MAX) return PTRDIFF_MAX;")
        if(CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
            retick_insert(luaconf.h IN_PLACE_OF "((void)L, l_sprintf(b,sz,f," "((void)L, port_format_hex(b,sz,f,")
        endif()

        retick_insert(lcorolib.c AFTER "#include \"lualib.h\"" "\n#define lua_resetthread(co) sandbox_close(L, co)")

        file(WRITE ${to}/next.tmp "${text}")
        file(COPY_FILE ${to}/next.tmp ${to}/${name} ONLY_IF_DIFFERENT)
    endforeach()
endfunction()

# Lua's licence is the comment that ends lua.h.
function(retick_write_lua_licence from)
    file(READ ${from}/lua.h text)
    string(REGEX MATCH "\\* Copyright \\(C\\).*IN THE SOFTWARE\\." text "${text}")
    string(REGEX REPLACE "(^|\n)\\* ?" "\\1" text "${text}")
    file(CONFIGURE OUTPUT LICENSE.Lua CONTENT "${text}\n")
endfunction()

# Writes definitions.inc, with the bytes of retick.d.lua.
function(retick_embed_lua_definitions path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} definitions HEX)
    string(REGEX REPLACE "(..)" "0x\\1," definitions "${definitions}")
    file(CONFIGURE OUTPUT definitions.inc CONTENT "${definitions}\n")
endfunction()

/* Finds the files that a script may load, so that a server can refuse a client whose own differ. */
#ifndef LUA_MODULES_H
#define LUA_MODULES_H

#include "retick/lua.h"

/* Gives main.lua and its modules to rtk_share_file. */
rtk_result script_share_modules(const rtk_script_def *def, rtk_peer *peer, rtk_error *error);

#endif

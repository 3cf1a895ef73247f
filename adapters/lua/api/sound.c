/* Sounds. One that a tick asks for plays when that tick first runs, and never in a replay.
 *
 * A correction can also move what caused a sound to a tick that has yet to run. So the latest sounds of ticks are
 * remembered. When a tick runs again its sounds are *unclaimed*, and the next nearby request for the same file takes
 * one over, instead of playing it a second time. */
#include "api/api.h"
#include "base/hash.h"
#include "reload/reload.h"

#include <string.h>

/* How far a correction may move a sound, which is then still the same sound. */
static const float SAME_SOUND_SECONDS = 0.25F;

static rtk_tick slack_ticks(const rtk_world *world) {
    return (rtk_tick)(SAME_SOUND_SECONDS / rtk_tick_seconds(world)) + 1;
}

static void forget_recent(script_sounds *sounds) { *sounds = (script_sounds){.last_id = sounds->last_id}; }

void api_sounds_begin_tick(rtk_script *script) {
    script_sounds *sounds = &script->sounds;
    const rtk_tick now = rtk_current_tick(script->world);
    if (sounds->recent_count == 0 || now > sounds->latest_tick) return;
    /* A clock that goes this far back without a replay is another server's. */
    const float seconds_back = (float)(sounds->latest_tick - now) * rtk_tick_seconds(script->world);
    if (!rtk_is_replaying(script->world) && seconds_back > rtk_peer_settings(script->peer)->history_seconds)
        forget_recent(sounds);
    for (size_t i = 0; i < SCRIPT_RECENT_SOUNDS; i++) {
        script_sound *it = &sounds->recent[i];
        if (it->id && it->tick >= now) it->unclaimed = true;
    }
}

void api_stop_sounds(rtk_script *script) {
    forget_recent(&script->sounds);
    if (script->sounds.last_id && script->def.stop_sound) script->def.stop_sound(script->def.user, 0);
}

/* The earliest such sound, so that several keep their order. */
static script_sound *find_unclaimed(rtk_script *script, uint64_t file_hash) {
    const rtk_tick now = rtk_current_tick(script->world), slack = slack_ticks(script->world);
    script_sound *found = NULL;
    for (size_t i = 0; i < SCRIPT_RECENT_SOUNDS; i++) {
        script_sound *it = &script->sounds.recent[i];
        if (!it->unclaimed || it->file_hash != file_hash || it->tick > now + slack || now > it->tick + slack) continue;
        if (!found || it->id < found->id) found = it;
    }
    return found;
}

/* Gives the sound its id, and returns whether it is yet to be heard. */
static bool admit(rtk_script *script, rtk_script_sound *sound) {
    script_sounds *sounds = &script->sounds;
    if (!script->in_step) {
        sound->id = ++sounds->last_id;
        return true;
    }
    const uint64_t file_hash = hash_bytes(0, sound->file, strlen(sound->file));
    script_sound *kept = find_unclaimed(script, file_hash);
    const bool is_new = !kept;
    if (is_new && rtk_is_replaying(script->world)) return false;
    sound->id = is_new ? ++sounds->last_id : kept->id;
    if (is_new) kept = &sounds->recent[sounds->recent_count++ % SCRIPT_RECENT_SOUNDS];
    *kept = (script_sound){.id = sound->id, .file_hash = file_hash, .tick = rtk_current_tick(script->world)};
    if (kept->tick > sounds->latest_tick) sounds->latest_tick = kept->tick;
    return is_new;
}

static int stop(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    const uint64_t id = (uint64_t)lua_tointeger(lua, lua_upvalueindex(1));
    if (id && def->stop_sound) def->stop_sound(def->user, id);
    return 0;
}

static int play_sound(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(rtk_script_sound, position, VEC3)},
        {RTK_OPTION(rtk_script_sound, volume, FLOAT), .high = 100},
        {RTK_OPTION(rtk_script_sound, pitch, FLOAT), .low = 0.01, .high = 100},
        {RTK_OPTION(rtk_script_sound, loop, BOOL)},
        {0},
    };
    rtk_script *script = script_of(lua);
    rtk_script_sound sound = {.file = api_check_file_name(lua, "play_sound"), .volume = 1, .pitch = 1};
    const rtk_value *keys = api_read_keys(lua, (api_argument){2, "options", 0}, rows, &sound);
    sound.in_world = rtk_value_find(keys, "position") != NULL;
    const bool plays = script->def.play_sound && admit(script, &sound);

    lua_createtable(lua, 0, 1);
    lua_pushinteger(lua, (lua_Integer)sound.id);
    lua_pushcclosure(lua, stop, 1);
    lua_setfield(lua, -2, "stop");
    if (plays) reload_note_sound(lua, sound.id);
    if (plays) script->def.play_sound(script->def.user, &sound);
    return 1;
}

const luaL_Reg API_SOUND_GLOBALS[] = {{"play_sound", play_sound}, {0}};

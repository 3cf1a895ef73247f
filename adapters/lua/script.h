/* A script's state, and how C calls into it. Lua raises errors by longjmp, so all that can allocate in Lua runs
 * under script_protect, and holds no memory of its own across a Lua call. */
#ifndef LUA_SCRIPT_H
#define LUA_SCRIPT_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/nearest.h"
#include "base/text.h"
#include "retick/keys.h"
#include "retick/lua.h"

#include <lauxlib.h>
#include <lua.h>
#include <time.h>

typedef enum script_hook {
    HOOK_READY,
    HOOK_CONNECTED,
    HOOK_DISCONNECTED,
    HOOK_INTERRUPTED,
    HOOK_REJOINED,
    HOOK_UPDATE,
    HOOK_INPUT,
    HOOK_FIXED_UPDATE,
    HOOK_POST_PHYSICS,
    HOOK_CONTACT,
    HOOK_JOINT_BROKEN,
    HOOK_RPC,
    HOOK_PLAYER_JOINED,
    HOOK_PLAYER_LEFT,
    HOOK_PLAYER_AWAY,
    HOOK_PLAYER_REJOINED,
    HOOK_CHAT,
    HOOK_SPAWN_REQUEST,
    HOOK_DESPAWN_REQUEST,
    HOOK_REQUEST_REFUSED,
    HOOK_EFFECT,
    HOOK_ROLLBACK,
    HOOK_RESYNC,
    HOOK_SCENE_LOADED,
    HOOK_CAN_SEE,
    HOOK_VALIDATE_STATE,
    HOOK_COUNT
} script_hook;

extern const char *const SCRIPT_HOOKS[HOOK_COUNT];

enum {
    SCRIPT_MESSAGE_BYTES = 768,
    SCRIPT_TRACE_BYTES = 2048,
    SCRIPT_MAX_REPORTS = 1024,
    SCRIPT_MAX_VALUES = 2048,
    SCRIPT_MAX_HEIGHT_VALUES = 513 * 514, /* The rows and numbers of a height field of 513 by 513. */
    SCRIPT_RECENT_SOUNDS = 128,
    SCRIPT_MAX_EASINGS = 64,
    SCRIPT_MAX_FUNCTIONS = 1024,
    SCRIPT_FILE_NAME_BYTES = 272,
    SCRIPT_MAX_FINDINGS = 64,
    SCRIPT_FINDING_BYTES = 256
};

/* sandbox/limits.c */
typedef struct script_limits {
    size_t bytes;
    uint64_t blocks_made, collections;
    uint64_t spent;       /* Instructions in this hook, and what library calls and allocations count as. */
    bool stopped;         /* This hook has passed a limit, and nothing in it may go on. */
    int64_t counted_from; /* What `countdown` was when `spent` was last brought up to date. */
    uint32_t checks;
    time_t second;
    clock_t first_clock;
    bool timing;
    char memory_trace[SCRIPT_TRACE_BYTES]; /* Where the script was when memory ran short. */
} script_limits;

/* sandbox/next.c, sandbox/entity_order.c and sandbox/function_order.c */
typedef struct script_order {
    struct key_index *indexes;
    uint64_t id_epoch;    /* Moves on whenever the peer has run, and may have changed a living entity's network id. */
    struct Table *ids;    /* By handle. The registry holds it. */
    uint32_t until_sweep; /* How many more entities may be noted before some are forgotten. */
    lua_CFunction functions[SCRIPT_MAX_FUNCTIONS];
    uint32_t function_count;
} script_order;

/* sandbox/library.c */
typedef struct script_warning {
    bool is_on;
    char text[SCRIPT_MESSAGE_BYTES];
} script_warning;

/* call.c */
typedef struct script_errors {
    uint64_t count;
    char message[SCRIPT_MESSAGE_BYTES], trace[SCRIPT_TRACE_BYTES]; /* Of the latest. */
    uint64_t reported[SCRIPT_MAX_REPORTS];
    uint32_t reported_count;
} script_errors;

/* api/arguments.c: the arguments of the RPC being sent. */
typedef struct script_packet {
    byte_writer bytes;
    rtk_entity entities[RTK_MAX_RPC_ENTITIES];
    uint32_t entity_count;
} script_packet;

/* api/easing.c: registry references to an easing's functions for position, rotation and scale. */
typedef struct script_easing {
    rtk_script *script;
    int functions[3];
} script_easing;

/* api/sound.c: the latest sounds that ticks have played. */
typedef struct script_sound {
    uint64_t id, file_hash;
    rtk_tick tick;
    bool unclaimed;
} script_sound;

typedef struct script_sounds {
    uint64_t last_id;
    script_sound recent[SCRIPT_RECENT_SOUNDS];
    uint64_t recent_count; /* Ever kept; the newest overwrites the oldest. */
    rtk_tick latest_tick;
} script_sounds;

/* actor.c */
typedef struct script_while_loop {
    const void *code; /* The function's; null for no loop. It is only compared, since it may have been collected. */
    int first, last;  /* Instructions. */
} script_while_loop;

typedef struct script_actor {
    rtk_entity subject;           /* Of the hook. */
    rtk_entity input_of;          /* Whose input was read last, */
    uint32_t loop_count;          /* inside how many loops, */
    uint64_t turn;                /* and in which turn of them. */
    script_while_loop while_loop; /* With no `for` loop: the innermost of another kind. */
} script_actor;

/* reload/ */
typedef struct script_reload {
    byte_writer sources;  /* Of the running version. Empty for a script that can't reload. */
    uint32_t shared_size; /* That many bytes of them are for clients; the rest is the server's own. */
    byte_writer incoming; /* The pieces that a client has had of the next. */
    bool reads_sources;   /* Files are read from `sources`. */
    bool has_baseline;
    bool has_failed;                     /* The last scripts from a server didn't load. */
    bool is_loading;                     /* The top level is running again. */
    uint32_t first_easings, next_easing; /* How many the top level made at first, and how many it has made again. */
} script_reload;

struct rtk_script {
    int64_t countdown; /* See sandbox/hooks.h. */
    rtk_script_def def;
    rtk_allocator allocator;
    lua_State *lua;
    rtk_peer *peer;
    rtk_world *world;
    const rtk_scene *scene;
    int hook_names[HOOK_COUNT]; /* Registry references, so that finding a hook allocates nothing. */
    uint32_t call_depth;

    script_limits limits;
    script_order order;
    script_warning warning;
    script_errors errors;
    uint64_t random_state;
    double last_now;
    bool has_run_frame;
    script_actor actor;
    bool in_step;
    bool in_input;
    uint32_t input_samples; /* In this frame. */
    const char *observer;   /* The running hook, when it is one that may change nothing. */
    bool drawn_is_stale;    /* A dedicated server draws only when its script asks. */
    bool warned_of_malformed;
    bool has_switched, hears_of_switch; /* net_connect has left a server; on_disconnected is being told of that. */

    rtk_entity_reader_def source;
    rtk_entity_reader *reader;
    rtk_value values[SCRIPT_MAX_VALUES];
    uint32_t value_count, height_value_count;
    rtk_value *height_values; /* Made for the first height field that `values` can't hold. */
    void *heights;            /* The last one that was read. */
    script_packet packet;
    script_sounds sounds;
    script_easing easings[SCRIPT_MAX_EASINGS];
    uint32_t easing_count;
    char findings[SCRIPT_MAX_FINDINGS][SCRIPT_FINDING_BYTES];
    uint32_t finding_count;
    script_reload reload;
    bool has_own_store; /* The script has a global of that name, so Retick's is left out. */
};

static inline rtk_script *script_of(lua_State *lua) { return *(rtk_script **)lua_getextraspace(lua); }

/* raise.c */
/* Raises a Lua error at the calling script's line. The format is printf's. */
_Noreturn void script_raise(lua_State *lua, const char *format, ...) PRINTF_LIKE(2);
#define script_log(script, ...) log_line((script)->def.logger, __VA_ARGS__)
/* Writes a line for each of the innermost calls. It allocates nothing. */
void script_trace(lua_State *lua, char trace[SCRIPT_TRACE_BYTES]);

/* call.c */
typedef void script_task(lua_State *lua, void *data);
/* Runs a task within the limits. A failure is counted, and logged under `name` unless it has been before. */
bool script_protect(rtk_script *script, const char *name, script_task *task, void *data);
/* The same for a task that calls a hook, which it finds on top of the stack. False also when there is no such hook. */
bool script_call_hook(rtk_script *script, script_hook hook, script_task *task, void *data);
bool script_has_hook(const rtk_script *script, script_hook hook);
/* Pushes the hook, or nothing when the script has none. */
bool script_push_hook(lua_State *lua, script_hook hook);

/* modules.c */
typedef struct script_survey {
    byte_writer sources; /* With the next, as in script_reload. */
    uint32_t shared_size;
    bool assigns_store, calls_store;
} script_survey;
/* Finds main.lua and its modules. Unless this peer sends them, it gives them to rtk_share_file, so that a server can
 * refuse a client whose own differ. */
rtk_result script_survey_modules(const rtk_script *script, script_survey *found, rtk_error *error);
/* Whether the file is one that clients needn't have, and are never sent. */
bool script_is_servers_own(const char *name);

/* hook_names.c */
void script_warn_of_unknown_hooks(lua_State *lua);

/* actor.c */
/* At the start of a hook of the step. `subject` is the actor throughout, unless input is read; it may be null. */
void actor_begin_hook(rtk_script *script, rtk_entity subject);
/* The entity is the actor until this turn of the innermost loop ends. */
void actor_note_input(lua_State *lua, rtk_entity read);
/* Tells the core, before a call that has the actor as a default. Outside the step it does nothing. */
void actor_choose(lua_State *lua);

/* events.c */
void script_deliver_events(rtk_script *script);

/* watch.c: between the two, notes what the script changes in its globals and upvalues. */
void script_watch_begin(rtk_script *script);
void script_watch_end(rtk_script *script, script_hook hook);

#endif

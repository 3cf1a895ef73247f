/* What the add-on holds for each of its nodes, and for a running match.
 *
 * A call into Godot may run a script, which may free any node or stop the match. So neither struct is freed while
 * the add-on is on the stack: a freed node only loses its `object`, and a stopped session its `match`. */
#ifndef GODOT_STATE_H
#define GODOT_STATE_H

#include "tables.h"

#include "retick/retick.h"

typedef enum node_kind {
    NODE_MATCH,
    NODE_JOINT,
    NODE_WHEEL,
    NODE_RIGID, /* From here on they are bodies. */
    NODE_CHARACTER,
    NODE_VEHICLE,
    NODE_AREA,
    NODE_WATER
} node_kind;

enum { NAME_BYTES = RTK_MAX_NAME + 1 };
/* What a match and a joint keep in `stored`. */
enum {
    PLAYER_SCENE,
    SPAWNABLE_SCENES,
    INPUT_ACTIONS,
    GAME_ID,
    ADDRESS,
    LISTEN_ADDRESS,
    SERVER_KEY,
    ISSUER_KEY,
    SECRET_KEY,
    TOKEN,
    STORED_SLOTS
};
enum { NODE_A, NODE_B };
enum { NOTED_CHILDREN = 4 };

/* A script variable that is marked as replicated, or as input. */
typedef struct variable {
    variant name;
    variant_type type;          /* Of each item, if it is a list. */
    const rtk_field_def *field; /* Once the schema is whole. */
    bool is_input;
} variable;

/* What one script has of the rules. */
typedef struct layout {
    variant script;
    variable *variables;
    size_t count;
    rtk_component component; /* 0 when none is replicated. */
    uint32_t size;
    bool ticks, ticks_after_physics;
} layout;

/* What reading a scene works out for one node. */
typedef struct fitting {
    char name[NAME_BYTES]; /* Its entity's, which is unique among the scene's, or in its prefab. */
    const layout *layout;  /* Null when no script gives it rules. */
    rtk_vec3 scale;        /* The node's own. It is baked into the shapes, so entities have none. */
    float lift;            /* How far a character's entity is above the node's origin. */
    float reach;           /* From there to the end of the capsule that it starts with. */
} fitting;

typedef struct prefab_member {
    variant path;
    fitting fit;
} prefab_member;

typedef struct prefab {
    variant scene;
    char name[NAME_BYTES];
    prefab_member *members; /* The root first. */
    size_t count;
} prefab;

typedef struct action {
    variant name;
    char button[NAME_BYTES];
    uint32_t button_offset, strength_offset; /* In the input. */
    float scripted;                          /* The strength that set_action gave it. */
} action;

typedef struct match_settings {
    rtk_peer_def peer;
    rtk_conditions lag;
    uint32_t port;
    bool auto_start, auto_advance, use_input_map, relay_rpcs;
    bool has_started; /* Or was stopped, so that it must not start by itself. */
    bool is_changing; /* It is starting or stopping, which runs scripts. */
} match_settings;

typedef struct session {
    node *match;
    rtk_schema *schema;
    rtk_scene *scene;
    rtk_physics *physics;
    rtk_transport *socket, *conditioner;
    struct rtk_gate *gate;
    rtk_peer *peer;
    rtk_world *world;
    rtk_logger logger;

    layout **layouts;
    prefab *prefabs;
    action *actions;
    size_t layout_count, prefab_count, action_count;
    rtk_component scripted; /* Marks the entities whose node has a layout. */
    uint8_t *input;
    uint32_t input_size;
    rtk_entity sampled; /* The avatar whose own input variables `input` holds, in this frame. */

    node **nodes, **buckets;
    size_t node_count, bucket_count;
    rtk_entity *level; /* The shapes of the level, whose user data is the id of their node. */
    size_t level_count;
    rtk_entity *arrivals; /* Entities that may still need their node. */
    size_t arrival_count, admitted_count;

    rtk_entity *displaced; /* Entities whose node may not be where it is drawn. */
    size_t displaced_count;
    bool needs_sweep; /* Some node may have to be hidden or freed. */
    bool has_vehicles;
    bool is_adding_spawn;
    struct watcher *watcher;

    double now;
    float frame_seconds;
    uint64_t last_microseconds;
    bool in_frame, has_monitors, is_local;
    char last_failure[sizeof(rtk_error)];
} session;

struct node {
    GDExtensionObjectPtr object;
    session *session;
    rtk_entity entity;
    node *next; /* In its bucket. */
    node_kind kind;
    bool is_shown, is_displaced, is_being_posed;
    rtk_transform drawn;
    matrix pose;                          /* As the add-on last set it. */
    const void *children[NOTED_CHILDREN]; /* Only to prefetch: they may have been freed. */
    fitting fit;

    const class_def *type;
    size_t index;     /* In the session's nodes. */
    rtk_entity whole; /* Of the spawn that made it. Null for a node that was in the scene from the start. */
    double made_at;
    struct watch *watch;
    variant own_input; /* Its input variables from before a tick set them, for when it becomes the local avatar. */
    bool is_on_screen; /* The screen's events have added it, and so will say when to free it. */
    bool is_hidden, is_retired;
    /* What a node of the scene gets back when the match stops. */
    struct {
        matrix transform;
        variant variables;
        int64_t process_mode;
        uint32_t layers, mask;
        bool top_level, visible;
    } home;

    /* Its properties. A match starts from them, and never changes them. */
    rtk_entity_def def;
    rtk_forecast_def forecast;
    bool kinematic, in_godot_physics;
    union {
        match_settings match;
        rtk_joint_def joint;
        struct {
            rtk_wheel_def def;
            float angle;
            bool has_moved; /* It was placed at `home`. */
        } wheel;
        rtk_character_def character;
        rtk_vehicle_def vehicle;
        rtk_water_def water;
    };
    variant stored[STORED_SLOTS];
};

/* Godot's notifications. */
enum {
    POSTINITIALIZE = 0,
    ENTER_TREE = 10,
    EXIT_TREE = 11,
    READY = 13,
    CHILD_ORDER_CHANGED = 24,
    LOCAL_TRANSFORM_CHANGED = 44,
};

static inline bool is_body(const node *self) { return self->kind >= NODE_RIGID; }
static inline variant of_node(const node *self) { return self ? of_object(self->object) : NIL; }
/* One that is out of range becomes an id that no player has. */
static inline rtk_client_id to_player(variant value) {
    return to_int(value) < 0 || to_int(value) > UINT32_MAX ? UINT32_MAX : (rtk_client_id)to_int(value);
}
/* Null outside a running match. */
static inline rtk_world *world_of(const node *self) { return self->session ? self->session->world : NULL; }

#endif

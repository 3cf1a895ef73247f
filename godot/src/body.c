/* The classes RetickBody3D, RetickRigidBody3D, RetickArea3D and RetickWater3D. */
#include "body.h"

#include "classes.h"
#include "input.h"
#include "nodes.h"
#include "reshape.h"
#include "roster.h"
#include "spatial.h"
#include "watch.h"

bool body_read_entity(node *self, void *def) {
    return rtk_describe(world_of(self), self->entity, def, sizeof(rtk_entity_def)) == RTK_OK;
}

rtk_result body_write_entity(node *self, const void *def, const rtk_option *changed) {
    rtk_world *world = world_of(self);
    const rtk_entity entity = self->entity;
    const rtk_entity_def *now = def;
    switch (changed->offset) {
    case offsetof(rtk_entity_def, enabled): return rtk_set_enabled(world, entity, now->enabled);
    case offsetof(rtk_entity_def, mass): return rtk_set_mass(world, entity, now->mass);
    case offsetof(rtk_entity_def, friction): return rtk_set_friction(world, entity, now->friction);
    case offsetof(rtk_entity_def, restitution): return rtk_set_restitution(world, entity, now->restitution);
    default: break;
    }
    /* The rest is the server's to decide. A tick may set it on every peer. */
    if (changed->flags & RTK_OPTION_FIXED || changed->offset == offsetof(rtk_entity_def, networked))
        return RTK_UNSUPPORTED;
    if (!rtk_is_authority(world)) return RTK_NOT_SIMULATED;
    switch (changed->offset) {
    case offsetof(rtk_entity_def, view): return rtk_set_view(world, entity, now->view);
    case offsetof(rtk_entity_def, priority): return rtk_set_priority(world, entity, now->priority);
    case offsetof(rtk_entity_def, room): return rtk_set_room(world, entity, now->room);
    case offsetof(rtk_entity_def, owner_simulates): return rtk_set_owner_simulates(world, entity, now->owner_simulates);
    case offsetof(rtk_entity_def, sync_rotation): return rtk_set_sync(world, entity, now->sync_rotation, false);
    default: return RTK_UNSUPPORTED;
    }
}

static bool is_alive(const node *self) { return world_of(self) && rtk_exists(world_of(self), self->entity); }

/* Calls `function(world, entity, ...)` and returns whether it worked. */
#define ACT(function, ...)                                                                                             \
    of_bool(world_for(self, __func__) && succeeded(self, function(world_of(self), self->entity, __VA_ARGS__)))

static variant get_velocity(node *self, const property *row) {
    if (!is_alive(self)) return of_vec3(row->slot ? self->def.angular_velocity : self->def.velocity);
    const bool is_drawn = !rtk_in_tick(world_of(self)) && !rtk_is_authority(world_of(self));
    const rtk_motion motion =
        is_drawn ? rtk_drawn_motion(self->session->peer, self->entity) : rtk_get_motion(world_of(self), self->entity);
    return of_vec3(row->slot ? motion.angular_velocity : motion.velocity);
}

static void set_velocity(node *self, const property *row, variant value) {
    if (!world_of(self))
        *(row->slot ? &self->def.angular_velocity : &self->def.velocity) = to_vec3(value);
    else
        (void)ACT((row->slot ? rtk_set_angular_velocity : rtk_set_velocity), to_vec3(value));
}

static variant get_player(node *self, const property *row) {
    (void)row;
    return of_int(world_of(self) ? rtk_owner(world_of(self), self->entity) : 0);
}

static void set_player(node *self, const property *row, variant value) {
    if (world_for(self, row->name) && rtk_is_authority(world_of(self))) (void)ACT(rtk_set_owner, to_player(value));
}

static const property PROPERTIES[] = {
    {"player", "int", get_player, set_player, .is_live = true,
     .help = "The id of the player whose input drives it, or 0. Only the server's change counts."},
    {"linear_velocity", "Vector3", get_velocity, set_velocity, .group = "Motion", .hint_text = "suffix:m/s",
     .help = "In the world's space. Between a client's ticks it is the one that is drawn."},
    {"angular_velocity", "Vector3", get_velocity, set_velocity, .slot = 1, .hint_text = "suffix:rad/s",
     .help = "The same, about the world's axes."},
    {0},
};

static variant exists(node *self, const variant *in) { return (void)in, of_bool(is_alive(self)); }

static variant is_local_player(node *self, const variant *in) {
    (void)in;
    const rtk_client_id player = is_alive(self) ? rtk_owner(world_of(self), self->entity) : 0;
    return of_bool(player && player == rtk_local_client(self->session->peer, 0));
}

static variant is_simulated(node *self, const variant *in) {
    return (void)in, of_bool(world_of(self) && rtk_is_simulated(world_of(self), self->entity));
}

static variant is_sleeping(node *self, const variant *in) {
    return (void)in, of_bool(world_of(self) && rtk_is_asleep(world_of(self), self->entity));
}

static variant get_simulated_transform(node *self, const variant *in) {
    (void)in;
    const matrix pose = is_alive(self) ? node_simulated(self) : get_node_transform(self->object);
    return of_type(TYPE(TRANSFORM3D), &pose);
}

static variant despawn(node *self, const variant *in) {
    (void)in;
    return of_bool(world_for(self, "despawn") && succeeded(self, rtk_despawn(world_of(self), self->entity)));
}

static variant make_avatar(node *self, const variant *in) {
    (void)in;
    return of_bool(world_for(self, "make_avatar") && succeeded(self, rtk_set_avatar(world_of(self), self->entity)));
}

static variant teleport(node *self, const variant *in) {
    if (!world_for(self, "teleport")) return of_bool(false);
    const rtk_quat rotation = rtk_get_motion(world_of(self), self->entity).rotation;
    const variant result = ACT(rtk_teleport, node_entity_position(self, to_vec3(in[0]), rotation));
    if (to_bool(result)) node_pose_simulated(self);
    return result;
}

/* As in Godot, a position is an offset from the body's origin, along the world's axes. */
static rtk_vec3 point_of(const node *self, variant offset) {
    return plus(node_simulated(self).origin, to_vec3(offset));
}

static variant apply_central_force(node *self, const variant *in) { return ACT(rtk_body_add_force, to_vec3(in[0])); }
static variant apply_torque(node *self, const variant *in) { return ACT(rtk_body_add_torque, to_vec3(in[0])); }
static variant apply_central_impulse(node *self, const variant *in) {
    return ACT(rtk_body_add_impulse, to_vec3(in[0]));
}

static variant apply_force(node *self, const variant *in) {
    return ACT(rtk_body_add_force_at, to_vec3(in[0]), point_of(self, in[1]));
}

static variant apply_impulse(node *self, const variant *in) {
    return ACT(rtk_body_add_impulse_at, to_vec3(in[0]), point_of(self, in[1]));
}

static variant set_collision(node *self, const variant *in) {
    const uint32_t layers = (uint32_t)to_int(in[0]), mask = (uint32_t)to_int(in[1]);
    const variant result = ACT(rtk_set_layers, layers, mask);
    if (to_bool(result)) watch_set_layers(self, layers, mask);
    return result;
}

static variant update_shapes(node *self, const variant *in) {
    return (void)in, of_bool(world_for(self, "update_shapes") && reshape(self));
}

static variant is_touching(node *self, const variant *in) {
    const node *other = to_node(in[0]);
    if (!world_of(self) || !to_object(in[0])) return of_bool(false);
    if (other)
        return of_bool(other->session == self->session && rtk_touching(world_of(self), self->entity, other->entity));
    /* Each shape of the level is an entity of its own. */
    const uint64_t id = godot.variant_get_object_instance_id(&in[0]);
    bool touches = false;
    for (size_t i = 0; i < self->session->level_count && !touches; i++) {
        const rtk_entity part = self->session->level[i];
        touches = rtk_user_data(world_of(self), part) == id && rtk_touching(world_of(self), self->entity, part);
    }
    return of_bool(touches);
}

static variant get_contacts(node *self, const variant *in) {
    (void)in;
    const variant found = new_array();
    session *game = self->session;
    const rtk_contact *contacts = NULL;
    const uint32_t count = world_of(self) ? rtk_contacts(game->world, &contacts) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const rtk_contact *each = &contacts[i];
        const bool is_first = each->a == self->entity;
        if (each->phase == RTK_CONTACT_END || (!is_first && each->b != self->entity)) continue;
        const variant contact = new_dictionary();
        set(contact, "collider", node_for_script(game, is_first ? each->b : each->a));
        set(contact, "position", of_vec3(each->point));
        set(contact, "normal", of_vec3(is_first ? minus((rtk_vec3){0, 0, 0}, each->normal) : each->normal));
        set(contact, "speed", of_float((double)each->speed));
        CALL(found, "append", contact);
    }
    return found;
}

static variant get_submersion(node *self, const variant *in) {
    (void)in;
    float submerged = 0;
    if (world_of(self)) rtk_in_water(world_of(self), self->entity, &submerged);
    return of_float((double)submerged);
}

#define VECTOR(name)                                                                                                   \
    { #name, "Vector3" }
#define OFFSET                                                                                                         \
    { "offset", "Vector3", "Vector3(0, 0, 0)" }

static const method METHODS[] = {
    {"exists", exists, "bool",
     .help = "False once it is despawned. A client keeps its node while a rollback may undo that."},
    {"despawn", despawn, "bool",
     .help = "Takes it out of the match. Use it in place of `queue_free`, which can't be undone."},
    {"is_local_player", is_local_player, "bool", .help = "Whether the player at this peer drives it."},
    {"make_avatar", make_avatar, "bool",
     .help = "On a server: makes it the avatar of its [member player], as for a respawn."},
    {"is_simulated", is_simulated, "bool", .help = "Whether this peer simulates it. If not, changes to it do nothing."},
    {"is_sleeping", is_sleeping, "bool", .help = "A sleeping body costs no time and no bytes."},
    {"get_simulated_transform", get_simulated_transform, "Transform3D",
     .help =
         "Where the simulation has it, whatever is drawn. A tick needs it for a body that has no rules of its own."},
    {"teleport", teleport, "bool", .arguments = {VECTOR(to)},
     .help = "Moves it at once. No peer draws it between the two places."},
    {"apply_central_force", apply_central_force, "bool", .arguments = {VECTOR(force)},
     .help = "In newtons, for this tick."},
    {"apply_force", apply_force, "bool", .arguments = {VECTOR(force), OFFSET},
     .help = "The same at an offset from its origin."},
    {"apply_central_impulse", apply_central_impulse, "bool", .arguments = {VECTOR(impulse)},
     .help = "In newton seconds."},
    {"apply_impulse", apply_impulse, "bool", .arguments = {VECTOR(impulse), OFFSET},
     .help = "The same at an offset from its origin."},
    {"apply_torque", apply_torque, "bool", .arguments = {VECTOR(torque)}, .help = "In newton metres, for this tick."},
    {"set_collision", set_collision, "bool", .arguments = {{"layer", "int"}, {"mask", "int"}},
     .help = "Sets `collision_layer` and `collision_mask` at once, so that a tick can predict the change."},
    {"update_shapes", update_shapes, "bool",
     .help = "Applies a change to its [CollisionShape3D] children at once, so that a tick can predict it."},
    {"is_touching", is_touching, "bool", .arguments = {{"other", "Variant"}},
     .help = "Whether it touches or overlaps that body or part of the level, also in sleep."},
    {"get_contacts", get_contacts, "Array",
     .help = "The `collider`, `position`, `normal` and `speed` of each contact of the last physics step. Sleepers have "
             "none."},
    {"get_submersion", get_submersion, "float", .help = "How much of it is under water, from 0 to 1."},
    {0},
};

static const method SIGNALS[] = {
    {"body_entered", .arguments = {{"body", "Node3D"}},
     .help = "It began to touch or overlap the body. This is part of a tick, and so comes again in replays."},
    {"body_exited", .arguments = {{"body", "Node3D"}}, .help = "The same when that ends."},
    {"appeared", .help = "It is drawn from this frame on. Replays don't repeat it."},
    {"disappeared", .help = "It is no longer drawn: it was despawned or disabled, or this player no longer sees it."},
    {0},
};

static bool read_forecast(node *self, void *def) {
    return rtk_get_forecast(world_of(self), self->entity, def, sizeof(rtk_forecast_def)) == RTK_OK;
}

static rtk_result write_forecast(node *self, const void *def, const rtk_option *changed) {
    (void)changed;
    return rtk_is_authority(world_of(self)) ? rtk_set_forecast(world_of(self), self->entity, def) : RTK_NOT_SIMULATED;
}

static void refuse_change(node *self) {
    print_warning(format("%s: this property counts from the next start of its match", path_of(self)));
}

static const rtk_option GODOT_PHYSICS[] = {
    {RTK_OPTION(node, in_godot_physics, BOOL),
     .help =
         "Godot's own physics sees it where it is drawn, as a static body: for a [SpringArm3D], for picking, or for "
         "debris. That costs time in each frame that it moves."},
    {0},
};

static const option_group OPTIONS[] = {
    ENTITY_OPTIONS("Replication", " enabled networked view owner_simulates sync_rotation priority room "),
    {"Replication", .rows = GODOT_PHYSICS, .apply = refuse_change},
    {"Forecast", "forecast_", RTK_DEF_FORECAST, .offset = offsetof(node, forecast), .read = read_forecast,
     .write = write_forecast},
    {0},
};

const class_def BODY_CLASS = {
    .name = "RetickBody3D",
    .parent = "StaticBody3D",
    BODY_DEFAULTS,
    .brief = "The base of the bodies that a [RetickMatch] simulates.",
    .help = "Its shapes are its [CollisionShape3D] children. Between ticks its node is where it is drawn, and setting "
            "its position or rotation moves the body. Mark a script's variable with "
            "`@export_custom(PROPERTY_HINT_NONE, \"replicated\")` to send it and roll it back, or with `\"input\"` to "
            "send it from the avatar's player, as an aim is.",
    .kind = NODE_RIGID,
    .is_abstract = true,
    .methods = {METHODS, INPUT_METHODS, SHARED_METHODS, QUERY_METHODS},
    .signals = SIGNALS,
    .overridable = TICK_METHODS,
    .properties = PROPERTIES,
    .options = OPTIONS,
};

static variant get_kinematic(node *self, const property *row) {
    (void)row;
    rtk_entity_def def;
    return of_bool(is_alive(self) && body_read_entity(self, &def) ? def.body == RTK_BODY_KINEMATIC : self->kinematic);
}

static void set_kinematic(node *self, const property *row, variant value) {
    (void)row;
    const rtk_body_type other = self->kind == NODE_RIGID ? RTK_BODY_DYNAMIC : RTK_BODY_STATIC;
    if (!world_of(self))
        self->kinematic = to_bool(value);
    else
        (void)ACT(rtk_set_body_type, to_bool(value) ? RTK_BODY_KINEMATIC : other);
}

static const property KINEMATIC[] = {
    {"kinematic", "bool", get_kinematic, set_kinematic,
     .help = "It moves only as its position or velocity is set, as a platform does, and nothing pushes it."},
    {0},
};

static const option_group RIGID_OPTIONS[] = {
    ENTITY_OPTIONS(
        "", " mass friction restitution linear_damping angular_damping gravity_scale continuous center_of_mass "),
    {0},
};

const class_def RIGID_BODY_CLASS = {
    .name = "RetickRigidBody3D",
    .parent = "RetickBody3D",
    BODY_DEFAULTS,
    .brief = "A networked rigid body.",
    .help = "Clients predict it while it is near their player, and otherwise interpolate it.",
    .kind = NODE_RIGID,
    .properties = KINEMATIC,
    .options = RIGID_OPTIONS,
};

const class_def AREA_CLASS = {
    .name = "RetickArea3D",
    .parent = "RetickBody3D",
    BODY_DEFAULTS,
    .brief = "A region that notices bodies, and pushes nothing.",
    .help =
        "It emits [signal RetickBody3D.body_entered] for the bodies in the layers of its mask. Casts pass through it.",
    .kind = NODE_AREA,
    .properties = KINEMATIC,
};

static void init_water(node *self) { rtk_water_def_init(&self->water, sizeof self->water); }

static const option_group WATER_OPTIONS[] = {
    {"", .kind = RTK_DEF_WATER, .offset = offsetof(node, water), .apply = refuse_change},
    {0},
};

const class_def WATER_CLASS = {
    .name = "RetickWater3D",
    .parent = "RetickArea3D",
    BODY_DEFAULTS,
    .brief = "Water, in which bodies float and characters swim.",
    .help = "It has one [BoxShape3D], whose top is the surface.",
    .kind = NODE_WATER,
    .options = WATER_OPTIONS,
    .init = init_water,
};

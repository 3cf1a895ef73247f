/* Keeps a node for each entity: makes, places, shows, hides and frees it. */
#include "nodes.h"

#include "plan.h"
#include "prefetch.h"
#include "roster.h"
#include "variables.h"
#include "watch.h"

#include <math.h>
#include <string.h>

enum { PROCESS_MODE_DISABLED = 4, INTERPOLATION_OFF = 2 };

/* Crouching, or another capsule, moves a character's entity, while its feet and its node stay. */
static float lift_of(const node *self, bool drawn) {
    if (self->kind != NODE_CHARACTER || !self->session) return self->fit.lift;
    rtk_entity_def def;
    const rtk_result result = drawn ? rtk_describe_drawn(self->session->peer, self->entity, &def, sizeof def)
                                    : rtk_describe(self->session->world, self->entity, &def, sizeof def);
    if (result != RTK_OK || !def.character) return self->fit.lift;
    return self->fit.lift - (self->fit.reach - def.shape.half_height - def.shape.radius);
}

rtk_vec3 node_entity_position(const node *self, rtk_vec3 origin, rtk_quat rotation) {
    return plus(origin, rtk_quat_rotate(rotation, (rtk_vec3){0, lift_of(self, false), 0}));
}

static matrix node_matrix(const node *self, rtk_vec3 position, rtk_quat rotation, bool drawn) {
    if (self->kind == NODE_CHARACTER)
        position = minus(position, rtk_quat_rotate(rotation, (rtk_vec3){0, lift_of(self, drawn), 0}));
    return matrix_of(position, rotation, self->fit.scale);
}

matrix node_simulated(const node *self) {
    const rtk_motion motion = rtk_get_motion(world_of(self), self->entity);
    return node_matrix(self, motion.position, motion.rotation, false);
}

static void place(node *self, const matrix *pose) {
    if (!self->object || (is_same_vector(pose->origin, self->pose.origin) && matrix_has_basis_of(pose, &self->pose)))
        return;
    self->pose = *pose;
    self->is_being_posed = true;
    set_node_transform(self->object, pose);
    self->is_being_posed = false;
}

static void place_as_drawn(node *self) {
    const matrix pose = node_matrix(self, self->drawn.position, self->drawn.rotation, true);
    place(self, &pose);
}

static void note_displaced(node *self) {
    if (!self->is_displaced) *APPEND(self->session->displaced, self->session->displaced_count) = self->entity;
    self->is_displaced = true;
}

void node_pose_simulated(node *self) {
    if (!self || !is_body(self) || !self->session || !rtk_exists(world_of(self), self->entity)) return;
    note_displaced(self);
    const matrix pose = node_simulated(self);
    place(self, &pose);
}

variant node_for_script(session *game, rtk_entity entity) {
    nodes_admit(game);
    if (rtk_in_tick(game->world)) node_pose_simulated(roster_find(game, entity));
    return of_entity(game, entity);
}

void node_follow_script(node *self) {
    rtk_world *world = world_of(self);
    if (!world || !rtk_exists(world, self->entity)) return;
    const matrix old = self->pose;
    self->pose = get_node_transform(self->object);
    note_displaced(self);
    rtk_transform pose;
    if (!matrix_has_basis_of(&old, &self->pose)) {
        if (matrix_split(&self->pose, &pose)) succeeded(self, rtk_set_rotation(world, self->entity, pose.rotation));
        const rtk_vec3 change = minus(pose.scale, self->fit.scale);
        if (!(fabsf(change.x) + fabsf(change.y) + fabsf(change.z) < 1e-3F * self->fit.scale.x))
            complain(self, "a body's scale can't change during a match; scale a child that draws it instead");
    }
    if (is_same_vector(old.origin, self->pose.origin)) return;
    const rtk_quat rotation = rtk_get_motion(world, self->entity).rotation;
    succeeded(self, rtk_set_position(world, self->entity, node_entity_position(self, self->pose.origin, rotation)));
}

/* As a top-level node, its transform is the global one, and doesn't follow its parent. */
static void take_over(node *self, const matrix *pose) {
    const variant object = of_node(self);
    self->is_being_posed = true;
    set(object, "top_level", of_bool(true));
    set(object, "physics_interpolation_mode", of_int(INTERPOLATION_OFF));
    CALL(object, "set_notify_local_transform", of_bool(true));
    self->is_being_posed = false;
    self->pose = (matrix){0};
    place(self, pose);
    set_in_godot_physics(self, false);
    if (self->session && self->kind == NODE_VEHICLE) self->session->has_vehicles = true;
}

static void set_hidden(node *self, bool is_hidden) {
    if (self->is_hidden == is_hidden) return;
    self->is_hidden = is_hidden;
    if (is_hidden) self->home.visible = to_bool(get(of_node(self), "visible"));
    set(of_node(self), "visible", of_bool(!is_hidden && self->home.visible));
}

/* The node of an entity that is gone does nothing while it waits for a rollback. */
static void set_retired(node *self, bool is_retired) {
    if (self->is_retired == is_retired) return;
    self->is_retired = is_retired;
    if (is_retired) self->home.process_mode = to_int(get(of_node(self), "process_mode"));
    set(of_node(self), "process_mode", of_int(is_retired ? PROCESS_MODE_DISABLED : self->home.process_mode));
    if (!is_retired && self->session) set_in_godot_physics(self, false);
}

/* The nodes as they are now, since a script may free any of them. */
static node **list_nodes(const session *game, size_t *count) {
    *count = game->node_count;
    node **copy = temporary(*count * sizeof(node *));
    return *count ? memcpy(copy, game->nodes, *count * sizeof(node *)) : copy;
}

void nodes_begin(session *game) {
    size_t count = 0;
    node **listed = list_nodes(game, &count);
    for (size_t i = 0; i < count; i++) {
        node *self = listed[i];
        if (self->session != game) continue;
        self->whole = 0;
        keep(&self->home.variables, variables_save(self, false));
        watch_member(self);
        if (!is_body(self) || !self->object) continue;
        const matrix global = self->home.transform;
        self->home.transform = get_node_transform(self->object);
        self->home.top_level = to_bool(get(of_node(self), "top_level"));
        take_over(self, &global);
    }
    nodes_admit(game);
}

static void discard(node *self) {
    roster_remove(self);
    set_hidden(self, true);
    call(of_node(self), "queue_free");
}

void nodes_end(session *game) {
    while (game->node_count > 0) {
        node *self = game->nodes[game->node_count - 1];
        if (self->whole) {
            discard(self);
            continue;
        }
        roster_remove(self);
        if (type_of(self->home.variables) == TYPE(NIL)) continue;
        const variant saved = of_type(TYPE(NIL), &self->home.variables);
        keep(&self->home.variables, NIL);
        variables_restore(of_node(self), saved);
        if (!is_body(self)) continue;
        watch_set_layers(self, self->home.layers, self->home.mask);
        set_hidden(self, false);
        set_retired(self, false);
        set_in_godot_physics(self, true);
        set(of_node(self), "top_level", of_bool(self->home.top_level));
        if (self->object) set_node_transform(self->object, &self->home.transform);
    }
}

static void bind(node *self, rtk_entity entity) {
    roster_bind(self, entity);
    self->session->needs_sweep = true;
    variables_load(self, false);
}

static void instantiate(session *game, const prefab *pattern, rtk_entity whole) {
    const variant root = call(pattern->scene, "instantiate");
    node **made = temporary(pattern->count * sizeof(node *));
    for (size_t i = 0; i < pattern->count && game->match; i++) {
        node *self = to_node(CALL(root, "get_node_or_null", pattern->members[i].path));
        if (!self) continue;
        made[i] = self;
        self->fit = pattern->members[i].fit;
        self->whole = whole;
        self->made_at = game->now;
        roster_add(game, self);
        watch_member(self);
        const rtk_entity entity = i ? rtk_part(game->world, whole, self->fit.name) : whole;
        if (entity) bind(self, entity);
        if (!is_body(self) || !self->session) continue;
        const matrix pose = node_simulated(self);
        take_over(self, &pose);
        if (self->session) note_displaced(self);
    }
    if (!game->match) {
        call(root, "queue_free");
        return;
    }
    const bool was_adding = game->is_adding_spawn;
    game->is_adding_spawn = true;
    CALL(of_node(game->match), "add_child", root, of_bool(true));
    game->is_adding_spawn = was_adding;
    for (size_t i = 0; i < pattern->count; i++)
        if (made[i] && made[i]->session && is_body(made[i])) set_in_godot_physics(made[i], false);
}

static void admit(session *game, rtk_entity entity) {
    if (!rtk_exists(game->world, entity) || roster_find(game, entity)) return;
    const char *name = rtk_name(game->world, entity);
    const rtk_entity whole = rtk_whole(game->world, entity);
    const uint64_t id = rtk_user_data(game->world, entity);
    if (id) {
        node *placed = to_node(of_object(godot.object_get_instance_from_id(id)));
        if (placed && placed->session == game) bind(placed, entity);
        if (!placed) *APPEND(game->level, game->level_count) = entity;
        return;
    }
    for (const prefab *each = game->prefabs; each < game->prefabs + game->prefab_count; each++) {
        if (strcmp(each->name, name) != 0) continue;
        instantiate(game, each, entity);
        return;
    }
    for (size_t i = 0; whole && i < game->node_count; i++) {
        node *self = game->nodes[i];
        if (self->whole != (whole == entity ? 0 : whole) || strcmp(self->fit.name, name) != 0) continue;
        bind(self, entity);
        return;
    }
}

void nodes_admit(session *game) {
    /* A new node's script may spawn too, which comes back here. */
    while (game->match && game->admitted_count < game->arrival_count) {
        const size_t mark = temporaries_mark();
        admit(game, game->arrivals[game->admitted_count++]);
        temporaries_release(mark);
    }
    game->admitted_count = game->arrival_count = 0;
}

static void follow_screen(session *game, const rtk_screen_event *event) {
    node *self = roster_find(game, event->entity);
    if (!self) return;
    switch (event->type) {
    case RTK_SCREEN_ADDED: self->is_on_screen = true; break;
    case RTK_SCREEN_MOVED:
    case RTK_SCREEN_SHOWN:
        if (!is_body(self)) break;
        self->drawn = event->transform;
        self->is_displaced = false;
        place_as_drawn(self);
        if (self->is_shown || !self->session) break;
        self->is_shown = true;
        prefetch_note_children(self);
        set_retired(self, false);
        set_hidden(self, false);
        CALL(of_node(self), "emit_signal", of_name("appeared"));
        break;
    case RTK_SCREEN_HIDDEN:
        game->needs_sweep = true;
        self->is_shown = false;
        if (is_body(self)) CALL(of_node(self), "emit_signal", of_name("disappeared"));
        break;
    case RTK_SCREEN_REMOVED:
        game->needs_sweep = true;
        self->is_on_screen = false;
        if (self->whole == self->entity)
            discard(self);
        else
            roster_bind(self, 0);
        break;
    default: break;
    }
}

/* An entity that came and went within one frame has no events, but a replay may still ask for its node. */
static void sweep(session *game) {
    game->needs_sweep = false;
    const double wait = rtk_is_authority(game->world) ? 0 : (double)rtk_peer_settings(game->peer)->history_seconds;
    size_t count = 0;
    node **listed = list_nodes(game, &count);
    for (size_t i = 0; i < count; i++) {
        node *self = listed[i];
        if (self->is_shown || self->session != game || !is_body(self)) continue;
        const bool is_gone = !rtk_exists(game->world, self->entity);
        set_hidden(self, true);
        set_retired(self, is_gone);
        if (!is_gone || !self->session || self->is_on_screen || !self->whole || self->whole != self->entity) continue;
        if (game->now - self->made_at >= wait)
            discard(self);
        else
            game->needs_sweep = true;
    }
}

static void draw_wheels(const node *vehicle, float seconds) {
    rtk_wheel wheels[RTK_MAX_WHEELS];
    const uint32_t count = rtk_vehicle_wheels(world_of(vehicle), vehicle->entity, wheels);
    const variant children = call(of_node(vehicle), "get_children");
    const rtk_vec3 scale = vehicle->fit.scale;
    uint32_t next = 0;
    for (int64_t i = 0, child_count = count_of(children); i < child_count && next < count; i++) {
        node *self = to_node(item(children, i));
        if (!self || self->kind != NODE_WHEEL) continue;
        const rtk_wheel *wheel = &wheels[next++];
        self->home.transform = wheel_home(self);
        self->wheel.has_moved = true;
        self->wheel.angle = fmodf(self->wheel.angle - wheel->spin * seconds, 6.2831853F);
        const rtk_quat roll = rtk_quat_from_vector((rtk_vec3){self->wheel.angle, 0, 0});
        const matrix turn = matrix_of((rtk_vec3){0, 0, 0}, rtk_quat_multiply(wheel->rotation, roll), UNIT_SCALE);
        matrix pose = matrix_multiply(&turn, &self->home.transform);
        pose.origin = (rtk_vec3){wheel->position.x / scale.x, wheel->position.y / scale.y, wheel->position.z / scale.z};
        set_node_transform(self->object, &pose);
    }
}

void nodes_draw(session *game) {
    nodes_admit(game);
    const rtk_screen_event *events = NULL;
    uint32_t count = 0;
    if (!game->match || !succeeded(game->match, rtk_poll_screen(game->peer, &events, &count))) return;
    for (uint32_t i = 0; i < count; i++) {
        prefetch_ahead(game, events, count, i);
        follow_screen(game, &events[i]);
    }
    for (size_t i = 0; i < game->displaced_count; i++) {
        node *self = roster_find(game, game->displaced[i]);
        if (!self || !self->is_displaced) continue;
        self->is_displaced = false;
        if (self->is_shown) place_as_drawn(self);
    }
    game->displaced_count = 0;
    if (game->needs_sweep) sweep(game);
    const float seconds = rtk_is_paused(game->peer) ? 0 : game->frame_seconds * rtk_time_scale(game->peer);
    for (size_t i = 0; game->has_vehicles && i < game->node_count; i++)
        if (game->nodes[i]->kind == NODE_VEHICLE && game->nodes[i]->is_shown) draw_wheels(game->nodes[i], seconds);
}

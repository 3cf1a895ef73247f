/* The methods that the match and its members share: spawning, effects, random numbers and casts. */
#include "shared.h"

#include "gather.h"
#include "nodes.h"
#include "roster.h"
#include "shapes.h"
#include "variables.h"
#include "watch.h"

/* The match acts for nobody. */
static rtk_entity actor_of(const node *self) { return self->kind == NODE_MATCH ? 0 : self->entity; }

static node *match_above(const node *self) {
    for (variant above = of_node(self); to_object(above); above = call(above, "get_parent")) {
        node *found = to_node(above);
        if (found && found->kind == NODE_MATCH) return found;
    }
    return NULL;
}

void member_notify(node *self, int32_t what) {
    if (what == LOCAL_TRANSFORM_CHANGED && self->session && is_body(self)) node_follow_script(self);
    watch_notify(self, what);
    if (what != ENTER_TREE || self->session) return;
    const node *match = match_above(self);
    if (match && match->session)
        print_warning(format("%s was added to a running match, which ignores it; use spawn", path_of(self)));
}

void member_release(node *self) {
    if (!self->session) return;
    rtk_world *world = world_of(self);
    const rtk_entity entity = self->entity;
    roster_remove(self);
    if (world && (rtk_is_authority(world) || !self->def.networked)) rtk_despawn(world, entity);
}

static variant get_match(node *self, const variant *in) {
    (void)in;
    return of_node(self->session ? self->session->match : match_above(self));
}

static variant spawn(node *self, const variant *in) {
    rtk_world *world = world_for(self, "spawn");
    if (!world) return NIL;
    session *game = self->session;
    const prefab *pattern = gather_prefab(game, in[0]);
    const matrix at = to_matrix(in[1]);
    rtk_transform pose;
    if (!pattern || !matrix_split(&at, &pose)) {
        complain(self, pattern ? "spawn's transform is sheared, mirrored or flat; orthonormalize it"
                               : format("\"%s\" can't be spawned; add it to the match's spawnable_scenes",
                                        to_text(get(in[0], "resource_path"))));
        return NIL;
    }
    rtk_entity_def def;
    rtk_entity entity = 0;
    if (!succeeded(self, rtk_prefab_def(world, pattern->name, &def, sizeof def))) return NIL;
    def.rotation = pose.rotation;
    def.position = plus(pose.position, rtk_quat_rotate(pose.rotation, (rtk_vec3){0, pattern->members->fit.lift, 0}));
    def.spawner = rtk_exists(world, actor_of(self)) ? actor_of(self) : 0;
    if (rtk_spawn(world, &def, &entity) != RTK_OK) {
        complain(self, rtk_last_error(world)->message);
        return NIL;
    }
    const variant made = node_for_script(game, entity);
    /* In a replay these are the nodes of the first time, which still hold later values. */
    for (size_t i = 0; i < pattern->count; i++) {
        node *member = roster_find(game, i ? rtk_part(world, entity, pattern->members[i].fit.name) : entity);
        if (member) variables_load(member, false);
        node_pose_simulated(member);
    }
    return made;
}

static variant emit_effect(node *self, const variant *in) {
    rtk_world *world = world_for(self, "emit_effect");
    return of_bool(world && succeeded(self, rtk_effect(world, to_text(in[0]), actor_of(self), to_vec3(in[1]),
                                                       (float)to_float(in[2]))));
}

static uint64_t random_bits(const node *self) {
    rtk_world *world = world_for(self, "a random number");
    return world ? rtk_random(world, actor_of(self)) : 0;
}

static variant random_float(node *self, const variant *in) {
    const double low = to_float(in[0]), fraction = (double)(random_bits(self) >> 11) * 0x1p-53;
    return of_float(low + (to_float(in[1]) - low) * fraction);
}

static variant random_int(node *self, const variant *in) {
    const int64_t first = to_int(in[0]), second = to_int(in[1]);
    const uint64_t low = (uint64_t)(first < second ? first : second);
    const uint64_t span = (uint64_t)(first < second ? second : first) - low + 1, bits = random_bits(self);
    return of_int((int64_t)(low + (span ? bits % span : bits)));
}

static variant get_tick(node *self, const variant *in) {
    (void)in;
    return of_int(world_of(self) ? (int64_t)rtk_current_tick(world_of(self)) : 0);
}

static variant is_server(node *self, const variant *in) {
    (void)in;
    return of_bool(world_of(self) && rtk_is_authority(world_of(self)));
}

static variant is_replaying(node *self, const variant *in) {
    (void)in;
    return of_bool(world_of(self) && rtk_is_replaying(world_of(self)));
}

const method SHARED_METHODS[] = {
    {"get_match", get_match, "RetickMatch", .help = "The match that it is in, or null."},
    {"spawn", spawn, "RetickBody3D", .arguments = {{"scene", "PackedScene"}, {"at", "Transform3D"}},
     .help =
         "Adds one of the match's spawnable scenes on every peer, and returns its root. A client may call it only in a "
         "tick, as a prediction. A replay gets the same node again."},
    {"emit_effect", emit_effect, "bool",
     .arguments = {{"effect", "StringName"}, {"at", "Vector3", "Vector3(0, 0, 0)"}, {"strength", "float", "1.0"}},
     .help = "Raises a sound, particle or the like from a tick; see [signal RetickMatch.effect_started]."},
    {"random_float", random_float, "float", .arguments = {{"from", "float", "0.0"}, {"to", "float", "1.0"}},
     .help = "A number that the server, a prediction and a replay agree on. Each body has a stream of its own."},
    {"random_int", random_int, "int", .arguments = {{"from", "int"}, {"to", "int"}},
     .help = "Likewise, with both ends included."},
    {"get_tick", get_tick, "int", .help = "The tick that is being stepped, or the last one."},
    {"is_server", is_server, "bool", .help = "True on a server or host."},
    {"is_replaying", is_replaying, "bool", .help = "True while a tick is being stepped again."},
    PROBLEMS_METHOD,
    {0},
};

const method TICK_METHODS[] = {
    {"_tick", .arguments = {{"delta", "float"}},
     .help = "The rules, before physics. It runs on the server, in a client's prediction, and again in each replay, so "
             "it must depend only on what rolls back. A body's runs where that body is simulated."},
    {"_after_physics", .arguments = {{"delta", "float"}}, .help = "The same, after physics and its signals."},
    {0},
};

static bool start_query(const node *self, variant mask, rtk_query *query) {
    rtk_query_init(query, sizeof *query);
    query->layers = (uint32_t)to_int(mask);
    query->ignore = actor_of(self);
    return world_for(self, "a cast");
}

static bool give_shape(const node *self, variant resource, variant transform, rtk_query *query) {
    const matrix at = to_matrix(transform);
    placed_shape placed;
    const char *problem = shape_read(resource, &at, true, &placed);
    if (problem) complain(self, format("the query's shape %s", problem));
    query->shape = placed.shape;
    query->origin = placed.position;
    query->rotation = placed.rotation;
    return !problem;
}

static variant cast(node *self, const rtk_query *query) {
    const variant found = new_dictionary();
    session *game = self->session;
    rtk_hit hit = {0};
    if (!query || !game) return found;
    const rtk_result result =
        query->ignore ? rtk_cast_as_seen(game->world, query->ignore, query, &hit) : rtk_cast(game->world, query, &hit);
    if (!succeeded(self, result) || !hit.hit) return found;
    set(found, "collider", node_for_script(game, hit.entity));
    set(found, "position", of_vec3(hit.point));
    set(found, "normal", of_vec3(hit.normal));
    set(found, "fraction", of_float((double)hit.fraction));
    return found;
}

static variant cast_ray(node *self, const variant *in) {
    rtk_query query;
    const bool is_ready = start_query(self, in[2], &query);
    query.origin = to_vec3(in[0]);
    query.translation = minus(to_vec3(in[1]), query.origin);
    return cast(self, is_ready ? &query : NULL);
}

static variant cast_shape(node *self, const variant *in) {
    rtk_query query;
    const bool is_ready = start_query(self, in[3], &query) && give_shape(self, in[0], in[1], &query);
    query.translation = to_vec3(in[2]);
    return cast(self, is_ready ? &query : NULL);
}

static variant overlap_shape(node *self, const variant *in) {
    const variant found = new_array();
    session *game = self->session;
    rtk_query query;
    const rtk_entity *entities = NULL;
    uint32_t count = 0;
    if (!start_query(self, in[2], &query) || !give_shape(self, in[0], in[1], &query) ||
        !succeeded(self, rtk_overlap(game->world, &query, &entities, &count)))
        return found;
    /* Making a node runs scripts, which may query too. */
    rtk_entity *copy = temporary(count * sizeof *copy);
    for (uint32_t i = 0; i < count; i++) copy[i] = entities[i];
    for (uint32_t i = 0; i < count; i++) {
        const variant body = node_for_script(game, copy[i]);
        if (to_object(body) && !to_bool(CALL(found, "has", body))) CALL(found, "append", body);
    }
    return found;
}

#define MASK                                                                                                           \
    { "mask", "int", "4294967295" }
#define SHAPE                                                                                                          \
    {"shape", "Shape3D"}, { "at", "Transform3D" }

const method QUERY_METHODS[] = {
    {"cast_ray", cast_ray, "Dictionary", .arguments = {{"from", "Vector3"}, {"to", "Vector3"}, MASK},
     .help =
         "The nearest hit's `collider`, `position`, `normal` and `fraction`; empty for a miss. A body's cast passes "
         "through that body, and finds the others where its player saw them: lag compensation."},
    {"cast_shape", cast_shape, "Dictionary", .arguments = {SHAPE, {"motion", "Vector3"}, MASK},
     .help = "The same for a box, sphere, capsule or cylinder."},
    {"overlap_shape", overlap_shape, "Array", .arguments = {SHAPE, MASK},
     .help = "The nodes that such a shape overlaps now, in an order that all peers share."},
    {0},
};

/* Which node stands for which entity, and errors that name the node. */
#include "roster.h"

#include <stdlib.h>
#include <string.h>

static node **bucket_of(const session *game, rtk_entity entity) {
    return &game->buckets[(entity ^ (entity >> 32)) & (game->bucket_count - 1)];
}

static void link_node(node *member) {
    node **bucket = bucket_of(member->session, member->entity);
    member->next = *bucket;
    *bucket = member;
}

void roster_add(session *game, node *member) {
    member->session = game;
    member->entity = 0;
    member->index = game->node_count;
    *APPEND(game->nodes, game->node_count) = member; // NOLINT(bugprone-sizeof-expression): the items are pointers.
    game->needs_sweep = true;
    if (game->node_count <= game->bucket_count) return;
    game->bucket_count = game->bucket_count ? 4 * game->bucket_count : 64;
    free(game->buckets);
    game->buckets = allocate(game->bucket_count * sizeof(node *));
    for (size_t i = 0; i < game->node_count; i++)
        if (game->nodes[i]->entity) link_node(game->nodes[i]);
}

void roster_bind(node *member, rtk_entity entity) {
    if (member->entity) {
        node **link = bucket_of(member->session, member->entity);
        while (*link != member) link = &(*link)->next;
        *link = member->next;
    }
    member->entity = entity;
    if (entity) link_node(member);
}

void roster_remove(node *member) {
    session *game = member->session;
    roster_bind(member, 0);
    game->nodes[member->index] = game->nodes[--game->node_count];
    game->nodes[member->index]->index = member->index;
    member->is_shown = member->is_displaced = member->is_on_screen = false;
    member->session = NULL;
    member->watch = NULL;
}

node *roster_find(const session *game, rtk_entity entity) {
    node *member = game->buckets ? *bucket_of(game, entity) : NULL;
    while (member && member->entity != entity) member = member->next;
    return member;
}

const node *roster_guess(const session *game, rtk_entity entity) {
    return game->buckets ? *bucket_of(game, entity) : NULL;
}

node *to_node(variant value) {
    GDExtensionObjectPtr object = to_object(value);
    return object ? godot.object_get_instance_binding(object, godot.library, NULL) : NULL;
}

variant of_entity(const session *game, rtk_entity entity) {
    const node *member = roster_find(game, entity);
    if (member) return of_node(member);
    const uint64_t id = rtk_user_data(game->world, entity);
    return id ? of_object(godot.object_get_instance_from_id(id)) : NIL;
}

rtk_entity to_entity(const session *game, variant value) {
    const node *member = to_node(value);
    if (member) return member->session == game ? member->entity : 0;
    if (!to_object(value)) return 0;
    const uint64_t id = godot.variant_get_object_instance_id(&value);
    for (size_t i = 0; i < game->level_count; i++)
        if (rtk_user_data(game->world, game->level[i]) == id) return game->level[i];
    return 0;
}

const char *path_of(const node *self) {
    const variant object = of_node(self);
    const char *path = to_text(call(object, to_bool(call(object, "is_inside_tree")) ? "get_path" : "get_name"));
    return path[0] ? path : self->type->name;
}

void complain(const node *self, const char *text) { print_error(format("%s: %s", path_of(self), text)); }

/* The length of the def's name and its dot, if the text starts with a key of that def. */
static size_t def_prefix(const char *text, const char *name, rtk_def_kind kind) {
    const size_t length = strlen(name);
    if (strncmp(text, name, length) != 0) return 0;
    const char *key = format("%.*s", (int)strspn(text + length, "abcdefghijklmnopqrstuvwxyz_"), text + length);
    return rtk_option_find(rtk_def_table(kind)->rows, key) ? length : 0;
}

const char *with_property_names(const char *message) {
    char *out = temporary(strlen(message) + 1), *end = out;
    for (const char *at = message; *at;) {
        const bool is_word = at == message || at[-1] == ' ';
        const size_t dropped =
            !is_word ? 0
                     : def_prefix(at, "joint.", RTK_DEF_JOINT) + def_prefix(at, "character.", RTK_DEF_CHARACTER) +
                           def_prefix(at, "vehicle.", RTK_DEF_VEHICLE) + def_prefix(at, "water.", RTK_DEF_WATER);
        if (!dropped && !(is_word && def_prefix(at, "forecast.", RTK_DEF_FORECAST))) {
            *end++ = *at++;
            continue;
        }
        for (at += dropped; *at && *at != ' '; at++) {
            const bool joins_keys = *at == '.' && at[1] >= 'a' && at[1] <= 'z' && at[-1] != ']';
            *end++ = (char)(joins_keys ? '_' : *at);
        }
    }
    return out;
}

rtk_world *world_for(const node *self, const char *what) {
    if (!world_of(self)) complain(self, format("%s needs a running match; call it once that has started", what));
    return world_of(self);
}

bool succeeded(const node *self, rtk_result result) {
    rtk_world *world = world_of(self);
    if (result == RTK_OK || result == RTK_NOT_SIMULATED || !world) return result == RTK_OK;
    if (result != RTK_NOT_FOUND || self->kind == NODE_MATCH || rtk_exists(world, self->entity))
        complain(self, with_property_names(rtk_last_error(world)->message));
    return false;
}

void set_in_godot_physics(node *self, bool is_in) {
    const variant object = of_node(self);
    if (self->in_godot_physics || !self->object) return;
    CALL(object, "set_notify_transform", of_bool(is_in));
    if (!to_bool(call(object, "is_inside_tree"))) return;
    const variant space = is_in ? get(call(object, "get_world_3d"), "space") : construct(TYPE(RID), NULL, 0);
    CALL(singleton("PhysicsServer3D"), "body_set_space", call(object, "get_rid"), space);
}

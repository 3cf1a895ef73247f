/* Notices what scripts do to a match's nodes through Godot's own properties and tree.
 *
 * Godot tells of a change to the tree or to a Shape3D, and of a layer that is set by its property's name, which makes a
 * node due at once. It tells of no call of a setter, and of no change to locks or a CollisionShape3D. For those each
 * frame looks at the next few nodes of each queue, so that its cost doesn't grow with the match. */
#include "watch.h"

#include "plan.h"
#include "reshape.h"
#include "roster.h"

#include <stdlib.h>
#include <string.h>

enum { LOOKS_PER_QUEUE = 4 };
/* Doors, areas and avatars change most, and so don't wait behind a thousand crates. */
enum { QUEUE_LIKELY, QUEUE_PLAIN, QUEUE_LEVEL, QUEUE_COUNT };

/* Objects are held by their ids, since any may be freed. */
typedef struct seen_shape {
    uint64_t holder, resource;
    matrix transform;
    bool is_disabled;
} seen_shape;

typedef struct watch {
    uint64_t object;
    uint64_t parent, keeper; /* The keeper is the nearest of the add-on's nodes above it. */
    seen_shape *shapes;
    size_t shape_count;
    uint32_t layers, mask, locks;
    matrix transform; /* Of a part of the level, */
    char *path;       /* and its path, for when it is freed. */
    bool is_physics_body;
    bool is_due, has_edited_shape, has_left_tree, is_taken_out, is_finished;
} watch;

typedef struct queue {
    watch **items;
    size_t count, next;
} queue;

typedef struct watcher {
    queue queues[QUEUE_COUNT];
    bool has_due;
    uint64_t *edited; /* The shapes that have changed since the start, which a later spawn may share. */
    size_t edited_count;
    variant warned_classes;
    /* StringNames, which cost more to make than to use. Equal ones have equal bytes. */
    void *get_shape, *collision_layer, *collision_mask;
} watcher;

static uint64_t id_of(variant object) { return to_object(object) ? godot.variant_get_object_instance_id(&object) : 0; }
static variant of_id(uint64_t id) { return of_object(godot.object_get_instance_from_id(id)); }

static watcher *watcher_of(session *game) {
    if (game->watcher) return game->watcher;
    watcher *made = game->watcher = allocate(sizeof *made);
    keep(&made->warned_classes, new_array());
    godot.string_name_new_with_utf8_chars((void *)&made->get_shape, "get_shape");
    godot.string_name_new_with_utf8_chars((void *)&made->collision_layer, "collision_layer");
    godot.string_name_new_with_utf8_chars((void *)&made->collision_mask, "collision_mask");
    return made;
}

static void make_due(session *game, watch *self) { self->is_due = watcher_of(game)->has_due = true; }

static variant keeper_of(variant object) {
    variant above = call(object, "get_parent");
    while (to_object(above) && !to_node(above)) above = call(above, "get_parent");
    return above;
}

static bool was_edited(const watcher *all, uint64_t resource) {
    for (size_t i = 0; i < all->edited_count; i++)
        if (all->edited[i] == resource) return true;
    return false;
}

static void listen_to(const session *game, variant resource) {
    const variant handler = callable(of_node(game->match), "_on_shape_changed"), signal = of_name("changed");
    if (game->match && !to_bool(CALL(resource, "is_connected", signal, handler)))
        CALL(resource, "connect", signal, CALL(handler, "bind", of_int((int64_t)id_of(resource))));
}

/* Whether they differ from what it last saw. */
static bool look_again(const watcher *all, seen_shape *seen) {
    GDExtensionObjectPtr holder = godot.object_get_instance_from_id(seen->holder);
    if (!holder) return true;
    const seen_shape old = *seen;
    seen->resource = id_of(call_named(of_object(holder), (const void *)&all->get_shape, NULL, 0));
    seen->is_disabled = is_shape_disabled(holder);
    seen->transform = get_node_transform(holder);
    return old.resource != seen->resource || old.is_disabled != seen->is_disabled ||
           !is_same_vector(old.transform.origin, seen->transform.origin) ||
           !matrix_has_basis_of(&old.transform, &seen->transform);
}

/* Lists its CollisionShape3D children anew, and tells whether they are others than before. */
static bool list_shapes(session *game, watch *self, variant object) {
    const variant children = call(object, "get_children");
    const int64_t child_count = count_of(children);
    seen_shape *found = temporary((size_t)child_count * sizeof *found);
    size_t count = 0;
    bool is_new = false;
    for (int64_t i = 0; i < child_count; i++) {
        if (!is_class(item(children, i), "CollisionShape3D")) continue;
        seen_shape *next = &found[count];
        next->holder = id_of(item(children, i));
        look_again(game->watcher, next);
        listen_to(game, of_id(next->resource));
        is_new |= count >= self->shape_count || self->shapes[count].holder != next->holder;
        count++;
    }
    is_new |= count != self->shape_count;
    free(self->shapes);
    self->shapes = memcpy(allocate(count * sizeof *found), found, count * sizeof *found);
    self->shape_count = count;
    return is_new;
}

static bool have_shapes_changed(session *game, watch *self, variant object, bool lists_them) {
    bool has_changed = self->has_edited_shape;
    self->has_edited_shape = false;
    for (size_t i = 0; i < self->shape_count; i++) has_changed |= look_again(game->watcher, &self->shapes[i]);
    if (has_changed || lists_them) has_changed |= list_shapes(game, self, object);
    return has_changed;
}

static bool have_layers_changed(watch *self, variant object) {
    const uint32_t layers = self->layers, mask = self->mask;
    GDExtensionObjectPtr body = self->is_physics_body ? to_object(object) : NULL;
    self->layers = body ? get_collision_bits(body, false) : (uint32_t)to_int(get(object, "collision_layer"));
    self->mask = body ? get_collision_bits(body, true) : (uint32_t)to_int(get(object, "collision_mask"));
    return layers != self->layers || mask != self->mask;
}

static watch *add(session *game, variant object, int place) {
    queue *into = &watcher_of(game)->queues[place];
    watch *self = allocate(sizeof *self);
    *APPEND(into->items, into->count) = self; // NOLINT(bugprone-sizeof-expression): the items are pointers.
    self->object = id_of(object);
    self->is_physics_body = is_class(object, "PhysicsBody3D");
    have_layers_changed(self, object);
    list_shapes(game, self, object);
    return self;
}

void watch_member(node *member) {
    session *game = member->session;
    if (!game || !game->match || member->kind == NODE_MATCH) return;
    const variant object = of_node(member), parent = call(object, "get_parent");
    const bool is_plain = member->kind <= NODE_RIGID && !member->kinematic && !member->fit.layout;
    watch *self = member->watch = add(game, object, is_plain ? QUEUE_PLAIN : QUEUE_LIKELY);
    /* A spawn's root is about to become the match's child. */
    self->parent = id_of(to_object(parent) ? parent : of_node(game->match));
    self->keeper = to_object(parent) ? id_of(keeper_of(object)) : self->parent;
    self->locks = self->is_physics_body ? get_axis_locks(member->object) : 0;
    member->home.layers = self->layers;
    member->home.mask = self->mask;
    for (size_t i = 0; i < self->shape_count; i++)
        self->has_edited_shape |= was_edited(game->watcher, self->shapes[i].resource);
    /* Its spawner, or its _ready, may change it at once. */
    if (member->whole) make_due(game, self);
}

void watch_level(session *game, variant object) {
    if (!to_object(object) || is_class(object, "AnimatableBody3D") || plan_is_left_to_godot(object)) return;
    watch *self = add(game, object, QUEUE_LEVEL);
    self->transform = get_node_transform(to_object(object));
    const char *path = to_text(call(object, "get_path"));
    self->path = memcpy(allocate(strlen(path) + 1), path, strlen(path) + 1);
}

void watch_set_layers(node *member, uint32_t layers, uint32_t mask) {
    set(of_node(member), "collision_layer", of_int(layers));
    set(of_node(member), "collision_mask", of_int(mask));
    if (!member->watch) return;
    member->watch->layers = layers;
    member->watch->mask = mask;
}

void watch_notify(node *member, int32_t what) {
    if (!member->watch || (what != ENTER_TREE && what != EXIT_TREE && what != CHILD_ORDER_CHANGED)) return;
    /* A reparent, and the end of the whole match, also begin by leaving the tree. The next frame tells them apart. */
    member->watch->has_left_tree |= what == EXIT_TREE;
    make_due(member->session, member->watch);
}

void watch_note_set(node *member, const void *name) {
    if (!member->watch) return;
    const watcher *all = member->session->watcher;
    const void *given = *(void *const *)name;
    if (given == all->collision_layer || given == all->collision_mask) make_due(member->session, member->watch);
}

variant watch_on_shape_changed(node *match, const variant *in) {
    if (!world_of(match)) return NIL;
    watcher *all = watcher_of(match->session);
    const uint64_t resource = (uint64_t)to_int(in[0]);
    size_t kept = 0;
    for (size_t i = 0; i < all->edited_count; i++)
        if (all->edited[i] != resource && godot.object_get_instance_from_id(all->edited[i]))
            all->edited[kept++] = all->edited[i];
    all->edited_count = kept;
    *APPEND(all->edited, all->edited_count) = resource;
    for (const queue *from = all->queues; from < all->queues + QUEUE_COUNT; from++) {
        for (size_t i = 0; i < from->count; i++) {
            watch *self = from->items[i];
            for (size_t j = 0; j < self->shape_count; j++)
                self->has_edited_shape |= self->shapes[j].resource == resource;
            if (self->has_edited_shape) make_due(match->session, self);
        }
    }
    return NIL;
}

variant watch_on_node_added(node *match, const variant *in) {
    session *game = match->session;
    const variant object = in[0];
    if (!world_of(match) || game->is_adding_spawn || to_node(object)) return NIL;
    if (!to_bool(CALL(of_node(match), "is_ancestor_of", object))) return NIL;
    const char *problem = plan_is_level(object) ? "was added to a running match, whose level is fixed; spawn a "
                                                  "kinematic RetickRigidBody3D"
                                                : plan_foreign_problem(object);
    if (!problem || plan_is_left_to_godot(object)) return NIL;
    /* Once for each class, since debris comes by the hundred. */
    const variant warned = watcher_of(game)->warned_classes, class_name = call(object, "get_class");
    if (to_bool(CALL(warned, "has", class_name))) return NIL;
    CALL(warned, "append", class_name);
    print_warning(format("%s %s.", to_text(call(object, "get_path")), problem));
    return NIL;
}

/* Under another body it would be hidden and freed with that, and on this peer alone. */
static void undo_reparent(const session *game, watch *self, const node *member) {
    const variant object = of_node(member);
    if (id_of(keeper_of(object)) == self->keeper) return;
    complain(member, "its parent can't change during a match, so it is put back; to carry it, use a joint, or make it "
                     "kinematic and set its position in _tick");
    variant back = of_id(self->parent);
    if (self->parent != self->keeper && id_of(keeper_of(back)) != self->keeper) back = of_id(self->keeper);
    if (!to_bool(call(back, "is_inside_tree")) || to_bool(CALL(object, "is_ancestor_of", back)))
        back = of_node(game->match);
    if (to_object(back)) CALL(object, "reparent", back, of_bool(false));
    self->keeper = id_of(keeper_of(object));
}

/* As in Godot, a body that is out of the tree is out of the world until it is added again. */
static void follow_tree(session *game, watch *self, node *member) {
    const bool is_inside = to_bool(call(of_node(member), "is_inside_tree"));
    if (is_inside) undo_reparent(game, self, member);
    if (member->session != game) return;
    self->has_left_tree = !is_inside;
    if (is_inside && is_body(member)) set_in_godot_physics(member, false);
    rtk_entity_def def;
    if (is_inside != self->is_taken_out || rtk_describe(game->world, member->entity, &def, sizeof def) != RTK_OK)
        return;
    if (!is_inside && !def.enabled) return;
    self->is_taken_out = !is_inside;
    const rtk_result result = rtk_set_enabled(game->world, member->entity, is_inside);
    if (!succeeded(member, result) && result == RTK_NOT_SIMULATED && !is_inside)
        print_warning(format("%s left the tree, but stays in the match; remove it on the peer that decides for it, "
                             "or call despawn",
                             path_of(member)));
}

static void look_at_member(session *game, watch *self, bool is_due) {
    const variant object = of_id(self->object);
    node *member = to_node(object);
    self->is_finished = !member || member->session != game;
    if (self->is_finished) return;
    if (self->has_left_tree && is_due) follow_tree(game, self, member);
    if (member->session != game || !is_body(member) || !rtk_exists(game->world, member->entity)) return;
    const uint32_t locks = get_axis_locks(member->object);
    if (have_layers_changed(self, object))
        succeeded(member, rtk_set_layers(game->world, member->entity, self->layers, self->mask));
    if (locks != self->locks)
        complain(member, "an axis lock can't change during a match; set it in the scene, or make the body kinematic");
    self->locks = locks;
    if (have_shapes_changed(game, self, object, is_due)) reshape(member);
}

static void look_at_level(session *game, watch *self) {
    const variant object = of_id(self->object);
    if (to_bool(call(object, "is_inside_tree"))) {
        const matrix now = get_node_transform(to_object(object));
        const bool is_csg_off =
            !self->is_physics_body && is_class(object, "CSGShape3D") && !to_bool(get(object, "use_collision"));
        if (!is_csg_off && is_same_vector(now.origin, self->transform.origin) &&
            matrix_has_basis_of(&now, &self->transform) && !have_layers_changed(self, object) &&
            !have_shapes_changed(game, self, object, false))
            return;
    }
    self->is_finished = true;
    print_warning(format("%s is part of the level, which can't change during a match, so it collides as it did; for a "
                         "door or a platform, use a kinematic RetickRigidBody3D",
                         self->path));
}

static void look(session *game, watch *self) {
    const bool is_due = self->is_due;
    self->is_due = false;
    if (self->is_finished || !game->match) return;
    const size_t mark = temporaries_mark();
    if (self->path)
        look_at_level(game, self);
    else
        look_at_member(game, self, is_due);
    temporaries_release(mark);
}

static void destroy(watch *self) {
    free(self->shapes);
    free(self->path);
    free(self);
}

/* Dropping a watch isn't counted, so the queue keeps up with any number of spawns. */
static void take_turns(session *game, queue *from) {
    for (size_t looks = 0; looks < LOOKS_PER_QUEUE && looks < from->count && game->match;) {
        if (from->next >= from->count) from->next = 0;
        watch *self = from->items[from->next];
        look(game, self);
        if (self->is_finished) {
            from->items[from->next] = from->items[--from->count];
            destroy(self);
        } else {
            from->next++;
            looks++;
        }
    }
}

void watch_due(session *game) {
    watcher *all = watcher_of(game);
    if (!all->has_due) return;
    all->has_due = false;
    for (const queue *from = all->queues; from < all->queues + QUEUE_COUNT; from++)
        for (size_t i = 0; i < from->count; i++)
            if (from->items[i]->is_due) look(game, from->items[i]);
}

void watch_frame(session *game) {
    watch_due(game);
    for (int i = 0; i < QUEUE_COUNT; i++) take_turns(game, &game->watcher->queues[i]);
}

void watch_free(session *game) {
    watcher *all = game->watcher;
    if (!all) return;
    for (queue *from = all->queues; from < all->queues + QUEUE_COUNT; from++) {
        for (size_t i = 0; i < from->count; i++) destroy(from->items[i]);
        free(from->items);
    }
    keep(&all->warned_classes, NIL);
    void **const names[] = {&all->get_shape, &all->collision_layer, &all->collision_mask};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        godot.variant_get_ptr_destructor(TYPE(STRING_NAME))((void *)names[i]);
    free(all->edited);
    free(all);
}

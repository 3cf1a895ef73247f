/* Asks the cache for the nodes that are about to move. */
#include "prefetch.h"

#include "roster.h"

#include <string.h>

enum { LINE_BYTES = 64 };
/* How many events early the add-on's own struct is asked for, and then Godot's objects, which it points to. */
enum { OWN_LEAD = 6, OBJECT_LEAD = 2 };
/* What a move touches of a Node3D lies this near its position. A wrong guess only costs time. */
enum { BYTES_BEFORE = 128, BYTES_AFTER = 192, FURTHEST_POSITION = 1536 };

/* Where a Node3D holds its position and its tree, which differs between builds of Godot. 0 if it wasn't found. */
static struct {
    bool is_sought;
    size_t position, tree;
} places;

static size_t find(const void *object, size_t limit, const void *value, size_t size) {
    for (size_t offset = 0; offset + size <= limit; offset += sizeof(float))
        if (memcmp((const char *)object + offset, value, size) == 0) return offset;
    return 0;
}

/* The first search ends inside the probe, at its position, and the second stays before that. */
static void find_places(const node *body) {
    const void *tree = to_object(call(singleton("Engine"), "get_main_loop"));
    const variant probe = CALL(singleton("ClassDB"), "instantiate", of_name("Node3D"));
    const matrix marked = {.origin = {1234.5F, -2345.25F, 3456.125F}};
    set_node_transform(to_object(probe), &marked);
    places.position = find(to_object(probe), FURTHEST_POSITION, &marked.origin, sizeof marked.origin);
    godot.object_destroy(to_object(probe));
    if (body->object) places.tree = find(body->object, places.position, &tree, sizeof tree);
    places.is_sought = true;
}

void prefetch_note_children(node *self) {
    if (!self->object) return;
    const size_t mark = temporaries_mark();
    if (!places.is_sought) find_places(self);
    const variant children = call(of_node(self), "get_children");
    const int64_t count = count_of(children);
    for (int64_t i = 0; i < NOTED_CHILDREN; i++) self->children[i] = i < count ? to_object(item(children, i)) : NULL;
    temporaries_release(mark);
}

static void fetch(const void *start, size_t from, size_t to) {
    for (size_t offset = from; start && offset <= to; offset += LINE_BYTES) {
        __builtin_prefetch((const char *)start + offset);
        __asm__ volatile(""); /* Or gcc drops the call, as one without effects. */
    }
}

static void fetch_object(const void *object) {
    fetch(object, 0, 0);
    fetch(object, places.tree, places.tree);
    fetch(object, places.position - BYTES_BEFORE, places.position + BYTES_AFTER);
}

void prefetch_ahead(const session *game, const rtk_screen_event *events, uint32_t count, uint32_t index) {
    if (index + OWN_LEAD < count) fetch(roster_guess(game, events[index + OWN_LEAD].entity), 0, offsetof(node, type));
    const node *soon = index + OBJECT_LEAD < count ? roster_find(game, events[index + OBJECT_LEAD].entity) : NULL;
    if (!soon || places.position < BYTES_BEFORE) return;
    fetch_object(soon->object);
    for (int i = 0; i < NOTED_CHILDREN; i++) fetch_object(soon->children[i]);
}

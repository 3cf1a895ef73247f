/* Codes an RPC's arguments, with the nodes among them at any depth.
 *
 * The data is Godot's coding of two arrays: the arguments, with null for each node, and the places of those nulls in a
 * depth-first count of all values. The nodes travel as the RPC's entities. */
#include "arguments.h"

#include "roster.h"

enum { MOST_DEPTH = 64 };

typedef struct walk {
    const session *game;
    variant places, entities; /* The writer's entities. */
    const rtk_event *event;   /* The reader's. */
    int64_t place;
    uint32_t placed_count;
    const char *fault;
} walk;

static bool is_container(variant value) { return type_of(value) == TYPE(ARRAY) || type_of(value) == TYPE(DICTIONARY); }

/* It keeps its type, unless that is a class, which Godot's coding would turn into EncodedObjectAsID. */
static variant copy_of(variant container) {
    const bool is_array = type_of(container) == TYPE(ARRAY);
    const bool has_class = is_array ? to_int(call(container, "get_typed_builtin")) == TYPE(OBJECT)
                                    : to_int(call(container, "get_typed_key_builtin")) == TYPE(OBJECT) ||
                                          to_int(call(container, "get_typed_value_builtin")) == TYPE(OBJECT);
    if (!has_class) return call(container, "duplicate");
    const variant copy = is_array ? new_array() : new_dictionary();
    CALL(copy, is_array ? "append_array" : "merge", container);
    return copy;
}

static variant write_leaf(walk *self, variant value, bool is_key) {
    const variant_type type = type_of(value);
    if (type == TYPE(CALLABLE) || type == TYPE(SIGNAL) || type == TYPE(RID))
        self->fault = "has a Callable, Signal or RID, which means nothing on another peer; send a name";
    if (type != TYPE(OBJECT)) return value;
    const rtk_entity entity = to_entity(self->game, value);
    if (is_key) {
        self->fault = "has an object as a Dictionary's key; send it as a value";
    } else if (entity) {
        CALL(self->places, "append", of_int(self->place));
        CALL(self->entities, "append", of_int((int64_t)entity));
    } else if (to_object(value)) {
        self->fault = "has an object outside this match; send its values";
    }
    return NIL;
}

static variant read_leaf(walk *self, variant value, bool is_key) {
    if (type_of(value) == TYPE(OBJECT)) self->fault = "has an object";
    if (is_key || type_of(value) != TYPE(NIL) || self->placed_count == self->event->entity_count) return value;
    const variant next = item(self->places, self->placed_count);
    if (type_of(next) != TYPE(INT) || to_int(next) != self->place) return value;
    return of_entity(self->game, self->event->entities[self->placed_count++]);
}

/* A copy with its leaves written or read. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_DEPTH deep.
static variant visit(walk *self, variant value, int depth, bool is_key) {
    self->place++;
    if (!is_container(value)) return (self->event ? read_leaf : write_leaf)(self, value, is_key);
    if (depth == MOST_DEPTH) {
        self->fault = "holds itself, or is nested more than 64 deep; flatten it";
        return NIL;
    }
    const bool is_array = type_of(value) == TYPE(ARRAY);
    const variant copy = copy_of(value), keys = is_array ? NIL : call(value, "keys");
    const variant values = is_array ? value : call(value, "values");
    for (int64_t i = 0, count = count_of(values); i < count && !self->fault; i++) {
        const variant key = is_array ? of_int(i) : item(keys, i);
        if (!is_array) visit(self, key, depth + 1, true);
        const variant inner = visit(self, item(values, i), depth + 1, is_key);
        if (!self->fault) set_keyed(copy, key, inner);
    }
    return copy;
}

/* Null on a fault, with the index of the argument that has it. */
static variant visit_all(walk *self, variant arguments, int64_t *index) {
    const variant values = new_array();
    const int64_t count = count_of(arguments);
    for (*index = 0; *index < count; ++*index) {
        CALL(values, "append", visit(self, item(arguments, *index), 0, false));
        if (self->fault) return NIL;
    }
    return values;
}

const char *arguments_write(const session *game, variant arguments, rtk_rpc_def *def) {
    walk self = {.game = game, .places = new_array(), .entities = new_array()};
    int64_t index = 0;
    const variant both = new_array();
    CALL(both, "append", visit_all(&self, arguments, &index));
    if (self.fault) return format("argument %d %s", (int)index, self.fault);
    CALL(both, "append", self.places);
    size_t size = 0;
    def->data = to_bytes(var_to_bytes(both), &size);
    def->data_size = (uint32_t)size;
    def->entity_count = (uint32_t)count_of(self.entities);
    rtk_entity *entities = temporary(def->entity_count * sizeof *entities);
    for (uint32_t i = 0; i < def->entity_count; i++) entities[i] = (rtk_entity)to_int(item(self.entities, i));
    def->entities = entities;
    return NULL;
}

variant arguments_read(const session *game, const rtk_event *event) {
    const variant both = bytes_to_var(event->data, event->data_size);
    if (type_of(both) != TYPE(ARRAY) || count_of(both) != 2) return NIL;
    walk self = {.game = game, .places = item(both, 1), .event = event};
    if (type_of(item(both, 0)) != TYPE(ARRAY) || type_of(self.places) != TYPE(ARRAY)) return NIL;
    if (count_of(self.places) != event->entity_count) return NIL;
    int64_t index = 0;
    const variant values = visit_all(&self, item(both, 0), &index);
    return self.placed_count == event->entity_count ? values : NIL;
}

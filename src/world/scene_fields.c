/* Two sums for each field that a scene's entries can have. */
#include "world/scene_fields.h"

#include "base/hash.h"
#include "options/option.h"

#include <stdio.h>

/* The whole entry comes first, so that it is found even if it differs in something that isn't listed here. */
enum { WHOLE_ENTRY };

/* A walk over the fields, always in the same order. It either adds to `sums`, or names those of `difference`. */
typedef struct walk {
    uint32_t field;
    const char *group; /* What the names start with, or null. */
    field_sums *sums;
    uint32_t weight;
    const field_sums *difference;
    char *names;
    size_t capacity;
} walk;

static bool differs(const field_sums *difference, uint32_t at) {
    return difference->plain[at] || difference->weighted[at];
}

static void add_name(walk *self, const char *name) {
    const size_t length = strlen(self->names);
    (void)snprintf(self->names + length, self->capacity - length, "%s%s%s%s", length ? ", " : "",
                   self->group ? self->group : "", self->group ? "." : "", name);
}

/* `value` is null for a field that the entry lacks. */
static void visit(walk *self, const char *name, const void *value, size_t size) {
    const uint32_t next = self->field++, at = next < SCENE_FIELDS ? next : SCENE_FIELDS - 1;
    if (self->difference && at != WHOLE_ENTRY && differs(self->difference, at)) add_name(self, name);
    if (!self->sums || !value) return;
    const uint32_t hash = (uint32_t)hash_bytes(hash_mix(next, self->weight), value, size);
    self->sums->plain[at] += hash;
    self->sums->weighted[at] += hash * self->weight;
}

static void visit_number(walk *self, const char *name, uint64_t value) { visit(self, name, &value, sizeof value); }

/* The rows that have `flag`, or all for 0. `def` is null for one that the entry lacks. */
static void visit_options(walk *self, const char *group, const rtk_option *rows, uint32_t flag, const void *def) {
    self->group = group;
    for (const rtk_option *row = rows; row->name; row++)
        if ((row->flags & flag) == flag)
            visit(self, row->name, def ? (const char *)def + row->offset : NULL, option_size(row));
    self->group = NULL;
}

static void visit_blueprint(walk *self, const blueprint *made_of) {
    const rtk_shape *shape = &made_of->def.shape;
    const float sizes[] = {shape->size.x, shape->size.y, shape->size.z, shape->radius, shape->half_height};
    visit(self, "name", made_of->name, strlen(made_of->name));
    visit(self, "model", made_of->def.model, strlen(made_of->def.model));
    visit_number(self, "shape",
                 hash_bytes(shape->kind + (shape->mesh ? blueprint_mesh(made_of)->hash : 0), sizes, sizeof sizes));
    visit_options(self, NULL, ENTITY_OPTIONS, RTK_OPTION_AT_SPAWN, &made_of->def);
}

static void visit_state(walk *self, const record *state, const rtk_schema *schema) {
    const rtk_transform local = record_local(state, schema);
    const uint32_t bits = (uint32_t)record_core_bits(state);
    visit(self, "position", &local.position, sizeof local.position);
    visit(self, "velocity", &state->motion.velocity, sizeof(rtk_vec3));
    visit(self, "angular_velocity", &state->motion.angular_velocity, sizeof(rtk_vec3));
    visit_number(self, "parent", record_parent(state, schema));
    visit_number(self, "body", record_body_type(state));
    visit_number(self, "view", record_view(state));
    visit_number(self, "owner", record_owner(state));
    visit_number(self, "layer", record_layers(state, schema).layers);
    visit_number(self, "collides_with", record_layers(state, schema).collides_with);
    visit_number(self, "color", (uint32_t)state->words[CORE_COLOR]);
    visit_number(self, "room", (uint32_t)state->words[CORE_ROOM]);
    visit_number(self, "enabled", bits & CORE_DISABLED);
    visit_number(self, "visible", bits & CORE_INVISIBLE);
    visit_number(self, "sync_rotation", bits & CORE_NO_SYNC_ROTATION);
    visit_number(self, "sync_scale", bits & CORE_SYNC_SCALE);
    visit_number(self, "owner_simulates", bits & CORE_OWNER_SIMULATES);
    /* Of any other body it follows from the velocities. */
    visit_number(self, "asleep", state->asleep && record_body_type(state) == RTK_BODY_DYNAMIC);
}

static void visit_component(walk *self, const component *kind, const int32_t *words) {
    if (!words && !self->difference) {
        self->field += 1 + kind->declared_fields.count;
        return;
    }
    /* Where one side lacks the component, its name says more than a list of its fields. */
    const bool is_named_whole =
        self->difference && self->field < SCENE_FIELDS && differs(self->difference, self->field);
    visit(self, kind->name, words, 0);
    self->group = kind->name;
    for (uint32_t i = 0; i < kind->declared_fields.count; i++) {
        const field *each = &kind->declared_fields.items[i];
        if (is_named_whole)
            self->field++;
        else
            visit(self, each->name, words ? words + each->first_word : NULL, each->word_count * sizeof *words);
    }
    self->group = NULL;
}

static void visit_entry(walk *self, const rtk_schema *schema, const recipe *entry, uint64_t hash) {
    visit_number(self, "", hash);
    visit_number(self, "networked", entry->networked);
    visit_blueprint(self, &entry->blueprint);
    visit_state(self, entry->state, schema);
    visit_options(self, "character", CHARACTER_OPTIONS, 0, entry->blueprint.def.character);
    visit_options(self, "vehicle", VEHICLE_OPTIONS, 0, entry->blueprint.def.vehicle);
    visit_options(self, "water", WATER_OPTIONS, 0, entry->blueprint.def.water);
    visit_options(self, "joint", JOINT_OPTIONS, 0, entry->joint.kind == RTK_JOINT_NONE ? NULL : &entry->joint);
    for (unsigned slot = SLOT_FORECAST; slot < SLOT_COUNT; slot++)
        if (schema->slots[slot] && slot != SLOT_LAYERS && !slots_have((slot_set){.builtin = OVERRIDE_SLOTS}, slot))
            visit_component(self, schema->slots[slot], record_words(entry->state, schema, slot));
}

void field_sums_add(field_sums *self, const rtk_schema *schema, const recipe *entry, uint64_t hash, uint32_t weight) {
    visit_entry(&(walk){.sums = self, .weight = weight}, schema, entry, hash);
}

void field_sums_name(const field_sums *difference, const rtk_schema *schema, char *text, size_t capacity) {
    record_buffer state;
    record_init(&state.record);
    const recipe blank = {.blueprint.def.model = "", .state = &state.record};
    text[0] = '\0';
    visit_entry(&(walk){.difference = difference, .names = text, .capacity = capacity}, schema, &blank, 0);
}

void field_sums_write(const field_sums *self, byte_writer *out) {
    uint32_t count = 0;
    for (uint32_t at = 0; at < SCENE_FIELDS; at++) count += differs(self, at);
    write_varint(out, count);
    for (uint32_t at = 0; at < SCENE_FIELDS; at++) {
        if (!differs(self, at)) continue;
        write_varint(out, at);
        write_u32(out, self->plain[at]);
        write_u32(out, self->weighted[at]);
    }
}

void field_sums_subtract(field_sums *self, byte_reader *in) {
    for (uint32_t left = read_count(in, SCENE_FIELDS); left > 0 && !in->failed; left--) {
        const uint32_t at = read_count(in, SCENE_FIELDS - 1);
        self->plain[at] -= read_u32(in);
        self->weighted[at] -= read_u32(in);
    }
}

static bool blames(const field_sums *difference, uint32_t at, uint32_t weight) {
    return difference->plain[at] && difference->plain[at] * weight == difference->weighted[at];
}

bool field_sums_blame_only(const field_sums *difference, uint32_t weight) {
    return blames(difference, WHOLE_ENTRY, weight);
}

bool field_sums_blame(const field_sums *difference, uint32_t weight) {
    for (uint32_t at = 0; at < SCENE_FIELDS; at++)
        if (blames(difference, at, weight)) return true;
    return false;
}

/* Between the changes that a record holds and the blueprint that they give. */
#include "world/overrides.h"

#include "base/vector.h"
#include "options/option.h"

static int32_t word_for(uint32_t bits, uint32_t first) {
    if (bits == first) return 0;
    return bits ? (int32_t)bits : OVERRIDE_ZERO;
}

static uint32_t bits_for(int32_t word, uint32_t first) {
    if (word == 0) return first;
    return word == OVERRIDE_ZERO ? 0 : (uint32_t)word;
}

static bool slot_differs(const record *a, const record *b, const rtk_schema *schema, unsigned slot) {
    const int32_t *ours = record_words(a, schema, slot), *theirs = record_words(b, schema, slot);
    return ours && theirs ? memcmp(ours, theirs, schema_slot_words(schema, slot) * sizeof *ours) != 0 : ours != theirs;
}

bool overrides_differ(const record *a, const record *b, const rtk_schema *schema) {
    if ((record_core_bits(a) ^ record_core_bits(b)) & CORE_CROUCHED) return true;
    for (slot_set slots = {.builtin = (a->builtin_mask | b->builtin_mask) & OVERRIDE_SLOTS}; slots_any(slots);)
        if (slot_differs(a, b, schema, slots_take_first(&slots))) return true;
    return false;
}

bool overrides_reserve(entity *subject, pool *blocks) {
    if (subject->overrides) return true;
    subject->overrides = pool_take(blocks, sizeof *subject->overrides);
    if (subject->overrides) subject->overrides->first = subject->blueprint;
    return subject->overrides != NULL;
}

void overrides_free(entity *subject, pool *blocks) {
    if (!subject->overrides) return;
    subject->blueprint = subject->overrides->first;
    pool_give(blocks, subject->overrides, sizeof *subject->overrides);
    subject->overrides = NULL;
}

/* False, leaving `room` alone, when the record has no such slot. */
static bool read_options(const record *state, const rtk_schema *schema, unsigned slot, const void *first, void *room) {
    const int32_t *words = record_words(state, schema, slot);
    if (!words) return false;
    uint32_t bits[sizeof(controller_def) / sizeof(uint32_t)];
    const uint32_t count = schema_slot_words(schema, slot);
    memcpy(bits, first, (count + 1) * sizeof *bits);
    for (uint32_t i = 0; i < count; i++) bits[i + 1] = bits_for(words[i], bits[i + 1]);
    memcpy(room, bits, (count + 1) * sizeof *bits);
    return true;
}

static const rtk_character_def *character_in(const blueprint *first, const record *state, const rtk_schema *schema,
                                             rtk_character_def *room) {
    const bool is_changed = read_options(state, schema, SLOT_CHARACTER_OPTIONS, first->def.character, room) &&
                            controller_check_character(room, "", NULL) == RTK_OK;
    return is_changed ? room : first->def.character;
}

static const rtk_vehicle_def *vehicle_in(const blueprint *first, const record *state, const rtk_schema *schema,
                                         rtk_vehicle_def *room) {
    const bool is_changed = read_options(state, schema, SLOT_VEHICLE_OPTIONS, first->def.vehicle, room) &&
                            controller_check_vehicle(room, "", NULL) == RTK_OK;
    return is_changed ? room : first->def.vehicle;
}

static float float_in(const int32_t *words, unsigned index) { return float_from_bits((uint32_t)words[index]); }

static rtk_shape body_shape_in(const blueprint *first, const record *state, const rtk_schema *schema,
                               const assets *store) {
    const int32_t *words = record_words(state, schema, SLOT_BODY);
    const rtk_shape *own = &first->def.shape;
    if (!words || words[BODY_SHAPE] <= 0 || words[BODY_SHAPE] > UINT8_MAX) return *own;
    const rtk_shape sent = {
        .kind = (rtk_shape_kind)(words[BODY_SHAPE] - 1),
        .size = {float_in(words, BODY_SIZE), float_in(words, BODY_SIZE + 1), float_in(words, BODY_SIZE + 2)},
        .radius = float_in(words, BODY_RADIUS),
        .half_height = float_in(words, BODY_HALF_HEIGHT)};
    const uint64_t hash = (uint64_t)(uint32_t)words[BODY_MESH_HIGH] << 32 | (uint32_t)words[BODY_MESH_LOW];
    rtk_shape shape;
    if (shape_from_hash(&shape, &sent, hash, store)) return shape;
    /* The body may have become dynamic since it gave up a shape that can't be. */
    const bool is_unfit = shape_is_surface(own->kind) && record_body_type(state) == RTK_BODY_DYNAMIC;
    return is_unfit ? (rtk_shape){.kind = RTK_SHAPE_NONE} : *own;
}

rtk_shape overrides_shape_in(const entity *subject, const record *state, const rtk_schema *schema,
                             const assets *store) {
    const blueprint *first = entity_first_blueprint(subject);
    if (!first->def.character) return body_shape_in(first, state, schema, store);
    rtk_character_def room;
    return character_capsule(character_in(first, state, schema, &room), record_core_bits(state) & CORE_CROUCHED);
}

const char *overrides_model_in(const entity *subject, const record *state, const rtk_schema *schema, assets *store) {
    const char *first = entity_first_blueprint(subject)->def.model, *present = subject->blueprint.def.model;
    char name[MAX_MODEL_BYTES + 1];
    if (!record_read(state, schema, SLOT_MODEL, name)) return first;
    name[MAX_MODEL_BYTES] = '\0';
    const char *held = strcmp(name, present) == 0 ? present : assets_add_model(store, name);
    return held ? held : first;
}

static void apply_number(float *value, int32_t word, const char *option) {
    if (word == 0) return;
    const float changed = float_from_bits(bits_for(word, 0));
    if (option_allows(rtk_option_find(ENTITY_OPTIONS, option), (double)changed)) *value = changed;
}

void overrides_apply(entity *subject, const rtk_schema *schema, assets *store) {
    overrides *self = subject->overrides;
    const record *state = subject->state;
    rtk_entity_def def = self->first.def;
    def.model = overrides_model_in(subject, state, schema, store);
    if (def.character) def.character = character_in(&self->first, state, schema, &self->options.character);
    if (def.vehicle) def.vehicle = vehicle_in(&self->first, state, schema, &self->options.vehicle);
    def.shape = def.character ? character_capsule(def.character, record_core_bits(state) & CORE_CROUCHED)
                              : body_shape_in(&self->first, state, schema, store);
    const int32_t *words = record_words(state, schema, SLOT_BODY);
    if (words) {
        apply_number(&def.mass, words[BODY_MASS], "mass");
        apply_number(&def.friction, words[BODY_FRICTION], "friction");
        apply_number(&def.restitution, words[BODY_RESTITUTION], "restitution");
    }
    subject->blueprint.def = def;
}

void overrides_set_first(entity *subject, const blueprint *first, const rtk_schema *schema, assets *store) {
    subject->blueprint = *first;
    if (!subject->overrides) return;
    subject->overrides->first = *first;
    overrides_apply(subject, schema, store);
}

static void drop_if_unchanged(record *state, const rtk_schema *schema, unsigned slot) {
    const int32_t *words = record_words(state, schema, slot);
    for (uint32_t i = 0; i < schema_slot_words(schema, slot); i++)
        if (words[i]) return;
    record_remove(state, schema, slot);
}

void overrides_put_number(record *state, const rtk_schema *schema, unsigned word, float value, float first) {
    record_add(state, schema, SLOT_BODY)[word] = value == first ? 0 : word_for(float_bits(value), float_bits(first));
    drop_if_unchanged(state, schema, SLOT_BODY);
}

void overrides_put_shape(record *state, const rtk_schema *schema, const rtk_shape *shape, const rtk_shape *first) {
    int32_t *words = record_add(state, schema, SLOT_BODY);
    memset(words + BODY_SHAPE, 0, (BODY_WORDS - BODY_SHAPE) * sizeof *words);
    if (!shapes_equal(shape, first)) {
        const uint64_t hash = shape->mesh ? ((const mesh *)shape->mesh)->hash : 0;
        const float sizes[] = {shape->size.x, shape->size.y, shape->size.z, shape->radius, shape->half_height};
        words[BODY_SHAPE] = (int32_t)shape->kind + 1;
        memcpy(words + BODY_SIZE, sizes, sizeof sizes);
        words[BODY_MESH_LOW] = (int32_t)(uint32_t)hash;
        words[BODY_MESH_HIGH] = (int32_t)(uint32_t)(hash >> 32);
    }
    drop_if_unchanged(state, schema, SLOT_BODY);
}

void overrides_put_model(record *state, const rtk_schema *schema, const char *model, const char *first) {
    record_remove(state, schema, SLOT_MODEL);
    if (strcmp(model, first) != 0) memcpy(record_add(state, schema, SLOT_MODEL), model, strlen(model) + 1);
}

void overrides_put_options(record *state, const rtk_schema *schema, unsigned slot, const void *options,
                           const void *first) {
    int32_t *words = record_add(state, schema, slot);
    for (size_t i = 0; i < schema_slot_words(schema, slot); i++) {
        uint32_t bits, before;
        memcpy(&bits, (const char *)options + (i + 1) * sizeof bits, sizeof bits);
        memcpy(&before, (const char *)first + (i + 1) * sizeof before, sizeof before);
        words[i] = word_for(bits, before);
    }
    drop_if_unchanged(state, schema, slot);
}

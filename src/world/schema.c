/* Declaring a schema, and laying its components out as words. */
#include "world/schema.h"

#include "base/error.h"
#include "base/holds.h"
#include "base/vector.h"
#include "options/option.h"
#include "world/field_layout.h"

enum { MAX_STRUCT_SIZE = 65536, MAX_GAME_WORDS = 768 };

const char *field_type_name(rtk_field_type type) { return rtk_option_find(FIELD_OPTIONS, "type")->choices[type]; }

void rtk_field_def_init(rtk_field_def *def, size_t size, const char *name, rtk_field_type type, size_t offset) {
    rtk_field_def defaults = {.name = name, .type = type, .offset = (uint32_t)offset, .length_offset = UINT32_MAX};
    rtk_options_init(FIELD_OPTIONS, &defaults);
    defaults.smooth = type >= RTK_FIELD_FLOAT && type <= RTK_FIELD_QUAT;
    sized_write(def, size, &defaults, sizeof defaults);
}

static bool add_builtins(rtk_schema *self) {
    for (unsigned slot = 0; slot < BUILTIN_COUNT; slot++) {
        const builtin_layout layout = builtin_layout_of(slot);
        component *built = &self->declared[slot];
        *built = (component){.slot = slot, .predictors_only = layout.predictors_only};
        built->word_count = slot == SLOT_INPUT ? INPUT_FIRST_FIELD : 0;
        memcpy(built->name, layout.name, strlen(layout.name) + 1);
        for (uint32_t i = 0; i < layout.field_count; i++) {
            const builtin_field each = builtin_field_of(slot, i);
            rtk_field_def def;
            rtk_field_def_init(&def, sizeof def, each.name, each.type, 0);
            def.precision = each.precision;
            if (each.type == RTK_FIELD_STRING) def.capacity = MAX_MODEL_BYTES + 1;
            if (!component_insert_field(built, &self->allocator, i, &def)) return false;
        }
    }
    return true;
}

rtk_result rtk_schema_create(const rtk_allocator *allocator, rtk_schema **schema, rtk_error *error) {
    const rtk_allocator memory = memory_allocator(allocator);
    rtk_schema *self = memory_new(&memory, 1, sizeof *self);
    if (self) self->allocator = memory;
    if (!self || !add_builtins(self)) {
        rtk_schema_destroy(self);
        return error_no_memory(error, "the schema");
    }
    *schema = self;
    return RTK_OK;
}

static void free_schema(rtk_schema *schema) {
    const rtk_allocator allocator = schema->allocator;
    for (int i = 0; i < SLOT_COUNT; i++) {
        array_free(&allocator, &schema->declared[i].fields);
        array_free(&allocator, &schema->declared[i].declared_fields);
    }
    memory_free(&allocator, schema);
}

const rtk_schema *schema_hold(const rtk_schema *self) {
    if (self) holds_take(&((rtk_schema *)self)->holds);
    return self;
}

void schema_release(const rtk_schema *self) {
    if (self && holds_drop(&((rtk_schema *)self)->holds)) free_schema((rtk_schema *)self);
}

void rtk_schema_destroy(rtk_schema *schema) {
    if (schema && holds_give_up(&schema->holds)) free_schema(schema);
}

const component *schema_component(const rtk_schema *self, rtk_component id) {
    if (id > self->game_count) return NULL;
    return &self->declared[id == RTK_INPUT ? SLOT_INPUT : SLOT_FIRST_GAME + id - 1];
}

const component *schema_game_component(const rtk_schema *self, rtk_component id) {
    return id == RTK_INPUT ? NULL : schema_component(self, id);
}

const field *component_field(const component *self, const char *name) {
    for (uint32_t i = 0; name && i < self->declared_fields.count; i++)
        if (strcmp(self->declared_fields.items[i].name, name) == 0) return &self->declared_fields.items[i];
    return NULL;
}

static rtk_result check_open(const rtk_schema *self, size_t struct_size, rtk_error *error) {
    if (self->frozen)
        return error_set(error, RTK_NOT_ALLOWED,
                         "the schema is in use; declare everything before making a scene or peer");
    if (struct_size > MAX_STRUCT_SIZE)
        return error_set(error, RTK_LIMIT, "a struct of %zu bytes is too large; the most is %d", struct_size,
                         MAX_STRUCT_SIZE);
    return RTK_OK;
}

static bool is_name(const char *name) { return name && name[0] && strlen(name) <= RTK_MAX_NAME; }

rtk_result rtk_schema_add_component(rtk_schema *schema, const char *name, size_t struct_size, rtk_component *id,
                                    rtk_error *error) {
    const rtk_result result = check_open(schema, struct_size, error);
    if (result != RTK_OK) return result;
    if (!is_name(name)) return error_set(error, RTK_INVALID, "a component needs a name of 1 to %d bytes", RTK_MAX_NAME);
    if (rtk_schema_find(schema, name)) return error_set(error, RTK_INVALID, "component %s is declared twice", name);
    if (schema->game_count == RTK_MAX_COMPONENTS)
        return error_set(error, RTK_LIMIT, "component %s is one too many; the most is %d", name, RTK_MAX_COMPONENTS);
    component *added = &schema->declared[SLOT_FIRST_GAME + schema->game_count++];
    *added = (component){.struct_size = (uint32_t)struct_size, .slot = SLOT_FIRST_GAME};
    memcpy(added->name, name, strlen(name) + 1);
    if (id) *id = schema->game_count;
    return RTK_OK;
}

rtk_result rtk_schema_add_input(rtk_schema *schema, size_t struct_size, rtk_error *error) {
    const rtk_result result = check_open(schema, struct_size, error);
    if (result != RTK_OK) return result;
    if (schema->declared[SLOT_INPUT].fields.count) return error_set(error, RTK_INVALID, "the input is declared twice");
    schema->declared[SLOT_INPUT].struct_size = (uint32_t)struct_size;
    return RTK_OK;
}

static const char *field_fault(const component *owner, const rtk_field_def *def) {
    const bool is_input = owner->slot == SLOT_INPUT;
    if ((unsigned)def->type > RTK_FIELD_BUTTON) return "has an unknown type";
    if (component_field(owner, def->name)) return "is declared twice";
    if (def->type == RTK_FIELD_BUTTON && !is_input) return "is a button, which only the input can have; use bool";
    if (def->type == RTK_FIELD_TIMER && is_input) return "is a timer, which the input can't have";
    if (def->type == RTK_FIELD_STRING && (def->capacity < 2 || def->capacity > MAX_STRING_CAPACITY))
        return "needs a capacity of 2 to 256";
    if (def->count && def->type == RTK_FIELD_BUTTON) return "is a button, which can't be a list; use bool";
    if (def->count > MAX_LIST_COUNT) return "needs a count of at most 767";
    if (!(def->precision == 0 || (def->precision >= 1e-9f && def->precision <= 1e9f)))
        return "needs a precision of 0, or from 1e-9 to 1e9";
    if (def->type == RTK_FIELD_QUAT && def->precision > 0.1f) return "needs a precision of at most 0.1";
    if (!(def->min <= def->max)) return "has a min above its max";
    const bool is_real = def->type >= RTK_FIELD_FLOAT && def->type <= RTK_FIELD_QUAT;
    if (def->precision != 0 && !is_real) return "has a precision, which only floats, vectors and rotations can have";
    if ((isfinite(def->min) || isfinite(def->max)) && (def->type < RTK_FIELD_INT || def->type > RTK_FIELD_VEC3))
        return "has a min or max, which only ints, floats and vectors can have";
    if (!(def->tolerance >= 0)) return "needs a tolerance of 0 or more";
    if ((unsigned)def->send > RTK_SEND_OWNER || (is_input && def->send == RTK_SEND_ONCE))
        return "has a send rule that it can't have";
    return NULL;
}

static bool spans_meet(uint64_t first, uint64_t size, uint64_t other, uint64_t other_size) {
    return first < other + other_size && other < first + size;
}

static bool takes_bytes(const rtk_field_def *def, uint64_t first, uint64_t size) {
    return spans_meet(first, size, def->offset, field_struct_size(def)) ||
           (def->count && spans_meet(first, size, def->length_offset, sizeof(uint32_t)));
}

static rtk_result check_place(const component *owner, const rtk_field_def *def, rtk_error *error) {
    if ((uint64_t)def->offset + field_struct_size(def) > owner->struct_size)
        return error_set(error, RTK_INVALID, "%s.%s lies outside its struct", owner->name, def->name);
    if (def->count && ((uint64_t)def->length_offset + sizeof(uint32_t) > owner->struct_size ||
                       spans_meet(def->length_offset, sizeof(uint32_t), def->offset, field_struct_size(def))))
        return error_set(error, RTK_INVALID,
                         "%s.%s is a list, and needs a length_offset: that of a uint32_t in its struct, apart from "
                         "its items",
                         owner->name, def->name);
    for (uint32_t i = 0; i < owner->declared_fields.count; i++) {
        const rtk_field_def *other = &owner->declared_fields.items[i].def;
        if (takes_bytes(other, def->offset, field_struct_size(def)) ||
            (def->count && takes_bytes(other, def->length_offset, sizeof(uint32_t))))
            return error_set(error, RTK_INVALID, "%s.%s overlaps %s.%s in its struct", owner->name, def->name,
                             owner->name, other->name);
    }
    return RTK_OK;
}

static uint32_t game_words(const rtk_schema *self) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->game_count; i++) count += self->declared[SLOT_FIRST_GAME + i].word_count;
    return count;
}

rtk_result rtk_schema_add_field(rtk_schema *schema, rtk_component id, const rtk_field_def *given, rtk_error *error) {
    const rtk_result result = check_open(schema, 0, error);
    if (result != RTK_OK) return result;
    component *owner = (component *)schema_component(schema, id);
    if (!owner) return error_set(error, RTK_NOT_FOUND, "there is no component number %u", id);
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, NULL, RTK_FIELD_BOOL, 0);
    if (!sized_read(&def, given) || !is_name(def.name))
        return error_set(error, RTK_INVALID, "a field of %s needs rtk_field_def_init, and a name of 1 to %d bytes",
                         owner->name, RTK_MAX_NAME);
    const char *fault = field_fault(owner, &def);
    if (fault) return error_set(error, RTK_INVALID, "%s.%s %s", owner->name, def.name, fault);

    /* One entity may have every component, and its record must hold them all. */
    const uint32_t used = id == RTK_INPUT ? owner->word_count : game_words(schema);
    const uint32_t most = id == RTK_INPUT ? INPUT_MAX_WORDS : MAX_GAME_WORDS;
    if (used + field_word_count(&def) > most)
        return error_set(error, RTK_LIMIT,
                         "%s.%s is too much: %s may take %u bytes in all; it takes %u, and %u are left", owner->name,
                         def.name, id == RTK_INPUT ? "the input" : "the components", 4 * most,
                         4 * field_word_count(&def), 4 * (most - used));
    if (check_place(owner, &def, error) != RTK_OK) return RTK_INVALID;
    uint32_t at = 0;
    while (at < owner->declared_fields.count && strcmp(owner->declared_fields.items[at].name, def.name) < 0) at++;
    return component_insert_field(owner, &schema->allocator, at, &def) ? RTK_OK : error_no_memory(error, "a field");
}

rtk_result rtk_schema_set_blend(rtk_schema *schema, rtk_component id, rtk_blend_function blend, void *user,
                                rtk_error *error) {
    component *owner = (component *)schema_game_component(schema, id);
    if (!owner) return error_set(error, RTK_NOT_FOUND, "there is no component number %u", id);
    if (owner->struct_size > BLEND_MAX_STRUCT_SIZE)
        return error_set(error, RTK_LIMIT, "%s is too large for a blend function; the most is %d bytes", owner->name,
                         BLEND_MAX_STRUCT_SIZE);
    owner->blend = blend;
    owner->blend_user = user;
    return RTK_OK;
}

void schema_freeze(rtk_schema *self) {
    if (self->frozen) return;
    self->frozen = true;
    const unsigned count = SLOT_FIRST_GAME + self->game_count;
    for (unsigned i = 0; i < count; i++) {
        if (i >= BUILTIN_COUNT && i < SLOT_FIRST_GAME) continue;
        component *placed = &self->declared[i];
        for (unsigned other = SLOT_FIRST_GAME; i >= SLOT_FIRST_GAME && other < count; other++)
            placed->slot += strcmp(self->declared[other].name, placed->name) < 0;
        const slot_set bit = slots_only(placed->slot);
        self->slots[placed->slot] = placed;
        self->known_slots = slots_or(self->known_slots, bit);
        if (placed->predictors_only) self->predictor_slots = slots_or(self->predictor_slots, bit);
        for (uint32_t at = 0; at < placed->fields.count; at++) {
            const rtk_field_def *def = &placed->fields.items[at].def;
            if (def->send != RTK_SEND_ALWAYS) self->filtered_slots = slots_or(self->filtered_slots, bit);
            if (def->type == RTK_FIELD_ENTITY) self->naming_slots = slots_or(self->naming_slots, bit);
            if (def->smooth) self->smooth_slots |= bit.game;
        }
    }
}

uint32_t rtk_schema_count(const rtk_schema *schema) { return schema->game_count; }

rtk_component rtk_schema_find(const rtk_schema *schema, const char *name) {
    for (rtk_component id = 1; name && id <= schema->game_count; id++)
        if (strcmp(schema_component(schema, id)->name, name) == 0) return id;
    return 0;
}

const char *rtk_schema_name(const rtk_schema *schema, rtk_component id) {
    const component *found = schema_component(schema, id);
    return found ? found->name : "";
}

size_t rtk_schema_size(const rtk_schema *schema, rtk_component id) {
    const component *found = schema_component(schema, id);
    return found ? found->struct_size : 0;
}

const rtk_field_def *rtk_schema_field(const rtk_schema *schema, rtk_component id, uint32_t index) {
    const component *found = schema_component(schema, id);
    return found && index < found->declared_fields.count ? &found->declared_fields.items[index].def : NULL;
}

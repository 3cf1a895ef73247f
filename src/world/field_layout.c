/* Laying a component's fields out as words. */
#include "world/field_layout.h"

#include "world/builtin.h"

#include <stdio.h>

size_t rtk_field_value_size(const rtk_field_def *def) {
    static const uint8_t SIZES[] = {sizeof(bool), 4, 4, 8, 12, 16, 0, 8, 4, sizeof(bool)};
    if ((unsigned)def->type >= COUNT_OF(SIZES)) return 0;
    return def->type == RTK_FIELD_STRING ? def->capacity : SIZES[def->type];
}

size_t field_struct_size(const rtk_field_def *def) { return rtk_field_value_size(def) * (def->count ? def->count : 1); }

static uint32_t value_words(const rtk_field_def *def) {
    static const uint8_t WORDS[] = {1, 1, 1, 2, 3, 4, 0, 1, 1, 1};
    return def->type == RTK_FIELD_STRING ? (def->capacity + 3) / 4 : WORDS[def->type];
}

uint32_t field_word_count(const rtk_field_def *def) {
    return def->count ? 1 + def->count * value_words(def) : value_words(def);
}

static field length_of(const field *list) {
    field length = *list;
    length.word_count = 1;
    length.def.type = RTK_FIELD_INT;
    length.def.offset = list->def.length_offset;
    length.def.precision = 0;
    length.def.min = 0;
    length.def.max = list->def.count;
    length.def.smooth = false;
    return length;
}

static field item_of(const field *list, uint32_t index) {
    field item = {.def = list->def, .item = index + 1, .length_word = list->first_word};
    item.word_count = value_words(&list->def);
    item.first_word = list->first_word + 1 + index * item.word_count;
    item.def.count = 0;
    item.def.offset += index * (uint32_t)rtk_field_value_size(&list->def);
    (void)snprintf(item.name, sizeof item.name, "%.*s[%u]", RTK_MAX_NAME, list->name, item.item % 1000);
    return item;
}

static void lay_out(component *self) {
    self->word_count = self->slot == SLOT_INPUT ? INPUT_FIRST_FIELD : 0;
    field *next = self->fields.items;
    for (uint32_t i = 0; i < self->declared_fields.count; i++) {
        field *declared = &self->declared_fields.items[i];
        declared->def.name = declared->name;
        declared->first_word = self->word_count;
        self->word_count += declared->word_count;
        *next++ = declared->def.count ? length_of(declared) : *declared;
        for (uint32_t index = 0; index < declared->def.count; index++) *next++ = item_of(declared, index);
    }
}

bool component_insert_field(component *self, const rtk_allocator *allocator, uint32_t at, const rtk_field_def *def) {
    if (!array_reserve(allocator, &self->fields, (size_t)self->fields.count + 1 + def->count) ||
        !array_reserve(allocator, &self->declared_fields, (size_t)self->declared_fields.count + 1))
        return false;
    field *declared = self->declared_fields.items;
    memmove(declared + at + 1, declared + at, (self->declared_fields.count++ - at) * sizeof *declared);
    declared[at] = (field){.def = *def, .word_count = field_word_count(def)};
    memcpy(declared[at].name, def->name, strlen(def->name) + 1);
    self->fields.count += 1 + def->count;
    self->has_lists |= def->count > 0;
    lay_out(self);
    return true;
}

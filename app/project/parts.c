/* The [[prefab.NAME.part]] tables of a scene file. */
#include "project/parts.h"

#include <retick/parts.h>

#include <stdlib.h>
#include <string.h>

static const char *text_of(const rtk_value *table, const char *key) {
    const rtk_value *value = rtk_value_find(table, key);
    return value && value->type == RTK_VALUE_STRING ? value->string : NULL;
}

static const rtk_value *base_of(const rtk_value *prefabs, const rtk_value *keys) {
    const char *name = text_of(keys, "prefab");
    return name ? rtk_value_find(prefabs, name) : NULL;
}

part_list parts_of_prefab(const rtk_value *prefabs, const rtk_value *prefab) {
    const rtk_value *base = base_of(prefabs, prefab);
    return (part_list){prefab, base, rtk_value_find(base, "part"), rtk_value_find(prefab, "part")};
}

part_list parts_of_entity(const rtk_value *prefabs, const rtk_value *keys) {
    return parts_of_prefab(prefabs, base_of(prefabs, keys));
}

static uint32_t length_of(const rtk_value *list) { return list ? list->count : 0; }

uint32_t parts_count(const part_list *self) { return length_of(self->inherited) + length_of(self->own); }

const rtk_value *parts_keys(const part_list *self, uint32_t number) {
    const uint32_t inherited = length_of(self->inherited);
    return number <= inherited ? &self->inherited->items[number - 1] : &self->own->items[number - 1 - inherited];
}

const char *parts_name(const part_list *self, uint32_t number) { return text_of(parts_keys(self, number), "name"); }

static bool goes_by(const rtk_value *prefab, const char *name) {
    const char *own = text_of(prefab, "name");
    return prefab && (strcmp(prefab->key, name) == 0 || (own && strcmp(own, name) == 0));
}

rtk_entity parts_find(const part_list *self, const char *name) {
    const uint32_t count = parts_count(self);
    for (uint32_t number = 1; number <= count; number++)
        if (strcmp(parts_name(self, number), name) == 0) return rtk_scene_part(number);
    return count > 0 && (goes_by(self->prefab, name) || goes_by(self->base, name)) ? rtk_scene_part(0) : 0;
}

static bool check_part(const place *file, const rtk_value *prefabs, const rtk_value *prefab, const rtk_value *part) {
    static const char *const WHOLES_KEYS[] = {"networked", "owner", "room"};
    const char *name = text_of(part, "name");
    if (!name) return place_fail(file, part, "prefab \"%.80s\": each of its parts needs a name", prefab->key);
    for (size_t i = 0; i < COUNT_OF(WHOLES_KEYS); i++) {
        const rtk_value *value = rtk_value_find(part, WHOLES_KEYS[i]);
        if (value)
            return place_fail(file, value, "part \"%.80s\": %s is the whole's; give it in [prefab.%.80s]", name,
                              value->key, prefab->key);
    }
    if (!rtk_value_find(part, "part") && !rtk_value_find(base_of(prefabs, part), "part")) return true;
    return place_fail(file, part, "prefab \"%.80s\": part \"%.80s\" has parts of its own; parts don't nest",
                      prefab->key, name);
}

bool parts_check_spelling(const place *file, const rtk_value *keys, const char *own_key) {
    for (uint32_t i = 0; keys->type == RTK_VALUE_TABLE && i < keys->count; i++) {
        const rtk_value *item = &keys->items[i];
        const rtk_value *table = item->type == RTK_VALUE_LIST && item->count > 0 ? item->items : item;
        if (table->type == RTK_VALUE_TABLE && strcmp(item->key, own_key) != 0 && rtk_name_is_near(item->key, own_key) &&
            !rtk_option_find(rtk_def_table(RTK_DEF_ENTITY)->rows, item->key))
            return place_fail(file, item, "unknown key \"%.80s\"; did you mean \"%s\"?", item->key, own_key);
    }
    return true;
}

bool parts_check(const place *file, const rtk_value *prefabs) {
    for (uint32_t i = 0; i < length_of(prefabs); i++) {
        const rtk_value *prefab = &prefabs->items[i], *parts = rtk_value_find(prefab, "part");
        if (prefab->type != RTK_VALUE_TABLE)
            return place_refuse(file, prefab, "a section for each prefab: [prefab.NAME], then its keys");
        if (!parts_check_spelling(file, prefab, "part")) return false;
        if (parts && parts->type != RTK_VALUE_LIST)
            return place_refuse(file, parts, "double brackets: start each part with a line [[prefab.NAME.part]]");
        for (uint32_t at = 0; at < length_of(parts); at++)
            if (!check_part(file, prefabs, prefab, &parts->items[at])) return false;
    }
    return true;
}

rtk_value *parts_leave_out(const rtk_value *prefabs) {
    const uint32_t count = length_of(prefabs);
    size_t total = 1 + (size_t)count;
    for (uint32_t i = 0; i < count; i++) total += prefabs->items[i].count;
    rtk_value *copy = calloc(total, sizeof *copy);
    if (!copy) return NULL;
    *copy = (rtk_value){.type = RTK_VALUE_TABLE, .items = copy + 1, .count = count};
    rtk_value *next = copy + 1 + count;
    for (uint32_t i = 0; i < count; i++) {
        const rtk_value *prefab = &prefabs->items[i];
        rtk_value *first = next;
        for (const rtk_value *item = prefab->items; item && item < prefab->items + prefab->count; item++) {
            if (strcmp(item->key, "part") != 0)
                *next++ = *item;
            else if (!rtk_value_find(prefab, "placeless")) /* Its parts need it to have a place. */
                *next++ = (rtk_value){.type = RTK_VALUE_BOOL, .line = item->line, .key = "placeless"};
        }
        copy[1 + i] = *prefab;
        copy[1 + i].items = first;
        copy[1 + i].count = (uint32_t)(next - first);
    }
    return copy;
}

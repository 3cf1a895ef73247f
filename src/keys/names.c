/* Finds a key by its name, and the name that was probably meant. */
#include "base/nearest.h"
#include "retick/keys.h"

#include <string.h>

const rtk_value *rtk_value_find(const rtk_value *table, const char *key) {
    for (uint32_t i = 0; table && table->type == RTK_VALUE_TABLE && i < table->count; i++)
        if (strcmp(table->items[i].key, key) == 0) return &table->items[i];
    return NULL;
}

const char *rtk_nearest_name(const char *name, const char *const *names, size_t count) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const size_t distance = name_distance(name, names[i]);
        if (distance >= least) continue;
        least = distance;
        nearest = names[i];
    }
    return nearest;
}

bool rtk_name_is_near(const char *name, const char *known) { return name_distance(name, known) < NAME_FAR; }

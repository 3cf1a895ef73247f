/* Readers of single values: numbers, names, vectors and colours. */
#include "keys/read.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const key_place *place, double min, double max, double *number) {
    const rtk_value *value = place->value;
    if (value->type == RTK_VALUE_STRING)
        return key_refuse(place, "is the string \"%.64s\"; use a number, with no quotes", value->string);
    if (value->type != RTK_VALUE_NUMBER) return key_refuse(place, "must be a number");
    *number = value->number;
    if (!(fabs(*number) <= (double)FLT_MAX)) return key_refuse(place, "is not finite (%g)", *number);
    if ((min == 0 && max == 0) || (*number >= min && *number <= max)) return true;
    if (max >= (double)FLT_MAX) return key_refuse(place, "is %.10g; use %.10g or more", *number, min);
    return key_refuse(place, "is %.10g; use %.10g to %.10g", *number, min, max);
}

bool key_read_whole(const key_place *place, double min, double max, double *number) {
    if (!read_number(place, min, max, number)) return false;
    return *number == floor(*number) || key_refuse(place, "is %.10g; use a whole number", *number);
}

bool key_bool(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    if (place->value->type != RTK_VALUE_BOOL) return key_refuse(place, "must be true or false, with no quotes");
    *(bool *)target = place->value->boolean;
    return true;
}

bool key_float(const key_place *place, const key_spec *spec, void *target) {
    double number = 0;
    if (!read_number(place, 0, 0, &number)) return false;
    /* A number that only its last bits take out of range is in range as a float. */
    const float rounded = (float)number;
    const bool fits = (double)rounded >= spec->min && (double)rounded <= spec->max;
    if (!fits && !read_number(place, spec->min, spec->max, &number)) return false;
    *(float *)target = rounded;
    return true;
}

bool key_positive(const key_place *place, const key_spec *spec, void *target) {
    if (!key_float(place, spec, target)) return false;
    return *(float *)target > 0 || key_refuse(place, "is %g; use a number above 0", place->value->number);
}

bool key_count(const key_place *place, const key_spec *spec, void *target) {
    double number = 0;
    if (!key_read_whole(place, spec->min, spec->max > 0 ? spec->max : UINT32_MAX, &number)) return false;
    *(uint32_t *)target = (uint32_t)number;
    return true;
}

bool key_string(const key_place *place, const key_spec *spec, void *target) {
    if (place->value->type != RTK_VALUE_STRING) return key_refuse(place, "must be a string");
    const size_t length = strlen(place->value->string);
    if (spec->max > 0 && (double)length > spec->max)
        return key_refuse(place, "has %zu bytes; use at most %g", length, spec->max);
    *(const char **)target = place->value->string;
    return true;
}

static bool same_word(const char *typed, const char *lower_case) {
    for (; *lower_case; typed++, lower_case++)
        if (tolower((unsigned char)*typed) != *lower_case) return false;
    return *typed == '\0';
}

bool key_choice(const key_place *place, const key_spec *spec, void *target) {
    const char *typed = place->value->type == RTK_VALUE_STRING ? place->value->string : NULL;
    for (uint32_t i = 0; typed && spec->choices[i]; i++) {
        if (!same_word(typed, spec->choices[i])) continue;
        memcpy(target, &i, sizeof i);
        return true;
    }
    char names[256] = "";
    for (const char *const *choice = spec->choices; *choice; choice++) {
        const char *joint = choice[1] ? ", " : " or ";
        script_append(names, sizeof names, "%s\"%s\"", choice == spec->choices ? "" : joint, *choice);
    }
    return typed ? key_refuse(place, "is \"%.64s\"; use %s", typed, names) : key_refuse(place, "must be %s", names);
}

/* From a list, or from a table in which an axis that is left out is 0. */
static bool read_axes(const key_place *place, const key_spec *range, uint32_t count, void *target) {
    static const char *const names[] = {"x", "y", "z", "w"};
    const rtk_value *value = place->value;
    key_spec specs[COUNT_OF(names) + 1] = {{0}};
    for (uint32_t i = 0; i < count; i++)
        specs[i] = (key_spec){names[i], key_float, i * sizeof(float), range->min, range->max, NULL};

    float axes[COUNT_OF(names)] = {0};
    if (value->type == RTK_VALUE_TABLE) {
        if (!key_read_table(place, specs, axes)) return false;
    } else if (value->type == RTK_VALUE_LIST && value->count == count) {
        for (uint32_t i = 0; i < count; i++) {
            const key_place item = key_item(place, &value->items[i]);
            if (!key_float(&item, range, &axes[i])) return false;
        }
    } else {
        return key_refuse(place, "must be %u numbers: %.*s", count, (int)(3 * count - 2), "x, y, z, w");
    }
    memcpy(target, axes, count * sizeof(float));
    return true;
}

bool key_vec2(const key_place *place, const key_spec *spec, void *target) { return read_axes(place, spec, 2, target); }

bool key_vec3(const key_place *place, const key_spec *spec, void *target) { return read_axes(place, spec, 3, target); }

bool key_quat(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    const key_spec unbounded = {0};
    rtk_quat *rotation = target;
    if (!read_axes(place, &unbounded, 4, rotation)) return false;
    const double x = (double)rotation->x;
    const double y = (double)rotation->y;
    const double z = (double)rotation->z;
    const double w = (double)rotation->w;
    const double length = sqrt(x * x + y * y + z * z + w * w);
    if (length < 1e-6) return key_refuse(place, "is a zero quaternion; the identity has w = 1");
    /* One that was read from the world must go back with the same bits. */
    if (fabs(length - 1) > 1e-3)
        *rotation = (rtk_quat){(float)(x / length), (float)(y / length), (float)(z / length), (float)(w / length)};
    return true;
}

bool key_scale(const key_place *place, const key_spec *spec, void *target) {
    if (place->value->type != RTK_VALUE_NUMBER) return key_vec3(place, spec, target);
    float scale = 1;
    if (!key_positive(place, spec, &scale)) return false;
    *(rtk_vec3 *)target = (rtk_vec3){scale, scale, scale};
    return true;
}

bool key_entity(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    const rtk_value *value = place->value;
    const rtk_entity_reader_def *source = place->context->source;
    rtk_entity entity = 0;
    if (value->type == RTK_VALUE_ENTITY) {
        entity = value->entity;
    } else if (value->type == RTK_VALUE_STRING) {
        entity = source->find_entity ? source->find_entity(source->user, value->string) : 0;
        if (!entity) return key_refuse(place, "is \"%.64s\", but no entity has that name", value->string);
    } else if (value->type != RTK_VALUE_BOOL || value->boolean) {
        return key_refuse(place, "must be an entity, its name, or false for none");
    }
    memcpy(target, &entity, sizeof entity);
    return true;
}

bool key_color(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    const rtk_value *value = place->value;
    uint32_t color = 0;
    size_t channels = 0;
    if (value->type == RTK_VALUE_STRING && value->string[0] == '#') {
        const size_t digits = strspn(value->string + 1, "0123456789abcdefABCDEF");
        if (value->string[1 + digits] == '\0' && digits % 2 == 0) channels = digits / 2;
        color = (uint32_t)strtoul(value->string + 1, NULL, 16);
    }
    for (; value->type == RTK_VALUE_LIST && channels < value->count; channels++) {
        const key_place item = key_item(place, &value->items[channels]);
        double channel = 0;
        if (!read_number(&item, 0, 1, &channel)) return false;
        color = color << 8 | (uint32_t)lround(channel * 255);
    }
    if (channels != 3 && channels != 4)
        return key_refuse(place, "must be \"#rrggbb\", \"#rrggbbaa\", or 3 or 4 numbers from 0 to 1");
    *(uint32_t *)target = channels == 3 ? color << 8 | 0xff : color;
    return true;
}

bool key_layers(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    if (!key_expect_list(place)) return false;
    uint32_t mask = 0;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        double layer = 0;
        if (!key_read_whole(&item, 0, RTK_LAYERS - 1, &layer)) return false;
        mask |= 1U << (uint32_t)layer;
    }
    *(uint32_t *)target = mask;
    return true;
}

/* Reads one value of each type: numbers, names, vectors, colours and shapes. */
#include "keys/values.h"

#include "keys/heights.h"
#include "options/option.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

bool key_expect_table(const key_place *place) {
    return place->value->type == RTK_VALUE_TABLE || key_advise(place, "a table of keys");
}

static bool key_expect_list(const key_place *place) {
    /* Lua writes the empty list and the empty table alike. */
    const bool empty = place->value->type == RTK_VALUE_TABLE && place->value->count == 0;
    return place->value->type == RTK_VALUE_LIST || empty || key_advise(place, "a list");
}

static bool is_list_of(const rtk_value *value, uint32_t count) {
    return value->type == RTK_VALUE_LIST && value->count == count;
}

static bool refuse_number(const key_place *place, const rtk_option *row) {
    const rtk_value *value = place->value;
    const bool is_number = value->type == RTK_VALUE_NUMBER, whole = option_is_whole(row);
    if (is_number && !(fabs(value->number) <= (double)FLT_MAX))
        return key_refuse(place, "is not finite (%g)", value->number);
    double low, high;
    rtk_option_range(row, &low, &high);
    if (whole) high = fmin(high, LARGEST_WHOLE);
    const bool has_low = low > -(double)FLT_MAX, has_high = high < (double)FLT_MAX;
    const int digits = option_digits(row);

    char advice[128] = "";
    if (!is_number || (value->number >= low && value->number <= high))
        text_append(advice, sizeof advice, "a %snumber%s", whole ? "whole " : "",
                    has_low && has_high   ? " from "
                    : has_low || has_high ? " of "
                                          : "");
    if (has_low && has_high)
        text_append(advice, sizeof advice, "%.*g to %.*g", digits, low, digits, high);
    else if (has_low || has_high)
        text_append(advice, sizeof advice, "%.*g or %s", digits, has_low ? low : high, has_low ? "more" : "less");
    if (row->flags & RTK_OPTION_OR_ZERO) text_append(advice, sizeof advice, ", or 0");
    return key_advise(place, "%s%s", advice, value->type == RTK_VALUE_STRING ? ", without quotes" : "");
}

static bool check_number(const key_place *place, const rtk_option *row) {
    const double number = place->value->number;
    const bool fits_type =
        option_is_whole(row) ? number == floor(number) && number <= LARGEST_WHOLE : fabs(number) <= (double)FLT_MAX;
    return (place->value->type == RTK_VALUE_NUMBER && fits_type && option_allows(row, number)) ||
           refuse_number(place, row);
}

static bool read_float(const key_place *place, const rtk_option *row, float *member) {
    if (!check_number(place, row)) return false;
    *member = (float)place->value->number;
    return true;
}

static bool read_string(const key_place *place, const rtk_option *row, const char **member) {
    const size_t length = place->value->type == RTK_VALUE_STRING ? strlen(place->value->string) : 0;
    if (place->value->type != RTK_VALUE_STRING || (double)length < row->low)
        return key_advise(place, "some text, in quotes");
    if (!option_allows(row, (double)length))
        return key_refuse(place, "has %zu bytes; use at most %g", length, row->high);
    *member = place->value->string;
    return true;
}

static bool same_word(const char *typed, const char *lower_case) {
    for (; *lower_case; typed++, lower_case++)
        if (tolower((unsigned char)*typed) != *lower_case) return false;
    return *typed == '\0';
}

static bool find_choice(const key_place *place, const char *const *choices, uint32_t *index) {
    const bool is_text = place->value->type == RTK_VALUE_STRING;
    for (*index = 0; is_text && choices[*index]; ++*index)
        if (same_word(place->value->string, choices[*index])) return true;

    char names[256] = "";
    name_search search = {.wanted = is_text ? place->value->string : ""};
    for (const char *const *choice = choices; *choice; choice++) {
        text_append(names, sizeof names, "%s\"%s\"", choice == choices ? "" : choice[1] ? ", " : " or ", *choice);
        if (is_text) name_search_offer(&search, *choice);
    }
    if (search.nearest) return key_advise(place, "%s (did you mean \"%s\"?)", names, search.nearest);
    return key_advise(place, "%s", names);
}

/* Flags are added to those that are set, such as a prefab's locks. Layers replace them. */
static bool read_bits(const key_place *place, const rtk_option *row, uint32_t *member) {
    static const rtk_option LAYER = {.type = RTK_OPTION_UINT, .high = RTK_LAYERS - 1};
    if (!key_expect_list(place)) return false;
    if (row->type == RTK_OPTION_LAYERS) *member = 0;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        uint32_t bit = 0;
        if (row->type == RTK_OPTION_FLAGS ? !find_choice(&item, row->choices, &bit) : !check_number(&item, &LAYER))
            return false;
        *member |= 1U << (row->type == RTK_OPTION_FLAGS ? bit : (uint32_t)item.value->number);
    }
    return true;
}

static bool refuse_key(const key_place *item, const char *const *names, uint32_t count) {
    name_search search = {.wanted = item->value->key};
    for (uint32_t i = 0; i < count; i++) name_search_offer(&search, names[i]);
    return key_refuse_unknown(item, "key", &search, "");
}

static bool refuse_vector(const key_place *place, uint32_t wanted) {
    static const char *const NAMES[] = {"vec2", "vec3", "quat"};
    const uint32_t given = place->value->axes;
    const char *advice = wanted == 4  ? "quat.from_vector(v) makes one from an axis times an angle"
                         : given == 4 ? "to turn a vector, write rotation * vector"
                         : given == 2 ? "v:to_ground() makes one"
                                      : "v:to_stick() makes one";
    return key_refuse(place, "needs a %s, but got a %s; %s", NAMES[wanted - 2], NAMES[given - 2], advice);
}

/* From a list, or from a table in which an axis that is left out is 0. */
static bool read_axes(const key_place *place, const rtk_option *row, uint32_t count, float *member) {
    static const char *const AXES[] = {"x", "y", "z", "w"};
    const bool is_table = place->value->type == RTK_VALUE_TABLE;
    if (is_table && place->value->axes >= 2 && place->value->axes <= 4 && place->value->axes != count)
        return refuse_vector(place, count);
    if (!is_table && !is_list_of(place->value, count))
        return key_advise(place, "%u numbers: %.*s", count, (int)(3 * count - 2), "x, y, z, w");
    uint32_t given = 0;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        uint32_t axis = is_table ? 0 : i;
        while (is_table && axis < count && strcmp(AXES[axis], item.value->key) != 0) axis++;
        if (axis == count) return refuse_key(&item, AXES, count);
        if (!read_float(&item, row, &member[axis])) return false;
        given |= 1U << axis;
    }
    for (uint32_t axis = 0; axis < count; axis++) {
        if (given >> axis & 1) continue;
        const rtk_value zero = {.type = RTK_VALUE_NUMBER, .key = AXES[axis]};
        if (!read_float(&(key_place){place->context, place, &zero}, row, &member[axis])) return false;
    }
    return true;
}

static bool read_scale(const key_place *place, const rtk_option *row, float *member) {
    if (place->value->type != RTK_VALUE_NUMBER) return read_axes(place, row, 3, member);
    if (!read_float(place, row, member)) return false;
    member[1] = member[2] = member[0];
    return true;
}

static bool read_interval(const key_place *place, const rtk_option *row, float *member) {
    if (!is_list_of(place->value, 2)) return key_advise(place, "a list of 2 numbers: low, high");
    return read_axes(place, row, 2, member) &&
           (member[0] <= member[1] || key_refuse(place, "must have the lower number first"));
}

static bool read_rotation(const key_place *place, const rtk_option *row, float *member) {
    if (!read_axes(place, row, 4, member)) return false;
    double square = 0;
    for (int i = 0; i < 4; i++) square += (double)member[i] * (double)member[i];
    const double length = sqrt(square);
    if (length < 1e-6) return key_refuse(place, "is a zero quaternion; the identity has w = 1");
    /* One that was read from the world must go back with the same bits. */
    for (int i = 0; i < 4 && fabs(length - 1) > 1e-3; i++) member[i] = (float)((double)member[i] / length);
    return true;
}

static bool read_entity(const key_place *place, rtk_entity *member) {
    const rtk_value *value = place->value;
    const rtk_entity_reader_def *source = place->context->source;
    if (value->type == RTK_VALUE_STRING) {
        *member = source->find_entity ? source->find_entity(source->user, value->string) : 0;
        return *member || key_refuse(place, "is \"%.64s\", but no entity has that name", value->string);
    }
    *member = value->type == RTK_VALUE_ENTITY ? value->entity : 0;
    return value->type == RTK_VALUE_ENTITY || (value->type == RTK_VALUE_BOOL && !value->boolean) ||
           key_advise(place, "an entity, its name, or false for none");
}

static bool read_color(const key_place *place, uint32_t *member) {
    static const rtk_option CHANNEL = {.type = RTK_OPTION_DOUBLE, .high = 1};
    const rtk_value *value = place->value;
    uint32_t color = 0, channels = 0;
    if (value->type == RTK_VALUE_STRING && value->string[0] == '#') {
        const size_t digits = strspn(value->string + 1, "0123456789abcdefABCDEF");
        if (value->string[1 + digits] == '\0' && (digits == 6 || digits == 8)) channels = (uint32_t)digits / 2;
        color = (uint32_t)strtoul(value->string + 1, NULL, 16);
    }
    for (; value->type == RTK_VALUE_LIST && channels < value->count; channels++) {
        const key_place item = key_item(place, channels);
        if (!check_number(&item, &CHANNEL)) return false;
        color = color << 8 | (uint32_t)lround(item.value->number * 255);
    }
    *member = channels == 3 ? color << 8 | 0xff : color;
    return channels == 3 || channels == 4 ||
           key_advise(place, "\"#rrggbb\", \"#rrggbbaa\", or 3 or 4 numbers from 0 to 1");
}

/* `count` when it is none of them. */
static uint32_t index_of(const char *name, const char *const *names, uint32_t count) {
    uint32_t index = 0;
    while (index < count && strcmp(names[index], name) != 0) index++;
    return index;
}

static bool read_mesh(const key_place *place, rtk_shape *shape) {
    static const rtk_option FILE_NAME = {.type = RTK_OPTION_TEXT, .high = MAX_MODEL_BYTES};
    const rtk_entity_reader_def *source = place->context->source;
    const char *name = NULL;
    if (!read_string(place, &FILE_NAME, &name)) return false;
    if (!source->load_mesh) return key_refuse(place, "names a model file, and this program loads none");
    rtk_error cause = {0};
    return source->load_mesh(source->user, name, &shape->mesh, &cause) == RTK_OK ||
           key_refuse(place, "is \"%s\": %s", name, cause.message);
}

static bool read_image(const key_place *place, rtk_shape *shape) {
    static const rtk_option FILE_NAME = {.type = RTK_OPTION_TEXT, .high = MAX_MODEL_BYTES};
    const rtk_entity_reader_def *source = place->context->source;
    const char *name = NULL;
    if (!read_string(place, &FILE_NAME, &name)) return false;
    if (!source->load_heights) return key_refuse(place, "names an image, and this program loads none");
    rtk_error cause = {0};
    return source->load_heights(source->user, name, &shape->height_field, &cause) == RTK_OK ||
           key_refuse(place, "is \"%s\": %s", name, cause.message);
}

static bool read_height_field(const key_place *place, const rtk_option *size_row, rtk_shape *shape) {
    static const char *const KEYS[] = {"image", "heights", "size"};
    if (place->value->type != RTK_VALUE_TABLE) return key_advise(place, "a table with size, and image or heights");
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        if (index_of(item.value->key, KEYS, COUNT_OF(KEYS)) == COUNT_OF(KEYS))
            return refuse_key(&item, KEYS, COUNT_OF(KEYS));
    }
    const key_place image = {place->context, place, rtk_value_find(place->value, "image")},
                    heights = {place->context, place, rtk_value_find(place->value, "heights")},
                    size = {place->context, place, rtk_value_find(place->value, "size")};
    if (!image.value == !heights.value) return key_refuse(place, "needs either image or heights");
    if (image.value && !size.value)
        return key_refuse(place, "needs a size with its image: the width, the height of white, and the depth");
    if (!(image.value ? read_image(&image, shape) : key_read_heights(&heights, &shape->height_field))) return false;
    if (size.value) return read_axes(&size, size_row, 3, (float *)&shape->size);
    shape->size = (rtk_vec3){(float)(shape->height_field->columns - 1), 1, (float)(shape->height_field->rows - 1)};
    return true;
}

static bool read_shape(const key_place *place, const rtk_option *row, rtk_shape *shape) {
    /* From RTK_SHAPE_BOX on. */
    static const char *const KINDS[] = {"box", "sphere", "capsule", "hull", "mesh", "cylinder", "height_field"};
    if (place->value->type != RTK_VALUE_TABLE || place->value->count != 1)
        return key_advise(place, "a table with one key: box, sphere, capsule, cylinder, mesh, hull or height_field");
    const key_place item = key_item(place, 0);
    const uint32_t index = index_of(item.value->key, KINDS, COUNT_OF(KINDS));
    if (index == COUNT_OF(KINDS)) return refuse_key(&item, KINDS, COUNT_OF(KINDS));

    *shape = (rtk_shape){.kind = (rtk_shape_kind)(RTK_SHAPE_BOX + index)};
    rtk_option size = {.type = RTK_OPTION_FLOAT};
    rtk_option_range(row, &size.low, &size.high);
    if (shape->kind == RTK_SHAPE_BOX) return read_axes(&item, &size, 3, (float *)&shape->size);
    if (shape->kind == RTK_SHAPE_SPHERE) return read_float(&item, &size, &shape->radius);
    if (shape->kind == RTK_SHAPE_HEIGHT_FIELD) return read_height_field(&item, &size, shape);
    if (shape->kind == RTK_SHAPE_HULL || shape->kind == RTK_SHAPE_MESH) return read_mesh(&item, shape);
    if (!is_list_of(item.value, 2)) return key_advise(&item, "a list of 2 numbers: radius, half height");
    const key_place radius = key_item(&item, 0), half_height = key_item(&item, 1);
    const rtk_option height = {
        .type = RTK_OPTION_FLOAT, .low = shape->kind == RTK_SHAPE_CYLINDER ? size.low : 0, .high = size.high};
    return read_float(&radius, &size, &shape->radius) && read_float(&half_height, &height, &shape->half_height);
}

bool key_read_value(const key_place *place, const rtk_option *row, void *member) {
    uint32_t choice = 0;
    switch (row->type) {
    case RTK_OPTION_BOOL:
        if (place->value->type != RTK_VALUE_BOOL) return key_advise(place, "true or false, without quotes");
        *(bool *)member = place->value->boolean;
        return true;
    case RTK_OPTION_CHOICE:
        if (!find_choice(place, row->choices, &choice)) return false;
        *(uint32_t *)member = (uint32_t)row->low + choice;
        return true;
    case RTK_OPTION_FLAGS:
    case RTK_OPTION_LAYERS: return read_bits(place, row, member);
    case RTK_OPTION_COLOR: return read_color(place, member);
    case RTK_OPTION_FLOAT: return read_float(place, row, member);
    case RTK_OPTION_INTERVAL: return read_interval(place, row, member);
    case RTK_OPTION_VEC2: return read_axes(place, row, 2, member);
    case RTK_OPTION_VEC3: return read_axes(place, row, 3, member);
    case RTK_OPTION_SCALE: return read_scale(place, row, member);
    case RTK_OPTION_QUAT: return read_rotation(place, row, member);
    case RTK_OPTION_TEXT: return read_string(place, row, (const char **)member);
    case RTK_OPTION_ENTITY: return read_entity(place, member);
    case RTK_OPTION_SHAPE: return read_shape(place, row, member);
    default:
        if (!check_number(place, row)) return false;
        option_store(&(rtk_option){.type = row->type}, member, 0, place->value->number);
        return true;
    }
}

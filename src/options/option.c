/* Finds, gets and sets an option by its row, and fills a def with its defaults. */
#include "options/option.h"

#include "base/assert.h"
#include "retick/peer.h"
#include "retick/vehicle.h"

#include <float.h>
#include <math.h>

/* For each type: the bytes of its member, how many numbers that is, and their range when the row gives none. */
static const struct {
    uint8_t size, numbers;
    double low, high;
} TYPES[RTK_OPTION_SPECIAL + 1] = {
    [RTK_OPTION_BOOL] = {sizeof(bool), 1, 0, 1},
    [RTK_OPTION_INT] = {4, 1, INT32_MIN, INT32_MAX},
    [RTK_OPTION_UINT] = {4, 1, 0, UINT32_MAX},
    [RTK_OPTION_UINT64] = {8, 1, 0, 0x1p64},
    [RTK_OPTION_CHOICE] = {4, 1, 0, 0},
    [RTK_OPTION_FLAGS] = {4, 1, 0, 0},
    [RTK_OPTION_LAYERS] = {4, 1, 0, RTK_ALL_LAYERS},
    [RTK_OPTION_COLOR] = {4, 1, 0, UINT32_MAX},
    [RTK_OPTION_DOUBLE] = {8, 1, -HUGE_VAL, HUGE_VAL},
    [RTK_OPTION_FLOAT] = {4, 1, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_INTERVAL] = {8, 2, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_VEC2] = {8, 2, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_VEC3] = {12, 3, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_SCALE] = {12, 3, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_QUAT] = {16, 4, -(double)FLT_MAX, (double)FLT_MAX},
    [RTK_OPTION_TEXT] = {sizeof(char *), 0, 0, HUGE_VAL},
    [RTK_OPTION_ENTITY] = {sizeof(rtk_entity), 0, 0, 0},
    [RTK_OPTION_SHAPE] = {sizeof(rtk_shape), 0, 0, (double)FLT_MAX},
    [RTK_OPTION_DEF] = {sizeof(void *), 0, 0, 0},
};

size_t option_item_size(const rtk_option *row) {
    return row->type == RTK_OPTION_TABLE ? row->size : TYPES[row->type].size;
}

size_t option_size(const rtk_option *row) { return option_item_size(row) * (row->max_length ? row->max_length : 1); }

static uint32_t option_choice_count(const rtk_option *row) {
    uint32_t count = 0;
    while (row->choices[count]) count++;
    return count;
}

const rtk_option *rtk_option_find(const rtk_option *rows, const char *name) {
    for (; rows->name; rows++)
        if (strcmp(rows->name, name) == 0) return rows;
    return NULL;
}

void rtk_option_range(const rtk_option *option, double *low, double *high) {
    const bool is_open = option->low == 0 && option->high == 0;
    *low = is_open ? TYPES[option->type].low : option->low;
    *high = is_open ? TYPES[option->type].high : option->high;
    if (option->type == RTK_OPTION_CHOICE) *high = *low + option_choice_count(option) - 1;
    if (option->type == RTK_OPTION_FLAGS) *high = (double)(((uint64_t)1 << option_choice_count(option)) - 1);
}

bool option_allows(const rtk_option *row, double number) {
    if (number == 0 && row->flags & RTK_OPTION_OR_ZERO) return true;
    double low, high;
    rtk_option_range(row, &low, &high);
    if (!option_is_float(row)) return number >= low && number <= high;
    return (float)number >= (float)low && (float)number <= (float)high;
}

uint32_t rtk_option_count(const rtk_option *option, const void *def) {
    uint32_t length = option->max_length;
    if (length == 0) return TYPES[option->type].numbers;
    if (option->given_offset) memcpy(&length, (const char *)def + option->given_offset, sizeof length);
    return TYPES[option->type].numbers * (length < option->max_length ? length : option->max_length);
}

/* 2^53 + 1 would round down, and pass for an exact number. */
static double whole_as_double(uint64_t whole) { return (double)(whole + (whole == (uint64_t)LARGEST_WHOLE + 1)); }

double rtk_option_get(const rtk_option *option, const void *def, uint32_t index) {
    const void *member = (const char *)def + option->offset;
    if (index >= rtk_option_count(option, def)) return 0;
    if (option_is_float(option)) return (double)((const float *)member)[index];
    switch (option->type) {
    case RTK_OPTION_BOOL: return ((const bool *)member)[index];
    case RTK_OPTION_INT: return ((const int32_t *)member)[index];
    case RTK_OPTION_UINT64: return whole_as_double(((const uint64_t *)member)[index]);
    case RTK_OPTION_DOUBLE: return ((const double *)member)[index];
    default: return ((const uint32_t *)member)[index];
    }
}

void option_store(const rtk_option *row, void *def, uint32_t index, double number) {
    void *member = (char *)def + row->offset;
    if (option_is_float(row))
        ((float *)member)[index] = (float)number;
    else if (row->type == RTK_OPTION_BOOL)
        ((bool *)member)[index] = number != 0;
    else if (row->type == RTK_OPTION_INT)
        ((int32_t *)member)[index] = (int32_t)number;
    else if (row->type == RTK_OPTION_UINT64)
        ((uint64_t *)member)[index] = number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
    else if (row->type == RTK_OPTION_DOUBLE)
        ((double *)member)[index] = number;
    else
        ((uint32_t *)member)[index] = (uint32_t)number;
}

void option_note_given(const rtk_option *row, void *def, uint32_t length) {
    if (row->given_offset && row->max_length) memcpy((char *)def + row->given_offset, &length, sizeof length);
    if (row->given_offset && !row->max_length) *((bool *)def + row->given_offset) = true;
}

const char *rtk_option_text(const rtk_option *option, const void *def) {
    if (option->type == RTK_OPTION_TEXT)
        return *(const char *const *)(const void *)((const char *)def + option->offset);
    if (option->type != RTK_OPTION_CHOICE) return NULL;
    const double value = rtk_option_get(option, def, 0);
    return option_allows(option, value) ? option->choices[(size_t)(value - option->low)] : NULL;
}

void rtk_options_init(const rtk_option *rows, void *def) {
    for (const rtk_option *row = rows; row->name; row++) {
        if (row->flags & RTK_OPTION_INHERITS) {
            if (option_is_float(row)) option_store(row, def, 0, (double)RTK_FORECAST_UNSET);
        } else if (row->max_length) {
            uint32_t length = 0;
            for (; length < RTK_MAX_INITIAL_NUMBERS && row->initial[length] != 0; length++)
                option_store(row, def, length, row->initial[length]);
            option_note_given(row, def, length);
        } else if (row->type == RTK_OPTION_TEXT) {
            *(const char **)(void *)((char *)def + row->offset) = row->initial_text;
        } else {
            for (uint32_t i = 0; i < TYPES[row->type].numbers; i++)
                if (row->initial[i] != 0) option_store(row, def, i, row->initial[i]);
        }
    }
}

void def_init(rtk_def_kind kind, void *def, size_t size) {
    const rtk_option *table = rtk_def_table(kind);
    /* The caller's def may be older and shorter, so the defaults are made here first. */
    union {
        rtk_peer_def peer;
        rtk_entity_def entity;
        rtk_vehicle_def vehicle;
    } defaults;
    ASSERT(table->size <= sizeof defaults);
    memset(&defaults, 0, table->size);
    rtk_options_init(table->rows, &defaults);
    sized_write(def, size, &defaults, table->size);
}

void options_copy(const rtk_option *rows, uint32_t flag, void *to, const void *from) {
    for (const rtk_option *row = rows; row->name; row++)
        if ((row->flags & flag) == flag)
            memcpy((char *)to + row->offset, (const char *)from + row->offset, option_size(row));
}

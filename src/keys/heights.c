/* Reads a height field's rows of numbers. */
#include "keys/heights.h"

#include "options/limits.h"

#include <math.h>

static bool check_side(const key_place *place, const char *noun) {
    const rtk_value *value = place->value;
    if (value->type != RTK_VALUE_LIST) return key_advise(place, "a list of %s", noun);
    return (value->count >= 2 && value->count <= RTK_MAX_HEIGHT_FIELD_SIDE) ||
           key_refuse(place, "has %u %s; use 2 to %d", value->count, noun, RTK_MAX_HEIGHT_FIELD_SIDE);
}

static bool check_rows(const key_place *place) {
    if (!check_side(place, "rows")) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place row = key_item(place, i);
        const uint32_t columns = place->value->items[0].count;
        if (!check_side(&row, "heights")) return false;
        if (row.value->count != columns)
            return key_refuse(&row, "has %u heights, but the first row has %u; make them equal", row.value->count,
                              columns);
    }
    return true;
}

static bool read_height(const key_place *place, float *height) {
    const rtk_value *value = place->value;
    const double most = (double)GRID_MAX_POSITION;
    const bool is_hole = value->type == RTK_VALUE_BOOL && !value->boolean;
    if (!is_hole && !(value->type == RTK_VALUE_NUMBER && fabs(value->number) <= most))
        return key_advise(place, "a number from %g to %g, or false for a hole", -most, most);
    *height = is_hole ? NAN : (float)value->number;
    return true;
}

bool key_read_heights(const key_place *place, const rtk_height_field **field) {
    const rtk_entity_reader_def *source = place->context->source;
    if (!source->take_room) return key_refuse(place, "needs room for its numbers, and this program gives none");
    if (!check_rows(place)) return false;
    const uint32_t rows = place->value->count, columns = place->value->items[0].count;
    rtk_height_field *made = source->take_room(source->user, sizeof *made + (size_t)rows * columns * sizeof(float));
    if (!made) return key_refuse(place, "can't be held: out of memory");
    float *heights = (float *)(made + 1);
    *made = (rtk_height_field){heights, columns, rows};
    *field = made;
    for (uint32_t i = 0; i < rows; i++) {
        const key_place row = key_item(place, i);
        for (uint32_t j = 0; j < columns; j++) {
            const key_place item = key_item(&row, j);
            if (!read_height(&item, heights++)) return false;
        }
    }
    return true;
}

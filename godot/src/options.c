/* Makes a class's properties from Retick's tables of options, with their ranges, units and help. */
#include "options.h"

#include "roster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct {
    void **blocks;
    size_t count;
} made;

static void *remember(void *block) { return *APPEND(made.blocks, made.count) = block; }

static const char *lasting(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(remember(allocate(size)), text, size);
}

void options_clear(void) {
    while (made.count > 0) free(made.blocks[--made.count]);
    free(made.blocks);
    made.blocks = NULL;
}

/* The def that the entity has now, or else the node's own. */
static char *def_of(node *self, const option_group *from, bool *is_live) {
    *is_live = false;
    if (from->read && world_of(self) && rtk_exists(world_of(self), self->entity)) {
        char *live = temporary(rtk_def_table(from->kind)->size);
        *is_live = from->read(self, live);
        if (*is_live) return live;
    }
    return (char *)self + from->offset;
}

static variant get_option(node *self, const property *row) {
    bool is_live = false;
    const rtk_option *option = row->option;
    const char *def = def_of(self, row->from, &is_live) + row->slot;
    if (option->max_length) {
        const variant list = construct(TYPE(PACKED_FLOAT32_ARRAY), NULL, 0);
        for (uint32_t i = 0; i < rtk_option_count(option, def); i++)
            CALL(list, "append", of_float(rtk_option_get(option, def, i)));
        return list;
    }
    const double number = rtk_option_get(option, def, 0);
    switch (option->type) {
    case RTK_OPTION_BOOL: return of_bool(number != 0);
    case RTK_OPTION_FLOAT: return of_float(number);
    case RTK_OPTION_INTERVAL: return of_type(TYPE(VECTOR2), def + option->offset);
    case RTK_OPTION_VEC3: return of_type(TYPE(VECTOR3), def + option->offset);
    default: return of_int((int64_t)number);
    }
}

/* On a refusal the def may be half written. */
static rtk_result write_option(const rtk_option *option, char *def, variant value, rtk_error *error) {
    if (option->flags & RTK_OPTION_INHERITS) {
        const bool is_choice = option->type == RTK_OPTION_CHOICE;
        if (is_choice ? to_int(value) == 0 : to_float(value) < 0) {
            memcpy(def + option->offset, &(float){is_choice ? 0.0F : RTK_FORECAST_UNSET}, sizeof(float));
            return RTK_OK;
        }
    }
    if (option->max_length) {
        const uint32_t count = (uint32_t)count_of(value);
        rtk_value *items = temporary(count * sizeof *items);
        for (uint32_t i = 0; i < count; i++)
            items[i] = (rtk_value){.type = RTK_VALUE_NUMBER, .number = to_float(item(value, i))};
        const rtk_value list = {.type = RTK_VALUE_LIST, .key = option->name, .items = items, .count = count};
        return rtk_read_option(NULL, NULL, &list, option, def, error);
    }
    const uint32_t count = rtk_option_count(option, def);
    rtk_result result = RTK_OK;
    for (uint32_t i = 0; i < count && result == RTK_OK; i++)
        result = rtk_option_set(option, def, i, to_float(count > 1 ? item(value, i) : value), error);
    return result;
}

static void set_option(node *self, const property *row, variant value) {
    bool is_live = false;
    const option_group *from = row->from;
    char *def = def_of(self, from, &is_live);
    const size_t size = from->rows ? sizeof *self - from->offset : row->def_size;
    char *changed = memcpy(temporary(size), def, size);
    rtk_error error;
    if (write_option(row->option, changed + row->slot, value, &error) != RTK_OK) {
        const bool starts_with_key = strncmp(error.message, row->option->name, strlen(row->option->name)) == 0;
        complain(self, format("%s%s", starts_with_key && from->prefix ? from->prefix : "", error.message));
    } else if (!is_live) {
        memcpy(def, changed, size);
        if (from->apply && self->session) from->apply(self);
    } else {
        const rtk_result result = from->write(self, changed, row->option);
        if (result != RTK_UNSUPPORTED)
            succeeded(self, result);
        else
            complain(self, format("%s can't change during a match; set it in the scene", row->name));
    }
}

static const char *restyled(const char *text, const char *style) { return to_text(call(of_text(text), style)); }

static void describe_choice(property *row, const char *class_name, members *own) {
    const rtk_option *option = row->option;
    const char *enumeration = lasting(restyled(row->name, "to_pascal_case"));
    const char *labels = "";
    for (int64_t value = 0, first = (int64_t)option->low; value < first || option->choices[value - first]; value++) {
        const char *choice = value < first ? "inherit" : option->choices[value - first];
        labels = format("%s%s%s", labels, value ? "," : "", restyled(choice, "capitalize"));
        *APPEND(own->constants, own->constant_count) =
            (constant){lasting(restyled(format("%s_%s", row->name, choice), "to_upper")), value, NULL, enumeration};
    }
    row->type = lasting(format("%s.%s", class_name, enumeration));
    row->hint = HINT_ENUM;
    row->hint_text = lasting(labels);
}

static void describe_range(property *row, bool is_whole) {
    const rtk_option *option = row->option;
    double low = 0, high = 0;
    rtk_option_range(option, &low, &high);
    if (option->flags & RTK_OPTION_OR_ZERO) low = 0;
    if (option->flags & RTK_OPTION_INHERITS) low = -1;
    /* The inspector counts steps from the low end, and would show 1 kg as 1.000001. */
    const bool is_fine = fabs(low * 1000 - round(low * 1000)) > 1e-6;
    const char *step = is_whole ? "1" : is_fine ? "0.000001" : "0.001";
    row->hint = HINT_RANGE;
    row->hint_text = lasting(format("%.6f,%.6f,%s%s%s", ceil(low * 1e6 - 1e-3) / 1e6, fmin(high, 0x1p53), step,
                                    option->unit ? ",suffix:" : "", option->unit ? option->unit : ""));
}

/* False for a type that the inspector doesn't get. */
static bool describe_type(property *row, const char *class_name, members *own) {
    switch (row->option->type) {
    case RTK_OPTION_BOOL: row->type = "bool"; return true;
    case RTK_OPTION_CHOICE: describe_choice(row, class_name, own); return true;
    case RTK_OPTION_INT:
    case RTK_OPTION_UINT:
    case RTK_OPTION_UINT64: row->type = "int"; break;
    case RTK_OPTION_FLOAT: row->type = row->option->max_length ? "PackedFloat32Array" : "float"; break;
    case RTK_OPTION_INTERVAL: row->type = "Vector2"; break;
    case RTK_OPTION_VEC3: row->type = "Vector3"; break;
    default: return false;
    }
    if (!row->option->max_length) describe_range(row, strcmp(row->type, "int") == 0);
    return true;
}

static bool is_chosen(const option_group *from, const rtk_option *option) {
    const char *word = format(" %s ", option->name);
    if (from->only) return strstr(from->only, word);
    return !(option->flags & RTK_OPTION_NO_KEY) && !(from->but && strstr(from->but, word));
}

static void add_group(const class_def *type, const option_group *from, members *own) {
    const rtk_option *table = rtk_def_table(from->kind);
    const rtk_option *within = from->within ? rtk_option_find(table->rows, from->within) : NULL;
    /* A node holds one item of a list, and else the whole def. */
    const bool is_item = within && within->max_length;
    const rtk_option *rows = from->rows ? from->rows : within ? within->rows : table->rows;
    for (const rtk_option *option = rows; option->name; option++) {
        if (!is_chosen(from, option)) continue;
        const bool inherits = (option->flags & RTK_OPTION_INHERITS) && option->type != RTK_OPTION_CHOICE;
        property row = {
            .name = lasting(format("%s%s", from->prefix ? from->prefix : "", option->name)),
            .get = get_option,
            .set = set_option,
            .help = lasting(format("%s%s", option->help ? option->help : "",
                                   inherits ? format(" -1 takes the match's, or else %g.", option->initial[0]) : "")),
            .group = from->by_section ? lasting(restyled(option->section, "capitalize")) : from->group,
            .slot = within && !is_item ? within->offset : 0,
            .def_size = is_item ? within->size : table->size,
            .from = from,
            .option = option};
        if (describe_type(&row, type->name, own)) *APPEND(own->properties, own->property_count) = row;
    }
}

members options_gather(const class_def *type) {
    members own = {0};
    for (const constant *row = type->constants; row && row->name; row++)
        *APPEND(own.constants, own.constant_count) = *row;
    for (const property *row = type->properties; row && row->name; row++)
        *APPEND(own.properties, own.property_count) = *row;
    for (const option_group *from = type->options; from && from->group; from++) add_group(type, from, &own);
    remember(own.properties);
    remember(own.constants);
    return own;
}

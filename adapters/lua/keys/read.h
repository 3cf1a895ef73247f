/* Reads tables of keys into structs, by a list of what each key is. A reader that fails has written the error. */
#ifndef LUA_KEYS_READ_H
#define LUA_KEYS_READ_H

#include "common.h"
#include "nearest.h"
#include "retick/character.h"
#include "retick/keys.h"
#include "retick/vehicle.h"

typedef struct key_context {
    const rtk_entity_reader_def *source;
    const char *what; /* May be null. */
    rtk_error *error;
} key_context;

/* A value, and the tables that it is in. */
typedef struct key_place {
    const key_context *context;
    const struct key_place *outer;
    const rtk_value *value;
} key_place;

typedef struct key_spec key_spec;
typedef bool key_reader(const key_place *place, const key_spec *spec, void *target);

/* A list of these ends with a null name. */
struct key_spec {
    const char *name;
    key_reader *read; /* Null: the key is known, and the caller reads it. */
    size_t offset;    /* Of the target, in the struct being filled. */
    double min, max;  /* For numbers and the axes of vectors; the longest a string may be. Both 0: unbounded. */
    const char *const *choices; /* For key_choice: the enum's names in order, then null. */
};

static inline key_place key_item(const key_place *place, const rtk_value *item) {
    return (key_place){place->context, place, item};
}

void key_complain(const key_place *place, const char *format, ...) PRINTF_LIKE(2);
/* The message follows the key's path. A macro, so that analysers see the result. */
#define key_refuse(place, ...) (key_complain(place, __VA_ARGS__), false)
/* `place` is the item whose key isn't known, and `noun` what it should have named. */
bool key_refuse_unknown(const key_place *place, const char *noun, name_search search);
/* What to say of a component or field that the project doesn't declare. */
const char *key_declared_advice(name_search *search);

/* The item of that name, or null. */
const rtk_value *key_find(const rtk_value *table, const char *name);
bool key_expect_table(const key_place *place);
bool key_expect_list(const key_place *place);
bool key_read_table(const key_place *place, const key_spec *specs, void *target);
bool key_read_whole(const key_place *place, double min, double max, double *number);

key_reader key_bool;     /* bool */
key_reader key_float;    /* float */
key_reader key_positive; /* float, above 0 */
key_reader key_count;    /* uint32_t */
key_reader key_string;   /* const char * */
key_reader key_choice;   /* An enum, by its name in any case. */
key_reader key_vec2;
key_reader key_vec3;
key_reader key_quat;
key_reader key_entity;    /* An entity, its name, or false for none. */
key_reader key_color;     /* 0xRRGGBBAA, from "#rrggbb", "#rrggbbaa" or 3 or 4 numbers from 0 to 1. */
key_reader key_layers;    /* A bit a layer, from a list. */
key_reader key_scale;     /* rtk_vec3, also from one number. */
key_reader key_shape;     /* rtk_shape */
key_reader key_joint;     /* rtk_joint_def, which holds defaults. */
key_reader key_character; /* rtk_character_def, likewise. */
key_reader key_vehicle;   /* rtk_vehicle_def, likewise. */
key_reader key_floats;    /* float[], from a list of `min` to `max` numbers. */

extern const char *const KEY_BODY_TYPES[], *const KEY_VIEWS[], *const KEY_POSE_MODES[], *const KEY_JOINT_KINDS[];

/* Of rtk_forecast_def. */
extern const key_spec FORECAST_KEYS[];
extern const char *const KEY_CORRECTIONS[], *const KEY_GRAVITY_MODES[];

/* Fills a component, or the input, with zeros, and its rotations with the identity. */
void key_clear_fields(const rtk_schema *schema, rtk_component component, void *data);
/* Overwrites the fields that the table names. */
bool key_read_fields(const key_place *place, rtk_component component, void *data);
/* The field of that name, or null. */
const rtk_field_def *key_find_field(const rtk_schema *schema, rtk_component component, const char *name);
name_search key_nearest_field(const rtk_schema *schema, rtk_component component, const char *name);
name_search key_nearest_component(const rtk_schema *schema, const char *name);

#endif

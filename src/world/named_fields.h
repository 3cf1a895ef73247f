/* Finding a field by its name, and moving its values in and out of the game's struct. */
#ifndef WORLD_NAMED_FIELDS_H
#define WORLD_NAMED_FIELDS_H

#include "retick/fields.h"
#include "world/schema.h"

typedef struct named_field {
    rtk_component id;
    const component *kind;
    const field *declared;
} named_field;

/* A null `component_name` is the input. */
rtk_result named_field_find(const rtk_schema *schema, const char *component_name, const char *field_name,
                            named_field *found, rtk_error *error);
/* The component as if it had no other field, for component_encode and component_decode. */
component named_field_alone(const named_field *self);
/* Checks only that the struct can hold the values. A refusal may leave some of them written. */
rtk_result named_field_pack(const named_field *self, const rtk_field_value *values, uint32_t count, void *data,
                            rtk_error *error);
/* Returns how many values there are. */
uint32_t named_field_unpack(const named_field *self, const void *data, rtk_field_value *values, uint32_t capacity);
/* Moves each number that is zero, and may not be, to the nearer end of its range. */
void component_lift_zeros(const component *kind, void *data);

#endif

/* Components and input by name, for a language that has no C structs. A null `component` names the input. */
#ifndef RETICK_FIELDS_H
#define RETICK_FIELDS_H

#include "retick/peer.h"

/// One value of a field, or one item of a list. The field's type says which member counts.
typedef struct rtk_field_value {
    double numbers[4]; ///< A number or timer in the first; a bool or button there as 0 or 1; or x, y, z and w.
    rtk_entity entity;
    char text[256]; ///< Terminated.
} rtk_field_value;

/// Adds a field, and the component if it is new. It places the field in the struct itself, and so ignores `offset` and
/// `length_offset`; rtk_schema_field and rtk_schema_size tell the result. A null `field` adds only the component.
RTK_API rtk_result rtk_schema_declare(rtk_schema *schema, const char *component, const rtk_field_def *field,
                                      rtk_error *error);
/// The field of that name; null when there is none.
RTK_API const rtk_field_def *rtk_schema_find_field(const rtk_schema *schema, const char *component, const char *field);

/// Stores up to `capacity` values, and in `count`, which may be null, how many there are: 1, or a list's length.
/// RTK_NOT_FOUND when the entity lacks the component. The input is read as by rtk_input_of.
RTK_API rtk_result rtk_get_field(rtk_world *world, rtk_entity entity, const char *component, const char *field,
                                 rtk_field_value *values, uint32_t capacity, uint32_t *count);
/// The same, as rtk_get_drawn gives it. Not for the input.
RTK_API rtk_result rtk_get_drawn_field(rtk_peer *peer, rtk_entity entity, const char *component, const char *field,
                                       rtk_field_value *values, uint32_t capacity, uint32_t *count);
/// Like rtk_set, for one field; the others keep their values, or start as zero. `count` is 1, or a list's new length.
/// For the input it is like rtk_supply_input.
RTK_API rtk_result rtk_set_field(rtk_world *world, rtk_entity entity, const char *component, const char *field,
                                 const rtk_field_value *values, uint32_t count);
/// Like rtk_set_input, for one field; the others keep their values.
RTK_API rtk_result rtk_set_input_field(rtk_peer *peer, uint32_t slot, const char *field, const rtk_field_value *values,
                                       uint32_t count);
/// Writes one field into `data`, a struct of rtk_schema_size bytes that rtk_fields_init began: for the `components` of
/// an entity def.
RTK_API rtk_result rtk_pack_field(const rtk_schema *schema, const char *component, const char *field,
                                  const rtk_field_value *values, uint32_t count, void *data, rtk_error *error);

#endif

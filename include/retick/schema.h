/* The game's components and input, declared field by field. Peers match them by name, in any order. */
#ifndef RETICK_SCHEMA_H
#define RETICK_SCHEMA_H

#include "retick/base.h"

typedef struct rtk_schema rtk_schema;

/// Names a component of one schema. The game's own count from 1, in the order declared.
typedef uint32_t rtk_component;
/// Stands for the input in rtk_schema_add_field, rtk_schema_size and rtk_schema_field.
enum { RTK_INPUT = 0 };

enum { RTK_MAX_COMPONENTS = 55, RTK_MAX_NAME = 63 };

/// Each with the C type that it has in the game's struct.
typedef enum rtk_field_type {
    RTK_FIELD_BOOL,   ///< bool
    RTK_FIELD_INT,    ///< int32_t
    RTK_FIELD_FLOAT,  ///< float
    RTK_FIELD_VEC2,   ///< rtk_vec2
    RTK_FIELD_VEC3,   ///< rtk_vec3
    RTK_FIELD_QUAT,   ///< rtk_quat
    RTK_FIELD_STRING, ///< char[capacity], terminated
    RTK_FIELD_ENTITY, ///< rtk_entity
    RTK_FIELD_TIMER,  ///< float: seconds left. It counts down to 0 by itself, in whole ticks, and costs no bytes then.
    RTK_FIELD_BUTTON  ///< bool, in the input only. Its presses are counted, however short.
} rtk_field_type;

/// What an entity field reads as while its entity hasn't reached this client.
static const rtk_entity RTK_PENDING = UINT64_MAX;

typedef enum rtk_send {
    RTK_SEND_ALWAYS,
    RTK_SEND_ONCE, ///< As it is when the entity reaches a client; later changes don't reach that client.
    RTK_SEND_OWNER ///< To the owner only; others read zero.
} rtk_send;

typedef struct rtk_field_def {
    uint32_t size;
    const char *name;
    rtk_field_type type;
    uint32_t offset;   ///< In the game's struct: use offsetof.
    uint32_t capacity; ///< Of a string, with its terminator; at most 256. Default 64.
    /// The step that a float, or each axis of a vector, is rounded to when written. 0, the default, keeps all bits.
    float precision;
    double min, max; ///< A number outside is refused. Unbounded by default.
    /// How far a prediction may be off before it rolls back. Default 0.01; discrete fields are always exact.
    /// In the input: how far another player's may change before it is replayed, without waiting for motion to differ.
    float tolerance;
    rtk_send send;
    /// Whether rtk_get_drawn blends it between ticks and snapshots, and fades its corrections. By default floats,
    /// vectors and rotations are; an int can be.
    bool smooth;
    uint32_t reserved;
    /// Above 0, the field is a list of up to that many values: `offset` is that of an array of `count`, and the other
    /// options hold for each item. Only the items that change are sent. A button can't be a list.
    uint32_t count;
    /// A list needs it: the offsetof of a uint32_t in the same struct, which says how many items the list has. Items
    /// past that are ignored when written, and read as zero, or as the identity.
    uint32_t length_offset;
} rtk_field_def;

/// Replaces the blending of each field by one rule over the whole struct. `out` holds the field-by-field result.
typedef void (*rtk_blend_function)(void *user, const void *from, const void *to, float fraction, void *out);

/// Fills in the defaults for a field of that type. `offset` is its offsetof in the game's struct.
RTK_API void rtk_field_def_init(rtk_field_def *def, size_t size, const char *name, rtk_field_type type, size_t offset);
/// The bytes that one value of the field takes in the game's struct. A list's items are that far apart.
RTK_API size_t rtk_field_value_size(const rtk_field_def *def);

/// An empty schema. Its scenes take their memory from `allocator` too.
RTK_API rtk_result rtk_schema_create(const rtk_allocator *allocator, rtk_schema **schema, rtk_error *error);
/// It is freed once no scene, peer or entity reader uses it. Null is ignored.
RTK_API void rtk_schema_destroy(rtk_schema *schema);

/// `struct_size` is the size of the game's struct. A schema can't change once a scene or peer uses it.
RTK_API rtk_result rtk_schema_add_component(rtk_schema *schema, const char *name, size_t struct_size,
                                            rtk_component *component, rtk_error *error);
/// Gives the size of the game's input struct, before its fields are added to RTK_INPUT.
RTK_API rtk_result rtk_schema_add_input(rtk_schema *schema, size_t struct_size, rtk_error *error);
/// Adds a field to a component, or to RTK_INPUT. It copies `field`.
RTK_API rtk_result rtk_schema_add_field(rtk_schema *schema, rtk_component component, const rtk_field_def *field,
                                        rtk_error *error);
/// Gives a component one rule for blending all its fields in rtk_get_drawn.
RTK_API rtk_result rtk_schema_set_blend(rtk_schema *schema, rtk_component component, rtk_blend_function blend,
                                        void *user, rtk_error *error);

/// How many components the game declared.
RTK_API uint32_t rtk_schema_count(const rtk_schema *schema);
/// The component of that name; 0 when there is none.
RTK_API rtk_component rtk_schema_find(const rtk_schema *schema, const char *name);
/// The component's name; "" when there is none.
RTK_API const char *rtk_schema_name(const rtk_schema *schema, rtk_component component);
/// The size of the game's struct; 0 when there is no such component.
RTK_API size_t rtk_schema_size(const rtk_schema *schema, rtk_component component);
/// The fields in the order of their names; null past the last.
RTK_API const rtk_field_def *rtk_schema_field(const rtk_schema *schema, rtk_component component, uint32_t index);

#endif

/* Godot's interface, and its values as C sees them.
 *
 * Every variant, text and block that these calls return is a temporary: it lasts until the temporaries_release that
 * matches the innermost temporaries_mark. Each call from Godot into the add-on has such a pair. Use `keep` for longer.
 */
#ifndef GODOT_ENGINE_H
#define GODOT_ENGINE_H

#include "retick/base.h"

#include <gdextension_interface.h>

#define ENGINE_FUNCTIONS(X)                                                                                            \
    X(ClassdbConstructObject2, classdb_construct_object2)                                                              \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                                                   \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                                               \
    X(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant)                 \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                                    \
    X(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)                                \
    X(ClassdbRegisterExtensionClassPropertyGroup, classdb_register_extension_class_property_group)                     \
    X(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)                                    \
    X(ClassdbRegisterExtensionClassVirtualMethod, classdb_register_extension_class_virtual_method)                     \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                                             \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                                \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                                    \
    X(GlobalGetSingleton, global_get_singleton)                                                                        \
    X(ObjectGetInstanceBinding, object_get_instance_binding)                                                           \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                                            \
    X(ObjectGetInstanceId, object_get_instance_id)                                                                     \
    X(ObjectHasScriptMethod, object_has_script_method)                                                                 \
    X(ObjectDestroy, object_destroy)                                                                                   \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                                             \
    X(ObjectSetInstance, object_set_instance)                                                                          \
    X(ObjectSetInstanceBinding, object_set_instance_binding)                                                           \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                                  \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                                       \
    X(PrintError, print_error)                                                                                         \
    X(PrintWarning, print_warning)                                                                                     \
    X(RefSetObject, ref_set_object)                                                                                    \
    X(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                                                     \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                              \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                                         \
    X(VariantBooleanize, variant_booleanize)                                                                           \
    X(VariantCall, variant_call)                                                                                       \
    X(VariantCanConvertStrict, variant_can_convert_strict)                                                             \
    X(VariantConstruct, variant_construct)                                                                             \
    X(VariantDestroy, variant_destroy)                                                                                 \
    X(VariantGet, variant_get)                                                                                         \
    X(VariantGetObjectInstanceId, variant_get_object_instance_id)                                                      \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                             \
    X(VariantGetPtrUtilityFunction, variant_get_ptr_utility_function)                                                  \
    X(VariantGetType, variant_get_type)                                                                                \
    X(VariantHashCompare, variant_hash_compare)                                                                        \
    X(VariantNewCopy, variant_new_copy)                                                                                \
    X(VariantSet, variant_set)

#define DECLARE_FUNCTION(type, name) GDExtensionInterface##type name;
typedef struct engine_interface {
    ENGINE_FUNCTIONS(DECLARE_FUNCTION)
    GDExtensionClassLibraryPtr library;
} engine_interface;

extern engine_interface godot;

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
typedef GDExtensionVariantType variant_type;

/* All zero is null. */
typedef struct variant {
    uint64_t opaque[3];
} variant;

/* Godot's Transform3D. */
typedef struct matrix {
    float rows[3][3];
    rtk_vec3 origin;
} matrix;

/* False when this Godot lacks a function. */
bool engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);
/* Once Godot has its scene classes. */
void engine_find_methods(void);

size_t temporaries_mark(void);
void temporaries_release(size_t mark);
/* Zeroed. Like Godot's own allocator, these end the program when memory runs out. */
void *temporary(size_t size);
void *allocate(size_t size);
/* Gives an array room for the item at `count`, which is zeroed. */
void *grow(void *items, size_t count, size_t item_size);
#define APPEND(items, count) ((items) = grow((items), (count), sizeof *(items)), &(items)[(count)++])
__attribute__((format(printf, 1, 2))) const char *format(const char *pattern, ...);
/* Replaces a lasting variant. Keeping null frees it. */
void keep(variant *place, variant value);

static const variant NIL = {{0}};
variant of_type(variant_type type, const void *value);
variant of_bool(bool value);
variant of_int(int64_t value);
variant of_float(double value);
variant of_vec3(rtk_vec3 value);
variant of_text(const char *text);
variant of_name(const char *text);
variant of_object(GDExtensionObjectPtr object);
variant of_bytes(const void *data, size_t size);
variant construct(variant_type type, const variant *arguments, int count);
variant new_array(void);
variant new_dictionary(void);
variant singleton(const char *name);
variant callable(variant object, const char *method);
/* A StringName and a String, as the interface takes them. */
void *raw_name(const char *text);
void *raw_text(const char *text);

variant_type type_of(variant value);
/* Converts as GDScript does, into uninitialised memory. */
void to_type(variant value, variant_type type, void *out);
bool to_bool(variant value);
int64_t to_int(variant value);
double to_float(variant value);
rtk_vec3 to_vec3(variant value);
matrix to_matrix(variant value);
const char *to_text(variant value);
/* Null for a freed object too. */
GDExtensionObjectPtr to_object(variant value);
/* The contents of any packed array of numbers or vectors. */
const void *to_bytes(variant packed, size_t *size);

/* Each does nothing, and gives null, for a null or freed object. */
variant call_named(variant self, const void *name, const variant *arguments, size_t count);
variant call(variant self, const char *method);
#define VARIANTS(...) (const variant[]){__VA_ARGS__}, sizeof((const variant[]){__VA_ARGS__}) / sizeof(variant)
#define CALL(self, method, ...) call_named(self, raw_name(method), VARIANTS(__VA_ARGS__))
#define EMIT(self, signal, ...) CALL(self, "emit_signal", of_name(signal), __VA_ARGS__)
variant get_keyed(variant self, variant key);
void set_keyed(variant self, variant key, variant value);
variant get(variant self, const char *key);
void set(variant self, const char *key, variant value);
int64_t count_of(variant list);
variant item(variant list, int64_t index);
bool is_class(variant object, const char *name);
bool in_editor(void);

/* Node3D's `transform`, without a variant between: these run for every body that moves. */
void set_node_transform(GDExtensionObjectPtr object, const matrix *transform);
matrix get_node_transform(GDExtensionObjectPtr object);
/* Likewise for a PhysicsBody3D, whose locks have the bits of rtk_lock, and for a CollisionShape3D. */
uint32_t get_collision_bits(GDExtensionObjectPtr body, bool of_mask);
uint32_t get_axis_locks(GDExtensionObjectPtr body);
bool is_shape_disabled(GDExtensionObjectPtr holder);

variant str_to_var(const char *text);
variant var_to_bytes(variant value);
/* It never makes an object. */
variant bytes_to_var(const void *data, size_t size);
void print_line(const char *text);
void print_warning(const char *text);
void print_error(const char *text);

#endif

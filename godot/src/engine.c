/* Godot's interface, and its values as C sees them. */
#include "engine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

engine_interface godot;

static GDExtensionVariantFromTypeConstructorFunc wrappers[TYPE(VARIANT_MAX)];
static GDExtensionTypeFromVariantConstructorFunc unwrappers[TYPE(VARIANT_MAX)];

/* Godot finds a method by a hash of its signature, and keeps old hashes working. */
static struct {
    GDExtensionMethodBindPtr set_transform, get_transform, get_collision_layer, get_collision_mask, get_axis_lock,
        is_disabled;
    GDExtensionPtrUtilityFunction str_to_var, var_to_bytes, bytes_to_var, print;
} found;

/* A block with a type starts with a value of that type. */
typedef struct held {
    variant value;
    void *block;
    variant_type block_type;
} held;

/* Godot may load a scene, and so set properties, on any thread. */
static _Thread_local struct {
    held *items;
    size_t count;
} temporaries;

bool engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    int missing = 0;
#define FIND_FUNCTION(type, name) missing += !(godot.name = (GDExtensionInterface##type)(void (*)(void))find(#name));
    ENGINE_FUNCTIONS(FIND_FUNCTION)
    if (missing) return false;
    godot.library = library;
    for (variant_type type = TYPE(BOOL); type < TYPE(VARIANT_MAX); type++) {
        wrappers[type] = godot.get_variant_from_type_constructor(type);
        unwrappers[type] = godot.get_variant_to_type_constructor(type);
    }
    return true;
}

void engine_find_methods(void) {
    found.set_transform = godot.classdb_get_method_bind(raw_name("Node3D"), raw_name("set_transform"), 2952846383);
    found.get_transform = godot.classdb_get_method_bind(raw_name("Node3D"), raw_name("get_transform"), 3229777777);
    found.get_collision_layer =
        godot.classdb_get_method_bind(raw_name("CollisionObject3D"), raw_name("get_collision_layer"), 3905245786);
    found.get_collision_mask =
        godot.classdb_get_method_bind(raw_name("CollisionObject3D"), raw_name("get_collision_mask"), 3905245786);
    found.get_axis_lock =
        godot.classdb_get_method_bind(raw_name("PhysicsBody3D"), raw_name("get_axis_lock"), 2264617709);
    found.is_disabled = godot.classdb_get_method_bind(raw_name("CollisionShape3D"), raw_name("is_disabled"), 36873697);
    found.str_to_var = godot.variant_get_ptr_utility_function(raw_name("str_to_var"), 1891498491);
    found.var_to_bytes = godot.variant_get_ptr_utility_function(raw_name("var_to_bytes"), 2947269930);
    found.bytes_to_var = godot.variant_get_ptr_utility_function(raw_name("bytes_to_var"), 4249819452);
    found.print = godot.variant_get_ptr_utility_function(raw_name("print"), 2648703342);
}

static void *or_end(void *block) {
    if (block) return block;
    print_error("Retick: out of memory");
    abort();
}

void *allocate(size_t size) { return or_end(calloc(1, size ? size : 1)); }

/* The capacity isn't stored: it is at least the next power of two. */
void *grow(void *items, size_t count, size_t item_size) {
    enum { FEWEST = 16 };
    if (!items || (count >= FEWEST && (count & (count - 1)) == 0))
        items = or_end(realloc(items, (count < FEWEST ? FEWEST : 2 * count) * item_size));
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

size_t temporaries_mark(void) { return temporaries.count; }

void temporaries_release(size_t mark) {
    while (temporaries.count > mark) {
        held last = temporaries.items[--temporaries.count];
        if (last.block_type) godot.variant_get_ptr_destructor(last.block_type)(last.block);
        free(last.block);
        godot.variant_destroy(&last.value);
    }
    if (mark > 0) return;
    free(temporaries.items);
    temporaries.items = NULL;
}

static variant hold(variant value) {
    const variant_type type = type_of(value);
    if (type > TYPE(FLOAT) && type != TYPE(VECTOR3)) APPEND(temporaries.items, temporaries.count)->value = value;
    return value;
}

static void *typed_block(size_t size, variant_type type) {
    void *block = allocate(size);
    *APPEND(temporaries.items, temporaries.count) = (held){.block = block, .block_type = type};
    return block;
}

void *temporary(size_t size) { return typed_block(size, TYPE(NIL)); }

const char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = temporary(size);
    va_start(arguments, pattern);
    (void)vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

void keep(variant *place, variant value) {
    variant old = *place;
    godot.variant_new_copy(place, &value);
    godot.variant_destroy(&old);
}

void *raw_name(const char *text) {
    void *name = typed_block(sizeof(void *), TYPE(STRING_NAME));
    godot.string_name_new_with_utf8_chars(name, text);
    return name;
}

void *raw_text(const char *text) {
    void *string = typed_block(sizeof(void *), TYPE(STRING));
    godot.string_new_with_utf8_chars(string, text);
    return string;
}

variant of_type(variant_type type, const void *value) {
    variant made = NIL;
    if (type == TYPE(NIL))
        godot.variant_new_copy(&made, value);
    else
        wrappers[type](&made, (void *)value);
    return hold(made);
}

variant of_bool(bool value) { return of_type(TYPE(BOOL), &value); }
variant of_int(int64_t value) { return of_type(TYPE(INT), &value); }
variant of_float(double value) { return of_type(TYPE(FLOAT), &value); }
variant of_vec3(rtk_vec3 value) { return of_type(TYPE(VECTOR3), &value); }
variant of_text(const char *text) { return of_type(TYPE(STRING), raw_text(text)); }
variant of_name(const char *text) { return of_type(TYPE(STRING_NAME), raw_name(text)); }
variant of_object(GDExtensionObjectPtr object) { return object ? of_type(TYPE(OBJECT), &object) : NIL; }

static void *raw_bytes(variant packed) {
    void *raw = typed_block(2 * sizeof(void *), TYPE(PACKED_BYTE_ARRAY));
    to_type(packed, TYPE(PACKED_BYTE_ARRAY), raw);
    return raw;
}

variant of_bytes(const void *data, size_t size) {
    const variant sized = construct(TYPE(PACKED_BYTE_ARRAY), NULL, 0);
    CALL(sized, "resize", of_int((int64_t)size));
    void *raw = raw_bytes(sized);
    if (size > 0) memcpy(godot.packed_byte_array_operator_index(raw, 0), data, size);
    return of_type(TYPE(PACKED_BYTE_ARRAY), raw);
}

enum { MOST_ARGUMENTS = 8 };

variant construct(variant_type type, const variant *arguments, int count) {
    GDExtensionConstVariantPtr pointers[MOST_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++) pointers[i] = &arguments[i];
    variant made = NIL;
    GDExtensionCallError error;
    godot.variant_construct(type, &made, pointers, count, &error);
    return hold(made);
}

variant new_array(void) { return construct(TYPE(ARRAY), NULL, 0); }
variant new_dictionary(void) { return construct(TYPE(DICTIONARY), NULL, 0); }
variant singleton(const char *name) { return of_object(godot.global_get_singleton(raw_name(name))); }

variant callable(variant object, const char *method) {
    return construct(TYPE(CALLABLE), (const variant[]){object, of_name(method)}, 2);
}

variant_type type_of(variant value) { return godot.variant_get_type(&value); }

void to_type(variant value, variant_type type, void *out) {
    if (type == TYPE(NIL))
        godot.variant_new_copy(out, &value);
    else
        unwrappers[type](out, &value);
}

bool to_bool(variant value) { return godot.variant_booleanize(&value); }

#define CONVERSION(name, c_type, type)                                                                                 \
    c_type name(variant value) {                                                                                       \
        c_type out;                                                                                                    \
        to_type(value, TYPE(type), &out);                                                                              \
        return out;                                                                                                    \
    }
CONVERSION(to_int, int64_t, INT)
CONVERSION(to_float, double, FLOAT)
CONVERSION(to_vec3, rtk_vec3, VECTOR3)
CONVERSION(to_matrix, matrix, TRANSFORM3D)

const char *to_text(variant value) {
    if (type_of(value) == TYPE(NIL)) return "";
    void *string = typed_block(sizeof(void *), TYPE(STRING));
    to_type(value, TYPE(STRING), string);
    const GDExtensionInt length = godot.string_to_utf8_chars(string, NULL, 0);
    char *text = temporary((size_t)length + 1);
    godot.string_to_utf8_chars(string, text, length);
    return text;
}

GDExtensionObjectPtr to_object(variant value) {
    if (type_of(value) != TYPE(OBJECT)) return NULL;
    return godot.object_get_instance_from_id(godot.variant_get_object_instance_id(&value));
}

const void *to_bytes(variant packed, size_t *size) {
    if (type_of(packed) != TYPE(PACKED_BYTE_ARRAY)) packed = call(packed, "to_byte_array");
    *size = (size_t)count_of(packed);
    return *size ? godot.packed_byte_array_operator_index_const(raw_bytes(packed), 0) : temporary(0);
}

variant call_named(variant self, const void *name, const variant *arguments, size_t count) {
    if (type_of(self) == TYPE(OBJECT) && !to_object(self)) return NIL;
    GDExtensionConstVariantPtr pointers[MOST_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++) pointers[i] = &arguments[i];
    variant result = NIL;
    GDExtensionCallError error;
    godot.variant_call(&self, name, pointers, (GDExtensionInt)count, &result, &error);
    return hold(result);
}

variant call(variant self, const char *method) { return call_named(self, raw_name(method), NULL, 0); }

variant get_keyed(variant self, variant key) {
    variant result = NIL;
    GDExtensionBool is_valid = false;
    godot.variant_get(&self, &key, &result, &is_valid);
    return hold(result);
}

void set_keyed(variant self, variant key, variant value) {
    GDExtensionBool is_valid = false;
    godot.variant_set(&self, &key, &value, &is_valid);
}

variant get(variant self, const char *key) { return get_keyed(self, of_text(key)); }
void set(variant self, const char *key, variant value) { set_keyed(self, of_text(key), value); }
int64_t count_of(variant list) { return to_int(call(list, "size")); }
variant item(variant list, int64_t index) { return get_keyed(list, of_int(index)); }
bool is_class(variant object, const char *name) { return to_bool(CALL(object, "is_class", of_text(name))); }
bool in_editor(void) { return to_bool(call(singleton("Engine"), "is_editor_hint")); }

void set_node_transform(GDExtensionObjectPtr object, const matrix *transform) {
    godot.object_method_bind_ptrcall(found.set_transform, object, (GDExtensionConstTypePtr[]){transform}, NULL);
}

matrix get_node_transform(GDExtensionObjectPtr object) {
    matrix transform;
    godot.object_method_bind_ptrcall(found.get_transform, object, NULL, &transform);
    return transform;
}

uint32_t get_collision_bits(GDExtensionObjectPtr body, bool of_mask) {
    int64_t bits = 0;
    godot.object_method_bind_ptrcall(of_mask ? found.get_collision_mask : found.get_collision_layer, body, NULL, &bits);
    return (uint32_t)bits;
}

uint32_t get_axis_locks(GDExtensionObjectPtr body) {
    uint32_t locks = 0;
    for (int64_t axis = 1; axis <= 32; axis <<= 1) {
        GDExtensionBool is_locked = false;
        godot.object_method_bind_ptrcall(found.get_axis_lock, body, (GDExtensionConstTypePtr[]){&axis}, &is_locked);
        if (is_locked) locks |= (uint32_t)axis;
    }
    return locks;
}

bool is_shape_disabled(GDExtensionObjectPtr holder) {
    GDExtensionBool is_disabled = false;
    godot.object_method_bind_ptrcall(found.is_disabled, holder, NULL, &is_disabled);
    return is_disabled;
}

variant str_to_var(const char *text) {
    variant result = NIL;
    found.str_to_var(&result, (GDExtensionConstTypePtr[]){raw_text(text)}, 1);
    return hold(result);
}

variant var_to_bytes(variant value) {
    void *raw = raw_bytes(of_bytes(NULL, 0));
    found.var_to_bytes(raw, (GDExtensionConstTypePtr[]){&value}, 1);
    return of_type(TYPE(PACKED_BYTE_ARRAY), raw);
}

variant bytes_to_var(const void *data, size_t size) {
    variant result = NIL;
    found.bytes_to_var(&result, (GDExtensionConstTypePtr[]){raw_bytes(of_bytes(data, size))}, 1);
    return hold(result);
}

void print_line(const char *text) {
    const variant line = of_text(text);
    found.print(NULL, (GDExtensionConstTypePtr[]){&line}, 1);
}

void print_warning(const char *text) { godot.print_warning(text, "Retick", "addons/retick", 0, false); }
void print_error(const char *text) { godot.print_error(text, "Retick", "addons/retick", 0, false); }

/* Registers classes with Godot from their rows, and passes its calls on to them. */
#include "registry.h"

#include <stdlib.h>
#include <string.h>

/* Godot's PropertyUsageFlags. */
enum { USAGE_DEFAULT = 6, USAGE_ENUM = 1 << 16, USAGE_VARIANT = 1 << 17 };
enum { MAX_CLASSES = 16 };

/* A method as Godot knows it: a row of a table, or a property's accessor. */
typedef struct bound {
    const method *row;
    const property *accessed;
    variant_type types[MAX_ARGUMENTS], result;
    int count, required;
    bool has_result;
    struct bound *next;
} bound;

typedef struct grave {
    void *dead;
    void (*destroy)(void *dead);
} grave;

static struct {
    const class_def *classes[MAX_CLASSES];
    size_t count;
    bound *methods;
} registry;

static _Thread_local struct {
    int depth;
    grave *graves;
    size_t grave_count;
} calls;

size_t registry_enter(void) {
    calls.depth++;
    return temporaries_mark();
}

void registry_leave(size_t mark) {
    temporaries_release(mark);
    while (calls.depth == 1 && calls.grave_count > 0) {
        const grave last = calls.graves[--calls.grave_count];
        last.destroy(last.dead);
        temporaries_release(mark);
    }
    if (--calls.depth > 0) return;
    free(calls.graves);
    calls.graves = NULL;
}

int registry_depth(void) { return calls.depth; }

void registry_bury(void *dead, void (*destroy)(void *dead)) {
    *APPEND(calls.graves, calls.grave_count) = (grave){dead, destroy};
}

static variant_type type_named(const char *name) {
    static const struct {
        const char *name;
        variant_type type;
    } TYPES[] = {{"Variant", TYPE(NIL)},
                 {"bool", TYPE(BOOL)},
                 {"int", TYPE(INT)},
                 {"float", TYPE(FLOAT)},
                 {"String", TYPE(STRING)},
                 {"StringName", TYPE(STRING_NAME)},
                 {"NodePath", TYPE(NODE_PATH)},
                 {"Vector2", TYPE(VECTOR2)},
                 {"Vector3", TYPE(VECTOR3)},
                 {"Transform3D", TYPE(TRANSFORM3D)},
                 {"Array", TYPE(ARRAY)},
                 {"Dictionary", TYPE(DICTIONARY)},
                 {"PackedInt64Array", TYPE(PACKED_INT64_ARRAY)},
                 {"PackedFloat32Array", TYPE(PACKED_FLOAT32_ARRAY)},
                 {"PackedStringArray", TYPE(PACKED_STRING_ARRAY)}};
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (strcmp(TYPES[i].name, name) == 0) return TYPES[i].type;
    return strchr(name, '.') || strcmp(name, "Error") == 0 ? TYPE(INT) : TYPE(OBJECT);
}

static GDExtensionPropertyInfo describe(const char *name, const char *type_name) {
    const variant_type type = type_named(type_name ? type_name : "Variant");
    const bool is_enum = type_name && type == TYPE(INT) && strcmp(type_name, "int") != 0;
    const bool is_variant = type_name && type == TYPE(NIL);
    return (GDExtensionPropertyInfo){
        .type = type,
        .name = raw_name(name),
        .class_name = raw_name(type_name && (is_enum || type == TYPE(OBJECT)) ? type_name : ""),
        .hint_string = raw_text(""),
        .usage = USAGE_DEFAULT | (is_enum ? USAGE_ENUM : 0U) | (is_variant ? USAGE_VARIANT : 0U)};
}

static uint32_t describe_arguments(const method *row, GDExtensionPropertyInfo *infos) {
    uint32_t count = 0;
    for (; count < MAX_ARGUMENTS && row->arguments[count].name; count++)
        infos[count] = describe(row->arguments[count].name, row->arguments[count].type);
    return count;
}

static variant invoke(const bound *called, node *self, const variant *in) {
    if (called->row) return called->row->function(self, in);
    if (called->has_result) return called->accessed->get(self, called->accessed);
    called->accessed->set(self, called->accessed, in[0]);
    if (!self->session && in_editor()) call(of_node(self), "update_configuration_warnings");
    return NIL;
}

static GDExtensionCallError check_arguments(const bound *called, const GDExtensionConstVariantPtr *given, int count) {
    if (count > called->count)
        return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, called->count};
    if (count < called->required)
        return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, called->required};
    for (int i = 0; i < count; i++)
        if (called->types[i] && !godot.variant_can_convert_strict(godot.variant_get_type(given[i]), called->types[i]))
            return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)called->types[i]};
    return (GDExtensionCallError){GDEXTENSION_CALL_OK, 0, 0};
}

static void call_with_variants(void *user, void *self, const GDExtensionConstVariantPtr *given, GDExtensionInt count,
                               GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const bound *called = user;
    *error = check_arguments(called, given, (int)count);
    if (error->error != GDEXTENSION_CALL_OK) return;
    const size_t mark = registry_enter();
    variant in[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < called->count; i++) {
        in[i] = i < count ? of_type(TYPE(NIL), given[i]) : str_to_var(called->row->arguments[i].initial);
        if (called->types[i] && called->types[i] != TYPE(OBJECT) && type_of(in[i]) != called->types[i])
            in[i] = construct(called->types[i], &in[i], 1);
    }
    keep(result, invoke(called, self, in));
    registry_leave(mark);
}

/* The place already holds a value of that type. */
static void store_result(variant value, variant_type type, void *place) {
    if (type == TYPE(NIL)) {
        keep(place, value);
    } else if (type != TYPE(OBJECT)) {
        const GDExtensionPtrDestructor destroy = godot.variant_get_ptr_destructor(type);
        if (destroy) destroy(place);
        to_type(value, type, place);
    } else if (is_class(value, "RefCounted")) {
        godot.ref_set_object(place, to_object(value));
    } else {
        *(GDExtensionObjectPtr *)place = to_object(value);
    }
}

static void call_with_pointers(void *user, void *self, const GDExtensionConstTypePtr *given, void *result) {
    const bound *called = user;
    const size_t mark = registry_enter();
    variant in[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < called->count; i++) in[i] = given[i] ? of_type(called->types[i], given[i]) : NIL;
    const variant value = invoke(called, self, in);
    if (called->has_result && result) store_result(value, called->result, result);
    registry_leave(mark);
}

static void add_method(void *class_name, const method *row, const property *accessed) {
    GDExtensionPropertyInfo infos[MAX_ARGUMENTS], result = describe("", row->returns);
    GDExtensionClassMethodArgumentMetadata metadata[MAX_ARGUMENTS] = {0};
    variant defaults[MAX_ARGUMENTS];
    GDExtensionVariantPtr default_pointers[MAX_ARGUMENTS];
    uint32_t default_count = 0;
    const uint32_t count = describe_arguments(row, infos);
    bound *made = allocate(sizeof *made);
    *made = (bound){accessed ? NULL : row, accessed, {0}, result.type, (int)count, 0, row->returns, registry.methods};
    registry.methods = made;
    for (uint32_t i = 0; i < count; i++) {
        made->types[i] = infos[i].type;
        if (!row->arguments[i].initial) continue;
        defaults[default_count] = str_to_var(row->arguments[i].initial);
        default_pointers[default_count] = &defaults[default_count];
        default_count++;
    }
    made->required = (int)(count - default_count);
    const GDExtensionClassMethodInfo info = {.name = raw_name(row->name),
                                             .method_userdata = made,
                                             .call_func = call_with_variants,
                                             .ptrcall_func = call_with_pointers,
                                             .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
                                             .has_return_value = made->has_result,
                                             .return_value_info = &result,
                                             .argument_count = count,
                                             .arguments_info = infos,
                                             .arguments_metadata = metadata,
                                             .default_argument_count = default_count,
                                             .default_arguments = default_pointers};
    godot.classdb_register_extension_class_method(godot.library, class_name, &info);
}

static void add_property(void *class_name, const property *row) {
    const method getter = {.name = format("get_%s", row->name), .returns = row->type};
    const method setter = {.name = format("set_%s", row->name), .arguments = {{"value", row->type, NULL}}};
    add_method(class_name, &getter, row);
    add_method(class_name, &setter, row);
    GDExtensionPropertyInfo info = describe(row->name, row->type);
    info.hint = row->hint;
    info.hint_string = raw_text(row->hint_text ? row->hint_text : "");
    if (row->is_live) info.usage &= ~(uint32_t)USAGE_DEFAULT;
    godot.classdb_register_extension_class_property(godot.library, class_name, &info, raw_name(setter.name),
                                                    raw_name(getter.name));
}

variant stored_get(node *self, const property *row) {
    if (type_of(self->stored[row->slot]) == TYPE(NIL) && row->initial)
        keep(&self->stored[row->slot], str_to_var(row->initial));
    return self->stored[row->slot];
}

void stored_set(node *self, const property *row, variant value) { keep(&self->stored[row->slot], value); }

/* Also gives an object its node again, after the editor has reloaded the library. */
static void *attach(void *user, GDExtensionObjectPtr object) {
    static const GDExtensionInstanceBindingCallbacks NO_CALLBACKS = {0};
    const size_t mark = registry_enter();
    const class_def *type = user;
    node *self = allocate(sizeof *self);
    self->object = object;
    self->type = type;
    self->kind = (node_kind)type->kind;
    rtk_entity_def_init(&self->def, sizeof self->def);
    rtk_forecast_def_init(&self->forecast, sizeof self->forecast);
    self->def.networked = true;
    if (type->init) type->init(self);
    for (const property *row = type->properties; row && row->name; row++)
        if (row->get == stored_get) stored_get(self, row);
    godot.object_set_instance_binding(object, godot.library, self, &NO_CALLBACKS);
    registry_leave(mark);
    return self;
}

static GDExtensionObjectPtr create(void *user, GDExtensionBool finishes) {
    const size_t mark = registry_enter();
    const class_def *type = user;
    GDExtensionObjectPtr object = godot.classdb_construct_object2(raw_name(type->native));
    godot.object_set_instance(object, raw_name(type->name), attach(user, object));
    if (finishes) CALL(of_object(object), "notification", of_int(POSTINITIALIZE));
    registry_leave(mark);
    return object;
}

static void detach(void *user, void *instance) {
    (void)user;
    const size_t mark = registry_enter();
    node *self = instance;
    self->object = NULL;
    if (self->type->release) self->type->release(self);
    for (int i = 0; i < STORED_SLOTS; i++) keep(&self->stored[i], NIL);
    keep(&self->home.variables, NIL);
    keep(&self->own_input, NIL);
    registry_bury(self, free);
    registry_leave(mark);
}

static void notify(void *instance, int32_t what, GDExtensionBool is_reversed) {
    (void)is_reversed;
    node *self = instance;
    if (!self->type->notify || (self->is_being_posed && what == LOCAL_TRANSFORM_CHANGED)) return;
    const size_t mark = registry_enter();
    if (what == READY && in_editor()) {
        /* Godot doesn't tell a node that a shape below it was edited. */
        const variant edits = call(singleton("EditorInterface"), "get_editor_undo_redo");
        const variant update = callable(of_node(self), "update_configuration_warnings");
        for (int i = 0; i < 2; i++) {
            const variant signal = of_name(i ? "version_changed" : "history_changed");
            if (!to_bool(CALL(edits, "is_connected", signal, update))) CALL(edits, "connect", signal, update);
        }
    }
    self->type->notify(self, what);
    registry_leave(mark);
}

/* False leaves the setting to Godot. */
static GDExtensionBool note_set(void *instance, GDExtensionConstStringNamePtr name, GDExtensionConstVariantPtr value) {
    (void)value;
    node *self = instance;
    if (self->type->note_set) self->type->note_set(self, name);
    return false;
}

static GDExtensionBool hide_inherited(void *instance, GDExtensionPropertyInfo *info) {
    const char *hides = ((node *)instance)->type->hides;
    const size_t mark = registry_enter();
    const bool is_hidden = hides && strstr(hides, format(" %s ", to_text(of_type(TYPE(STRING_NAME), info->name))));
    if (is_hidden) info->usage = 0;
    registry_leave(mark);
    return is_hidden;
}

static void give_warnings(void *instance, const GDExtensionConstTypePtr *given, void *result) {
    (void)given;
    node *self = instance;
    const size_t mark = registry_enter();
    if (self->type->problems) store_result(self->type->problems(self, NULL), TYPE(PACKED_STRING_ARRAY), result);
    registry_leave(mark);
}

static GDExtensionClassCallVirtual find_override(void *user, GDExtensionConstStringNamePtr name, uint32_t hash) {
    (void)user, (void)hash;
    const size_t mark = registry_enter();
    const bool is_warnings = strcmp(to_text(of_type(TYPE(STRING_NAME), name)), "_get_configuration_warnings") == 0;
    registry_leave(mark);
    return is_warnings ? give_warnings : NULL;
}

void registry_add(const class_def *type, const members *own) {
    void *name = raw_name(type->name);
    const GDExtensionClassCreationInfo5 info = {.is_abstract = type->is_abstract,
                                                .is_exposed = true,
                                                .set_func = note_set,
                                                .validate_property_func = hide_inherited,
                                                .notification_func = notify,
                                                .create_instance_func = type->is_abstract ? NULL : create,
                                                .free_instance_func = detach,
                                                .recreate_instance_func = attach,
                                                .get_virtual_func = find_override,
                                                .class_userdata = (void *)type};
    godot.classdb_register_extension_class5(godot.library, name, raw_name(type->parent), &info);
    registry.classes[registry.count++] = type;

    for (size_t i = 0; i < own->constant_count; i++) {
        const constant *row = &own->constants[i];
        godot.classdb_register_extension_class_integer_constant(godot.library, name,
                                                                raw_name(row->enumeration ? row->enumeration : ""),
                                                                raw_name(row->name), row->value, false);
    }
    for (int i = 0; i < MAX_TABLES; i++)
        for (const method *row = type->methods[i]; row && row->name; row++) add_method(name, row, NULL);
    const char *group = "";
    for (const property *row = own->properties; row < own->properties + own->property_count; row++) {
        if (row->group && strcmp(row->group, group) != 0) {
            group = row->group;
            const char *prefix = row->from && row->from->prefix ? row->from->prefix : "";
            godot.classdb_register_extension_class_property_group(godot.library, name, raw_text(group),
                                                                  raw_text(prefix));
        }
        add_property(name, row);
    }
    GDExtensionPropertyInfo infos[MAX_ARGUMENTS];
    for (const method *row = type->signals; row && row->name; row++)
        godot.classdb_register_extension_class_signal(godot.library, name, raw_name(row->name), infos,
                                                      describe_arguments(row, infos));
    for (const method *row = type->overridable; row && row->name; row++) {
        GDExtensionClassMethodArgumentMetadata metadata[MAX_ARGUMENTS] = {0};
        const GDExtensionClassVirtualMethodInfo overridable = {.name = raw_name(row->name),
                                                               .method_flags = GDEXTENSION_METHOD_FLAG_VIRTUAL,
                                                               .return_value = describe("", row->returns),
                                                               .argument_count = describe_arguments(row, infos),
                                                               .arguments = infos,
                                                               .arguments_metadata = metadata};
        godot.classdb_register_extension_class_virtual_method(godot.library, name, &overridable);
    }
}

void registry_clear(void) {
    while (registry.count > 0)
        godot.classdb_unregister_extension_class(godot.library, raw_name(registry.classes[--registry.count]->name));
    while (registry.methods) {
        bound *first = registry.methods;
        registry.methods = first->next;
        free(first);
    }
}

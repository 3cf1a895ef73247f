/* What Godot calls to load and unload the add-on. */
#include "entry.h"

#include "classes.h"
#include "help.h"
#include "options.h"
#include "registry.h"

/* Parents first. */
static const class_def *const CLASSES[] = {&MATCH_CLASS,   &BODY_CLASS,  &RIGID_BODY_CLASS,
                                           &AREA_CLASS,    &WATER_CLASS, &CHARACTER_CLASS,
                                           &VEHICLE_CLASS, &WHEEL_CLASS, &JOINT_CLASS};
enum { CLASS_COUNT = sizeof CLASSES / sizeof(const class_def *) };

static members gathered[CLASS_COUNT];
static GDExtensionInterfaceGetProcAddress find_function;

static void give_help(void) {
    void (*load)(const char *xml) = (void (*)(const char *))find_function("editor_help_load_xml_from_utf8_chars");
    for (size_t i = 0; load && i < CLASS_COUNT; i++) load(help_page(CLASSES[i], &gathered[i]));
}

static void initialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    const size_t mark = registry_enter();
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        engine_find_methods();
        for (size_t i = 0; i < CLASS_COUNT; i++) {
            gathered[i] = options_gather(CLASSES[i]);
            registry_add(CLASSES[i], &gathered[i]);
        }
    }
    if (level == GDEXTENSION_INITIALIZATION_EDITOR && in_editor()) give_help();
    registry_leave(mark);
}

static void deinitialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    const size_t mark = registry_enter();
    registry_clear();
    options_clear();
    registry_leave(mark);
}

GDExtensionBool retick_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                  GDExtensionInitialization *out) {
    find_function = find;
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return engine_connect(find, library);
}

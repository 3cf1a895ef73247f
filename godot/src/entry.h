/* What Godot calls to load the add-on. */
#ifndef GODOT_ENTRY_H
#define GODOT_ENTRY_H

#include <gdextension_interface.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

EXPORTED GDExtensionBool retick_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                           GDExtensionInitialization *out);

#endif

/* What the classes of bodies share. */
#ifndef GODOT_BODY_H
#define GODOT_BODY_H

#include "gather.h"
#include "shared.h"
#include "watch.h"

bool body_read_entity(node *self, void *def);
rtk_result body_write_entity(node *self, const void *def, const rtk_option *changed);

/* Properties from those rows of an entity's table. */
#define ENTITY_OPTIONS(label, names)                                                                                   \
    {                                                                                                                  \
        label, .kind = RTK_DEF_ENTITY, .offset = offsetof(node, def), .only = (names), .read = body_read_entity,       \
               .write = body_write_entity                                                                              \
    }

/* A body is a StaticBody3D to Godot, so that it takes CollisionShape3D children and has collision layers. */
#define BODY_DEFAULTS                                                                                                  \
    .native = "StaticBody3D",                                                                                          \
    .hides = " physics_material_override constant_linear_velocity constant_angular_velocity collision_priority "       \
             "disable_mode ",                                                                                          \
    .notify = member_notify, .note_set = watch_note_set, .release = member_release, .problems = gather_problems

#endif

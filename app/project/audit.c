/* Checks a scene's shapes against the physics backend, and its bodies, parents and joints against one another. */
#include "project/audit.h"

#include "log.h"

#include <retick/jolt.h>
#include <retick/parts.h>

#include <string.h>

enum { MAX_DEPTH = 32 }; /* Of parents, as in the library. */

typedef struct outline {
    const rtk_value *keys;
    const rtk_value *prefab; /* Of a part. */
    uint32_t part_number;    /* How far back its whole is. */
    rtk_entity parent, ends[2];
    bool has_body, is_dynamic, is_mesh, is_height_field, has_joint;
    bool is_solid; /* It has a shape, or as a root, any descendant has. */
} outline;

void audit_label(char label[AUDIT_LABEL_BYTES], const rtk_value *keys, bool is_prefab) {
    const rtk_value *name = rtk_value_find(keys, "name");
    if (is_prefab)
        (void)snprintf(label, AUDIT_LABEL_BYTES, "prefab \"%.80s\"", keys->key);
    else if (name && name->type == RTK_VALUE_STRING)
        (void)snprintf(label, AUDIT_LABEL_BYTES, "entity \"%.80s\"", name->string);
    else
        (void)snprintf(label, AUDIT_LABEL_BYTES, "entity");
}

void audit_part_label(char label[AUDIT_LABEL_BYTES], const rtk_value *prefab, const rtk_value *keys) {
    (void)snprintf(label, AUDIT_LABEL_BYTES, "prefab \"%.72s\": part \"%.72s\"", prefab->key,
                   rtk_value_find(keys, "name")->string);
}

/* At the line of `key`; or of the whole table, when the key comes from its prefab. */
static bool refuse(const audit *self, const outline *subject, const char *key, const char *cause) {
    char label[AUDIT_LABEL_BYTES];
    if (subject->prefab)
        audit_part_label(label, subject->prefab, subject->keys);
    else
        audit_label(label, subject->keys, subject < self->outlines.items + self->prefab_count);
    const rtk_value *value = rtk_value_find(subject->keys, key);
    return place_fail(self->file, value ? value : subject->keys, "%s: %s", label, cause);
}

static bool warn(const audit *self, const outline *subject, const char *key, const char *cause) {
    refuse(self, subject, key, cause);
    log_print("", RTK_LOG_WARNING, "%s", self->file->error->message);
    return true;
}

/* Only the backend knows whether it can make a solid of these vertices. */
static bool try_hull(audit *self, const outline *subject, const rtk_shape *shape) {
    rtk_jolt_def small;
    rtk_jolt_def_init(&small, sizeof small);
    small.max_bodies = small.max_contacts = 16;
    if (!self->physics && rtk_jolt_create(&small, &self->physics, self->file->error) != RTK_OK) return false;
    const rtk_collider collider = {.shape = *shape, .offset = {.rotation.w = 1, .scale = {1, 1, 1}}};
    const rtk_body_def body = {.size = sizeof body,
                               .id = 1,
                               .type = RTK_BODY_STATIC,
                               .colliders = &collider,
                               .collider_count = 1,
                               .rotation.w = 1,
                               .mass = 1};
    rtk_error cause;
    if (self->physics->create_body(self->physics->self, &body, &cause) != RTK_OK) {
        const char *after_ids = strstr(cause.message, ": ");
        return refuse(self, subject, "shape", after_ids ? after_ids + 2 : cause.message);
    }
    self->physics->destroy_body(self->physics->self, body.id);
    self->solid_hull = shape->mesh;
    return true;
}

static bool add_outline(audit *self, const rtk_value *keys, const rtk_entity_def *def, uint32_t part_number) {
    if (!array_reserve(&MEMORY_LIBC, &self->outlines, (size_t)self->outlines.count + 1))
        return fail_for_memory(self->file->error);
    const bool has_controller = def->character || def->vehicle;
    outline *added = &self->outlines.items[self->outlines.count++];
    *added = (outline){.keys = keys,
                       .prefab = part_number ? (added - part_number)->keys : NULL,
                       .part_number = part_number,
                       .parent = def->parent,
                       .ends = {def->joint ? def->joint->a : 0, def->joint ? def->joint->b : 0},
                       .has_body = def->body != RTK_BODY_NONE || has_controller || def->water,
                       .is_dynamic = def->body == RTK_BODY_DYNAMIC || has_controller,
                       .is_mesh = def->shape.kind == RTK_SHAPE_MESH,
                       .is_height_field = def->shape.kind == RTK_SHAPE_HEIGHT_FIELD,
                       .has_joint = def->joint != NULL,
                       .is_solid = def->shape.kind != RTK_SHAPE_NONE || has_controller};
    /* A shape with no body is only drawn. */
    const bool is_solid_hull = def->shape.kind == RTK_SHAPE_HULL && (added->has_body || def->parent);
    return !is_solid_hull || def->shape.mesh == self->solid_hull || try_hull(self, added, &def->shape);
}

bool audit_entity(audit *self, const rtk_value *keys, const rtk_entity_def *def) {
    return add_outline(self, keys, def, 0);
}

bool audit_part(audit *self, const rtk_value *keys, const rtk_entity_def *def) {
    self->prefab_count++;
    return add_outline(self, keys, def, self->outlines.items[self->outlines.count - 1].part_number + 1);
}

bool audit_placed_parts(audit *self, const rtk_value *prefab) {
    for (uint32_t i = 0; prefab && i < self->prefab_count; i++) {
        const outline part = self->outlines.items[i];
        if (part.prefab == prefab && !array_push(&MEMORY_LIBC, &self->outlines, part))
            return fail_for_memory(self->file->error);
    }
    return true;
}

bool audit_prefab(audit *self, const rtk_value *keys, const rtk_entity_def *def) {
    self->prefab_count++;
    return audit_entity(self, keys, def);
}

static outline *outline_of(const audit *self, outline *namer, rtk_entity entity) {
    if (entity >= rtk_scene_part(0)) return namer - namer->part_number + (entity - rtk_scene_part(0));
    return &self->outlines.items[self->prefab_count + (entity - rtk_scene_entity(0))];
}

/* Null when its parents go too deep, or in a circle. */
static outline *root_of(const audit *self, outline *part) {
    for (int depth = 0; part->parent; depth++) {
        if (depth == MAX_DEPTH) return NULL;
        part = outline_of(self, part, part->parent);
    }
    return part;
}

/* A script may yet give it a child with a shape, or detach it. */
static void check_body(const audit *self, outline *subject) {
    if (subject->has_body && !subject->parent && !subject->is_solid)
        warn(self, subject, "body",
             "it has a body but no shape, so it neither falls nor collides; give it or a child a shape");
    if (subject->is_mesh && subject->parent && root_of(self, subject)->is_dynamic)
        warn(self, subject, "shape", "a dynamic body leaves out its child's triangle mesh; use a hull");
    if (subject->is_height_field && subject->parent && root_of(self, subject)->is_dynamic)
        warn(self, subject, "shape", "a dynamic body leaves out its child's height field; make the body kinematic");
}

static bool check_joint(const audit *self, outline *holder) {
    if (!holder->has_joint) return true;
    outline *a = holder->ends[0] ? outline_of(self, holder, holder->ends[0]) : holder;
    outline *b = holder->ends[1] ? outline_of(self, holder, holder->ends[1]) : NULL;
    if (a == b) return refuse(self, holder, "joint", "its joint has the same entity at both ends; change a or b");
    a = root_of(self, a);
    b = b ? root_of(self, b) : NULL;
    if (a == b) return warn(self, holder, "joint", "both ends of its joint are parts of one body, so it holds nothing");
    if (a->has_body && (!b || b->has_body)) return true;
    return warn(self, holder, "joint",
                "an end of its joint has no body, so it holds nothing; give it one, or leave out b for the world");
}

bool audit_finish(audit *self) {
    for (uint32_t i = 0; i < self->outlines.count; i++) {
        outline *part = &self->outlines.items[i], *root = root_of(self, part);
        if (!root) return refuse(self, part, "parent", "its parents form a circle, or go over 32 deep; take one out");
        /* A prefab with a parent gives that parent its shape once it is spawned. */
        root->is_solid |= part->is_solid;
    }
    const rtk_value *last = NULL;
    for (uint32_t i = 0; i < self->outlines.count; i++) {
        outline *subject = &self->outlines.items[i];
        /* A placed part was checked in its prefab, and a grid's copies are alike. */
        if ((subject->prefab && i >= self->prefab_count) || subject->keys == last) continue;
        last = subject->keys;
        check_body(self, subject);
        if (!check_joint(self, subject)) return false;
    }
    return true;
}

void audit_destroy(audit *self) {
    rtk_physics_destroy(self->physics);
    array_free(&MEMORY_LIBC, &self->outlines);
}

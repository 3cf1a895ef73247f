/* Finds the batch that draws a shape, making it the first time that it is needed. */
#include "window/catalog.h"

#include "log.h"
#include "window/models.h"

#include <stdlib.h>
#include <string.h>

static catalog_entry *add_entry(catalog *self) {
    if (self->count < CATALOG_MAX_ENTRIES) return &self->entries[self->count++];
    if (!self->warned_of_limit)
        log_print("", RTK_LOG_WARNING, "the window draws %d different meshes and models, and leaves out the rest",
                  CATALOG_MAX_ENTRIES);
    self->warned_of_limit = true;
    return NULL;
}

static batch *batch_of_model(catalog *self, const char *name) {
    for (uint32_t i = 0; i < self->count; i++)
        if (self->entries[i].model && strcmp(self->entries[i].model, name) == 0) return self->entries[i].parts;
    char *copy = strdup(name);
    catalog_entry *entry = copy ? add_entry(self) : NULL;
    if (!entry) {
        free(copy);
        return NULL;
    }
    rtk_error error;
    *entry = (catalog_entry){.model = copy, .parts = model_load(self->files, name, &error)};
    if (!entry->parts) log_print("", RTK_LOG_WARNING, "a model is drawn as its shape: %s", error.message);
    return entry->parts;
}

static geometry geometry_of(rtk_shape_kind kind, const rtk_shape *shape) {
    switch (kind) {
    case RTK_SHAPE_BOX: return geometry_box();
    case RTK_SHAPE_CYLINDER: return geometry_cylinder();
    case RTK_SHAPE_HULL: return geometry_hull(shape->mesh);
    case RTK_SHAPE_MESH: return geometry_mesh(shape->mesh);
    case RTK_SHAPE_HEIGHT_FIELD: return geometry_height_field(shape->height_field);
    default: return geometry_ball();
    }
}

static batch *batch_of_shape(catalog *self, const rtk_shape *shape) {
    const rtk_shape_kind kind = shape->kind == RTK_SHAPE_CAPSULE ? RTK_SHAPE_SPHERE : shape->kind;
    const rtk_mesh *mesh = shape->mesh;
    for (uint32_t i = 0; i < self->count; i++)
        if (self->entries[i].kind == kind && self->entries[i].mesh == mesh) return self->entries[i].parts;
    catalog_entry *entry = add_entry(self);
    if (!entry) return NULL;
    *entry = (catalog_entry){.kind = kind, .mesh = mesh, .parts = batch_create(geometry_of(kind, shape), mesh != NULL)};
    if (!entry->parts) log_print("", RTK_LOG_WARNING, "out of memory, so a shape isn't drawn");
    return entry->parts;
}

static void queue_shape(catalog *self, const rtk_shape *shape, instance *copy) {
    rtk_vec3 *scale = &copy->transform.scale;
    if (shape->kind == RTK_SHAPE_BOX) {
        *scale = (rtk_vec3){fabsf(scale->x) * shape->size.x / 2, fabsf(scale->y) * shape->size.y / 2,
                            fabsf(scale->z) * shape->size.z / 2};
        copy->pattern = PATTERN_BOX;
    } else if (shape->kind == RTK_SHAPE_SPHERE || shape->kind == RTK_SHAPE_CAPSULE) {
        const rtk_vec3 radii = {fabsf(scale->x) * shape->radius, fabsf(scale->y) * shape->radius,
                                fabsf(scale->z) * shape->radius};
        /* As in physics, a capsule stays round, and takes its length from Y. */
        const float reach = fabsf(scale->y) * (shape->radius + shape->half_height);
        const float radius = fminf(fmaxf(radii.x, radii.z), reach);
        *scale = shape->kind == RTK_SHAPE_CAPSULE ? (rtk_vec3){radius, radius, radius} : radii;
        copy->stretch = shape->kind == RTK_SHAPE_CAPSULE ? reach - radius : 0;
        copy->pattern = shape->kind == RTK_SHAPE_CAPSULE ? PATTERN_CAPSULE : PATTERN_BALL;
    } else if (shape->kind == RTK_SHAPE_CYLINDER) {
        const float radius = fmaxf(fabsf(scale->x), fabsf(scale->z)) * shape->radius;
        *scale = (rtk_vec3){radius, fabsf(scale->y) * shape->half_height, radius};
    } else if (shape->kind == RTK_SHAPE_NONE || !shape->mesh) {
        return;
    } else if (shape->kind == RTK_SHAPE_HEIGHT_FIELD) {
        *scale = (rtk_vec3){scale->x * shape->size.x, scale->y * shape->size.y, scale->z * shape->size.z};
    }
    batch_queue(batch_of_shape(self, shape), copy);
}

void catalog_queue(catalog *self, const drawn_shape *drawn) {
    static const rtk_shape STAND_IN = {.kind = RTK_SHAPE_BOX, .size = {0.5F, 0.5F, 0.5F}};
    instance copy = {.transform = drawn->transform, .finish = (float)drawn->finish};
    for (int i = 0; i < 4; i++) copy.color[i] = (uint8_t)(drawn->color >> (24 - 8 * i));
    const bool has_model = drawn->model && drawn->model[0];
    batch *model = has_model && self->files ? batch_of_model(self, drawn->model) : NULL;
    if (model)
        batch_queue(model, &copy);
    else
        queue_shape(self, has_model && drawn->shape.kind == RTK_SHAPE_NONE ? &STAND_IN : &drawn->shape, &copy);
}

void catalog_forget_meshes(catalog *self) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->entries[i].mesh)
            batch_destroy(self->entries[i].parts);
        else
            self->entries[kept++] = self->entries[i];
    }
    self->count = kept;
}

void catalog_destroy(catalog *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        batch_destroy(self->entries[i].parts);
        free(self->entries[i].model);
    }
    self->count = 0;
}

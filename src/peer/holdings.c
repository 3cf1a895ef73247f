/* What a peer uses but the game owns. */
#include "peer/holdings.h"

#include "link/transport.h"
#include "physics/bodies.h"
#include "world/scene.h"

void holdings_take(holdings *self, const rtk_peer_def *def) {
    self->schema = schema_hold(def->schema);
    self->scenes[0] = scene_hold(def->scene);
    self->physics = backend_hold(def->physics);
    self->transport = def->transport ? transport_hold(def->transport) : NULL;
}

void holdings_set_scenes(holdings *self, const rtk_scene *const scenes[HELD_SCENES]) {
    if (memcmp(self->scenes, scenes, sizeof self->scenes) == 0) return;
    for (int i = 0; i < HELD_SCENES; i++) (void)scene_hold(scenes[i]);
    for (int i = 0; i < HELD_SCENES; i++) {
        scene_release(self->scenes[i]);
        self->scenes[i] = scenes[i];
    }
}

static bool schemas_equal(const rtk_allocator *allocator, const rtk_schema *a, const rtk_schema *b) {
    byte_writer first = writer_growing(allocator), second = writer_growing(allocator);
    schema_write(a, &first);
    schema_write(b, &second);
    const bool equal = !first.failed && !second.failed && first.size == second.size &&
                       memcmp(first.data, second.data, first.size) == 0;
    writer_free(&first);
    writer_free(&second);
    return equal;
}

rtk_schema *holdings_adopt(holdings *self, const rtk_allocator *allocator, rtk_schema *schema) {
    rtk_schema *known = NULL;
    for (uint32_t i = 0; i < self->adopted.count && !known; i++)
        if (schemas_equal(allocator, self->adopted.items[i], schema)) known = self->adopted.items[i];
    if (!known && array_push(allocator, &self->adopted, schema)) return schema;
    rtk_schema_destroy(schema);
    return known;
}

void holdings_release(holdings *self, const rtk_allocator *allocator) {
    if (self->transport) transport_release(self->transport);
    backend_release(self->physics);
    for (int i = 0; i < HELD_SCENES; i++) scene_release(self->scenes[i]);
    schema_release(self->schema);
    for (uint32_t i = 0; i < self->adopted.count; i++) rtk_schema_destroy(self->adopted.items[i]);
    array_free(allocator, &self->adopted);
}

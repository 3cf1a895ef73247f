/* Turns what a peer draws into a recording's frames. */
#include "recording/frame_encoder.h"

#include "recording/digest.h"

#include <retick/draw.h>

frame_encoder frame_encoder_make(void) {
    const byte_writer empty = writer_growing(&MEMORY_LIBC);
    return (frame_encoder){.frame = empty, .appearance = empty, .mesh = empty};
}

static void write_mesh(byte_writer *body, const rtk_mesh *mesh) {
    write_varint(body, mesh->vertex_count);
    write_varint(body, mesh->index_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) write_vec3(body, mesh->vertices[i]);
    for (uint32_t i = 0; i < mesh->index_count; i++) write_varint(body, mesh->indices[i]);
}

static void write_height_field(byte_writer *body, const rtk_height_field *field) {
    write_varint(body, field->columns);
    write_varint(body, field->rows);
    for (uint32_t i = 0; i < field->columns * field->rows; i++) write_f32(body, field->heights[i]);
}

/* Gives the number of the shape's mesh or height field, from 1, and appends that to `out` unless an equal one has been
 * written. */
static uint64_t mesh_number(frame_encoder *self, const rtk_shape *shape, byte_writer *out) {
    if (!shape->mesh) return 0;
    byte_writer *body = &self->mesh;
    body->size = 0;
    if (shape->height_field)
        write_height_field(body, shape->height_field);
    else
        write_mesh(body, shape->mesh);
    const uint64_t hash = digest_bytes(0, body->data, body->size);
    for (uint32_t i = 0; i < self->mesh_hashes.count; i++)
        if (self->mesh_hashes.items[i] == hash) return i + 1;
    out->failed |= !array_push(&MEMORY_LIBC, &self->mesh_hashes, hash);
    record_put(out, shape->height_field ? RECORD_HEIGHT_FIELD : RECORD_MESH, body);
    return self->mesh_hashes.count;
}

/* Fills `self->appearance`. Its hash takes the mesh by address, so that no frame reads a mesh that it already has. */
static uint64_t describe(frame_encoder *self, const rtk_entity_def *def) {
    byte_writer *appearance = &self->appearance;
    appearance->size = 0;
    write_text(appearance, def->name && def->name[0] ? def->name : def->prefab);
    write_text(appearance, def->prefab);
    write_text(appearance, def->model);
    write_varint(appearance, def->owner);
    write_u32(appearance, def->color);
    write_u8(appearance, def->body);
    write_u8(appearance, def->sensor);
    write_u8(appearance, def->shape.kind);
    const rtk_shape *shape = &def->shape;
    write_vec3(appearance, shape->size);
    write_f32(appearance, shape->radius);
    write_f32(appearance, shape->half_height);
    const rtk_mesh none = {0};
    const uint64_t hash = digest_bytes(0, appearance->data, appearance->size);
    if (shape->height_field) return digest_bytes(hash, shape->height_field, sizeof *shape->height_field);
    return digest_bytes(hash, shape->mesh ? shape->mesh : &none, sizeof none);
}

static void end_coasting(frame_encoder *self) {
    if (self->coasting > 0) write_varint(&self->frame, self->coasting << 2 | STEP_COAST);
    self->coasting = 0;
}

static void put_step(frame_encoder *self, list_step step, uint64_t argument) {
    end_coasting(self);
    write_varint(&self->frame, argument << 2 | step);
}

static void put_move(frame_encoder *self, pose_track *motion, const uint64_t *words) {
    uint64_t misses[POSE_WORDS], mask = 0;
    for (size_t i = 0; i < POSE_WORDS; i++) {
        misses[i] = words[i] - motion->words[i] - motion->changes[i];
        mask |= (uint64_t)(misses[i] != 0) << i;
        motion->changes[i] += misses[i];
        motion->words[i] = words[i];
    }
    if (mask == 0)
        self->coasting++;
    else
        put_step(self, STEP_MOVE, mask);
    for (size_t i = 0; i < POSE_WORDS; i++)
        if (misses[i]) write_signed(&self->frame, (int64_t)misses[i]);
}

/* Writes the steps that turn the last frame's entities into this one's. Both lists ascend by handle. An entity whose
 * appearance has changed is dropped and added again. */
static void put_entities(frame_encoder *self, rtk_peer *peer, byte_writer *out) {
    const encoded_entity *old = self->entities.items;
    const size_t old_count = self->entities.count;
    size_t at = 0;
    for (size_t i = 0; i < self->drawn.entities.count; i++) {
        const drawn_entity *seen = &self->drawn.entities.items[i];
        rtk_entity_def def;
        if (rtk_describe_drawn(peer, seen->entity, &def, sizeof def) != RTK_OK) def = (rtk_entity_def){0};
        encoded_entity next = {.entity = seen->entity, .appearance_hash = describe(self, &def)};
        uint64_t words[POSE_WORDS];
        pose_to_words(&seen->pose, words);
        for (; at < old_count && (old[at].entity < next.entity ||
                                  (old[at].entity == next.entity && old[at].appearance_hash != next.appearance_hash));
             at++)
            put_step(self, STEP_DROP, 1);
        if (at < old_count && old[at].entity == next.entity) {
            next.motion = old[at++].motion;
            put_move(self, &next.motion, words);
        } else {
            put_step(self, STEP_ADD, mesh_number(self, &def.shape, out));
            write_varint(&self->frame, next.entity);
            write_bytes(&self->frame, self->appearance.data, self->appearance.size);
            for (size_t word = 0; word < POSE_WORDS; word++) write_signed(&self->frame, (int64_t)words[word]);
            memcpy(next.motion.words, words, sizeof words);
        }
        out->failed |= !array_push(&MEMORY_LIBC, &self->next_entities, next);
    }
    end_coasting(self);
}

void frame_encoder_frame(frame_encoder *self, rtk_peer *peer, double now, byte_writer *out) {
    rtk_world *world = rtk_peer_world(peer);
    const bool is_collected = drawn_frame_collect(&self->drawn, peer);
    const rtk_client_id player = rtk_local_client(peer, 0);
    self->frame.size = self->next_entities.count = 0;
    write_f64(&self->frame, now);
    write_u64(&self->frame, self->drawn.hash);
    write_varint(&self->frame, player ? rtk_avatar(world, player) : 0);
    put_entities(self, peer, out);
    record_put(out, RECORD_FRAME, &self->frame);
    out->failed |= !is_collected || self->appearance.failed;
    const encoded_entities spare = self->entities;
    self->entities = self->next_entities;
    self->next_entities = spare;
}

void frame_encoder_destroy(frame_encoder *self) {
    array_free(&MEMORY_LIBC, &self->drawn.entities);
    array_free(&MEMORY_LIBC, &self->entities);
    array_free(&MEMORY_LIBC, &self->next_entities);
    array_free(&MEMORY_LIBC, &self->mesh_hashes);
    writer_free(&self->frame);
    writer_free(&self->appearance);
    writer_free(&self->mesh);
}

/* Turns what a peer draws into a recording's frames. */
#include "recording/frame_encoder.h"

#include "recording/digest.h"

#include <retick/entity.h>

#include <stdlib.h>
#include <string.h>

typedef struct member {
    rtk_entity entity;
    uint64_t look_hash;
    track motion;
} member;

void frame_encoder_record(buffer *out, record_kind kind, const buffer *body) {
    put_fixed(out, kind, 1);
    put_var(out, body->size);
    put_bytes(out, body->data, body->size);
    out->failed |= body->failed;
}

/* Meshes count from 1. Equal ones are written once. */
static uint64_t mesh_number(frame_encoder *self, const rtk_mesh *mesh, buffer *out) {
    if (!mesh) return 0;
    buffer *body = &self->mesh;
    body->size = 0;
    put_var(body, mesh->vertex_count);
    put_var(body, mesh->index_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        put_float(body, mesh->vertices[i].x);
        put_float(body, mesh->vertices[i].y);
        put_float(body, mesh->vertices[i].z);
    }
    for (uint32_t i = 0; i < mesh->index_count; i++) put_var(body, mesh->indices[i]);
    const uint64_t hash = digest_bytes(0, body->data, body->size);
    const size_t count = self->mesh_hashes.size / sizeof hash;
    for (size_t i = 0; i < count; i++)
        if (memcmp(self->mesh_hashes.data + i * sizeof hash, &hash, sizeof hash) == 0) return i + 1;
    put_bytes(&self->mesh_hashes, &hash, sizeof hash);
    frame_encoder_record(out, RECORD_MESH, body);
    return count + 1;
}

/* Fills `self->look`. Its hash takes the mesh by address, so that no frame reads a mesh that it already has. */
static uint64_t describe(frame_encoder *self, const rtk_entity_def *def) {
    buffer *look = &self->look;
    look->size = 0;
    put_text(look, def->name && def->name[0] ? def->name : def->prefab);
    put_text(look, def->prefab);
    put_text(look, def->model);
    put_var(look, def->owner);
    put_fixed(look, def->color, 4);
    put_fixed(look, def->body, 1);
    put_fixed(look, def->sensor, 1);
    put_fixed(look, def->shape.kind, 1);
    const rtk_shape *shape = &def->shape;
    const float sizes[] = {shape->size.x, shape->size.y, shape->size.z, shape->radius, shape->half_height};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) put_float(look, sizes[i]);
    const rtk_mesh none = {0};
    return digest_bytes(digest_bytes(0, look->data, look->size), shape->mesh ? shape->mesh : &none, sizeof none);
}

static void end_coasting(frame_encoder *self) {
    if (self->coasting > 0) put_var(&self->frame, self->coasting << 2 | STEP_COAST);
    self->coasting = 0;
}

static void put_step(frame_encoder *self, list_step step, uint64_t argument) {
    end_coasting(self);
    put_var(&self->frame, argument << 2 | step);
}

static void put_signed(buffer *out, uint64_t value) { put_var(out, value << 1 ^ (0 - (value >> 63))); }

static void put_move(frame_encoder *self, track *motion, const uint64_t *words) {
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
        if (misses[i]) put_signed(&self->frame, misses[i]);
}

static void put_cast(frame_encoder *self, rtk_world *world, buffer *out) {
    const member *old = (const void *)self->cast.data;
    const size_t old_count = self->cast.size / sizeof *old;
    size_t at = 0;
    for (size_t i = 0; i < self->drawn.count; i++) {
        const drawn_entity *seen = &self->drawn.seen[i];
        rtk_entity_def def;
        if (rtk_describe(world, seen->entity, &def, sizeof def) != RTK_OK) def = (rtk_entity_def){0};
        member now = {.entity = seen->entity, .look_hash = describe(self, &def)};
        uint64_t words[POSE_WORDS];
        pose_to_words(&seen->pose, words);
        for (; at < old_count &&
               (old[at].entity < now.entity || (old[at].entity == now.entity && old[at].look_hash != now.look_hash));
             at++)
            put_step(self, STEP_DROP, 1);
        if (at < old_count && old[at].entity == now.entity) {
            now.motion = old[at++].motion;
            put_move(self, &now.motion, words);
        } else {
            put_step(self, STEP_ADD, mesh_number(self, def.shape.mesh, out));
            put_var(&self->frame, now.entity);
            put_bytes(&self->frame, self->look.data, self->look.size);
            for (size_t word = 0; word < POSE_WORDS; word++) put_signed(&self->frame, words[word]);
            memcpy(now.motion.words, words, sizeof words);
        }
        put_bytes(&self->next_cast, &now, sizeof now);
    }
    end_coasting(self);
}

void frame_encoder_frame(frame_encoder *self, rtk_peer *peer, double now, buffer *out) {
    rtk_world *world = rtk_peer_world(peer);
    const bool is_counted = drawn_frame_collect(&self->drawn, peer);
    const rtk_client_id player = rtk_local_client(peer, 0);
    uint64_t time_bits;
    memcpy(&time_bits, &now, sizeof now);
    self->frame.size = self->next_cast.size = 0;
    put_fixed(&self->frame, time_bits, sizeof time_bits);
    put_fixed(&self->frame, self->drawn.hash, sizeof self->drawn.hash);
    put_var(&self->frame, player ? rtk_avatar(world, player) : 0);
    put_cast(self, world, out);
    frame_encoder_record(out, RECORD_FRAME, &self->frame);
    out->failed |= !is_counted || self->next_cast.failed || self->look.failed || self->mesh_hashes.failed;
    const buffer spare = self->cast;
    self->cast = self->next_cast;
    self->next_cast = spare;
}

void frame_encoder_destroy(frame_encoder *self) {
    buffer *const owned[] = {&self->drawn.storage, &self->cast, &self->next_cast, &self->mesh_hashes,
                             &self->frame,         &self->look, &self->mesh};
    for (size_t i = 0; i < sizeof owned / sizeof(buffer *); i++) free(owned[i]->data);
}

/* Reads a recording, a frame at a time. */
#include "recording/reader.h"

#include "text.h"

#include <zlib.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Deflate can't do better, so a header can't ask for more memory than its block could fill. */
enum { BEST_RATIO = 1032, READ_BYTES = 1 << 16 };
static const double LAST_SECOND = 1e10;

bool reader_open(reader *self, FILE *file, const char *name, rtk_error *error) {
    *self = (reader){.file = file, .name = name, .next_offset = FILE_HEADER_BYTES};
    uint8_t header[FILE_HEADER_BYTES];
    if (fread(header, sizeof header, 1, file) != 1 || memcmp(header, RECORDING_MAGIC, MAGIC_BYTES) != 0)
        return fail(error, "%s isn't a recording; give a file that --record wrote", name);
    const uint64_t version = take_fixed(&(cursor){header + MAGIC_BYTES, 4, false}, 4);
    return version == RECORDING_VERSION ||
           fail(error, "%s has format version %" PRIu64 ", and this release reads version %d; use a newer retick", name,
                version, RECORDING_VERSION);
}

static read_outcome damaged(const reader *self, const char *what, rtk_error *error) {
    fail(error,
         "%s is damaged in the block at byte %" PRIu64 ": %s. Only the %" PRIu64 " frames before that can be played",
         self->name, self->block_offset, what, self->frames);
    return READ_FAILED;
}

static read_outcome short_read(const reader *self, rtk_error *error) {
    if (!ferror(self->file)) return READ_CUT;
    error_write(error, RTK_IO, "can't read %s: %s", self->name, strerror(errno));
    return READ_FAILED;
}

static read_outcome no_memory(rtk_error *error) {
    fail_for_memory(error);
    return READ_FAILED;
}

static read_outcome read_block(reader *self, rtk_error *error) {
    uint8_t header[BLOCK_HEADER_BYTES];
    self->block_offset = self->next_offset;
    if (fread(header, sizeof header, 1, self->file) != 1) return short_read(self, error);
    cursor in = {header, sizeof header, false};
    const uint64_t packed_size = take_fixed(&in, 4), size = take_fixed(&in, 4);
    if (take_fixed(&in, 4) != crc32(0, header, 8) || size == 0 || size > MAX_BLOCK_BYTES ||
        size > packed_size * BEST_RATIO)
        return damaged(self, "its header is wrong", error);
    for (self->packed.size = 0; self->packed.size < packed_size;) {
        const size_t left = (size_t)packed_size - self->packed.size, part = left < READ_BYTES ? left : READ_BYTES;
        void *space = buffer_grow(&self->packed, part);
        if (!space) return no_memory(error);
        if (fread(space, part, 1, self->file) != 1) return short_read(self, error);
    }
    self->block.size = 0;
    if (!buffer_grow(&self->block, (size_t)size)) return no_memory(error);
    uLongf unpacked = size;
    if (uncompress(self->block.data, &unpacked, self->packed.data, packed_size) != Z_OK || unpacked != size)
        return damaged(self, "it doesn't match its checksum", error);
    self->next_offset += sizeof header + packed_size;
    self->unread = (cursor){self->block.data, (size_t)size, false};
    return READ_FRAME;
}

static bool read_mesh(reader *self, cursor *in) {
    const uint64_t vertex_count = take_var(in), index_count = take_var(in);
    if (vertex_count == 0 || vertex_count > in->size / sizeof(rtk_vec3) || index_count > in->size ||
        index_count % 3 != 0)
        return false;
    rtk_mesh *mesh = malloc(sizeof *mesh + vertex_count * sizeof(rtk_vec3) + index_count * sizeof(uint32_t));
    rtk_mesh **slot = mesh ? (rtk_mesh **)buffer_grow(&self->meshes, sizeof(rtk_mesh *)) : NULL;
    if (!slot) {
        free(mesh);
        self->meshes.failed = true;
        return false;
    }
    *slot = mesh;
    rtk_vec3 *vertices = (void *)(mesh + 1);
    uint32_t *indices = (void *)(vertices + vertex_count);
    *mesh = (rtk_mesh){vertices, indices, (uint32_t)vertex_count, (uint32_t)index_count};
    for (size_t i = 0; i < vertex_count; i++) {
        vertices[i].x = take_float(in);
        vertices[i].y = take_float(in);
        vertices[i].z = take_float(in);
    }
    for (size_t i = 0; i < index_count; i++) {
        const uint64_t index = take_var(in);
        in->failed |= index >= vertex_count;
        indices[i] = (uint32_t)index;
    }
    return !in->failed;
}

static uint64_t take_signed(cursor *in) {
    const uint64_t value = take_var(in);
    return value >> 1 ^ (0 - (value & 1));
}

static bool add_actor(reader *self, cursor *in, uint64_t mesh) {
    actor added = {.entity = take_var(in)};
    take_text(in, added.name, sizeof added.name);
    take_text(in, added.prefab, sizeof added.prefab);
    take_text(in, added.model, sizeof added.model);
    added.owner = (rtk_client_id)take_var(in);
    added.color = (uint32_t)take_fixed(in, 4);
    const uint64_t body = take_fixed(in, 1), sensor = take_fixed(in, 1), kind = take_fixed(in, 1);
    rtk_shape *shape = &added.shape;
    float *const sizes[] = {&shape->size.x, &shape->size.y, &shape->size.z, &shape->radius, &shape->half_height};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) *sizes[i] = take_float(in);
    for (size_t i = 0; i < POSE_WORDS; i++) added.motion.words[i] = take_signed(in);
    if (body > RTK_BODY_DYNAMIC || kind > RTK_SHAPE_MESH || mesh > self->meshes.size / sizeof(rtk_mesh *) ||
        (kind >= RTK_SHAPE_HULL && mesh == 0) || self->next_cast.size / sizeof added >= MAX_ACTORS)
        return false;
    added.body = (rtk_body_type)body;
    added.sensor = sensor != 0;
    shape->kind = (rtk_shape_kind)kind;
    if (mesh > 0) shape->mesh = ((rtk_mesh **)self->meshes.data)[mesh - 1];
    put_bytes(&self->next_cast, &added, sizeof added);
    return true;
}

static void move_actor(reader *self, const actor *old, cursor *in, uint64_t mask) {
    actor *moved = buffer_grow(&self->next_cast, sizeof *moved);
    if (!moved) return;
    *moved = *old;
    for (size_t i = 0; i < POSE_WORDS; i++) {
        if (mask >> i & 1) moved->motion.changes[i] += take_signed(in);
        moved->motion.words[i] += moved->motion.changes[i];
    }
}

static bool read_frame(reader *self, cursor *in) {
    const uint64_t time_bits = take_fixed(in, 8), pose_hash = take_fixed(in, 8), avatar = take_var(in);
    double seconds;
    memcpy(&seconds, &time_bits, sizeof seconds);
    if (!(seconds >= self->seconds && seconds <= LAST_SECOND)) return false;
    self->next_cast.size = 0;
    for (size_t at = 0; in->size > 0 && !in->failed;) {
        const uint64_t head = take_var(in), step = head & 3, argument = head >> 2;
        const uint64_t used = step == STEP_ADD ? 0 : step == STEP_MOVE ? 1 : argument;
        if (used > self->actor_count - at || (step == STEP_ADD && !add_actor(self, in, argument))) return false;
        for (size_t i = 0; step != STEP_DROP && i < used; i++)
            move_actor(self, &self->actors[at + i], in, step == STEP_MOVE ? argument : 0);
        at += (size_t)used;
    }
    if (in->failed || self->next_cast.failed) return false;
    const buffer spare = self->cast;
    self->cast = self->next_cast;
    self->next_cast = spare;
    self->actors = (const void *)self->cast.data;
    self->actor_count = self->cast.size / sizeof(actor);
    self->seconds = seconds;
    self->pose_hash = pose_hash;
    self->avatar = avatar;
    self->frames++;
    return true;
}

read_outcome reader_next(reader *self, rtk_error *error) {
    self->records = (cursor){0};
    const read_outcome fetched = self->unread.size == 0 ? read_block(self, error) : READ_FRAME;
    if (fetched != READ_FRAME) return fetched;
    const cursor start = self->unread;
    while (self->unread.size > 0) {
        const uint64_t kind = take_fixed(&self->unread, 1);
        cursor body = take_bytes(&self->unread, take_var(&self->unread));
        if (body.failed) break;
        if (kind == RECORD_END) return READ_END;
        if ((kind == RECORD_MESH && !read_mesh(self, &body)) || (kind == RECORD_FRAME && !read_frame(self, &body)))
            break;
        if (kind != RECORD_FRAME) continue;
        self->records = (cursor){start.data, start.size - self->unread.size, false};
        return READ_FRAME;
    }
    return self->meshes.failed || self->next_cast.failed ? no_memory(error)
                                                         : damaged(self, "a record is malformed", error);
}

void reader_close(reader *self) {
    for (size_t i = 0; i < self->meshes.size / sizeof(rtk_mesh *); i++) free(((rtk_mesh **)self->meshes.data)[i]);
    buffer *const owned[] = {&self->packed, &self->block, &self->cast, &self->next_cast, &self->meshes};
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]->data);
    *self = (reader){0};
}

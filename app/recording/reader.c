/* Reads a recording, a frame at a time. */
#include "recording/reader.h"

#include "text.h"

#include <zlib.h>

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Deflate can't do better, so a header can't ask for more memory than its block could fill. */
enum { BEST_RATIO = 1032, READ_BYTES = 1 << 16 };
static const double LAST_SECOND = 1e10;

bool recording_open(recording_reader *self, FILE *file, const char *name, rtk_error *error) {
    *self = (recording_reader){.file = file, .name = name, .next_offset = FILE_HEADER_BYTES};
    self->packed = self->block = writer_growing(&MEMORY_LIBC);
    uint8_t header[FILE_HEADER_BYTES];
    if (fread(header, sizeof header, 1, file) != 1 || memcmp(header, RECORDING_MAGIC, MAGIC_BYTES) != 0)
        return fail(error, "%s isn't a recording; give a file that --record wrote", name);
    const uint64_t version = read_u32(&(byte_reader){.data = header + MAGIC_BYTES, .size = 4});
    return version == RECORDING_VERSION ||
           fail(error, "%s has format version %" PRIu64 ", and this release reads version %d; use a newer retick", name,
                version, RECORDING_VERSION);
}

static read_outcome damaged(const recording_reader *self, const char *what, rtk_error *error) {
    fail(error,
         "%s is damaged in the block at byte %" PRIu64 ": %s. Only the %" PRIu64 " frames before that can be played",
         self->name, self->block_offset, what, self->frames);
    return READ_FAILED;
}

static read_outcome short_read(const recording_reader *self, rtk_error *error) {
    if (!ferror(self->file)) return READ_CUT;
    error_write(error, RTK_IO, "can't read %s: %s", self->name, strerror(errno));
    return READ_FAILED;
}

static read_outcome no_memory(rtk_error *error) {
    fail_for_memory(error);
    return READ_FAILED;
}

/* Unpacks the next block into `unread`, and gives READ_FRAME if it could. */
static read_outcome read_block(recording_reader *self, rtk_error *error) {
    uint8_t header[BLOCK_HEADER_BYTES];
    self->block_offset = self->next_offset;
    if (fread(header, sizeof header, 1, self->file) != 1) return short_read(self, error);
    byte_reader in = reader_on(header, sizeof header);
    const uint64_t packed_size = read_u32(&in), size = read_u32(&in);
    if (read_u32(&in) != crc32(0, header, 8) || size == 0 || size > MAX_BLOCK_BYTES || size > packed_size * BEST_RATIO)
        return damaged(self, "its header is wrong", error);
    for (self->packed.size = 0; self->packed.size < packed_size;) {
        const size_t left = (size_t)packed_size - self->packed.size, part = left < READ_BYTES ? left : READ_BYTES;
        void *space = write_space(&self->packed, part);
        if (!space) return no_memory(error);
        if (fread(space, part, 1, self->file) != 1) return short_read(self, error);
    }
    self->block.size = 0;
    if (!write_space(&self->block, (size_t)size)) return no_memory(error);
    uLongf unpacked = size;
    if (uncompress(self->block.data, &unpacked, self->packed.data, packed_size) != Z_OK || unpacked != size)
        return damaged(self, "it doesn't match its checksum", error);
    self->next_offset += sizeof header + packed_size;
    self->unread = reader_on(self->block.data, (size_t)size);
    return READ_FRAME;
}

static bool read_mesh(recording_reader *self, byte_reader *in) {
    const uint64_t vertex_count = read_varint(in), index_count = read_varint(in);
    if (vertex_count == 0 || vertex_count > reader_left(in) / sizeof(rtk_vec3) || index_count > reader_left(in) ||
        index_count % 3 != 0)
        return false;
    rtk_mesh *mesh = malloc(sizeof *mesh + vertex_count * sizeof(rtk_vec3) + index_count * sizeof(uint32_t));
    if (!mesh || !array_push(&MEMORY_LIBC, &self->meshes, mesh)) {
        free(mesh);
        self->out_of_memory = true;
        return false;
    }
    rtk_vec3 *vertices = (void *)(mesh + 1);
    uint32_t *indices = (void *)(vertices + vertex_count);
    *mesh = (rtk_mesh){vertices, indices, (uint32_t)vertex_count, (uint32_t)index_count};
    for (size_t i = 0; i < vertex_count; i++) {
        vertices[i].x = read_finite(in);
        vertices[i].y = read_finite(in);
        vertices[i].z = read_finite(in);
    }
    for (size_t i = 0; i < index_count; i++) {
        const uint64_t index = read_varint(in);
        in->failed |= index >= vertex_count;
        indices[i] = (uint32_t)index;
    }
    return !in->failed;
}

/* As the world gives one: an empty mesh, by whose address the window knows it. */
typedef struct recorded_field {
    rtk_mesh empty;
    rtk_height_field field;
    float heights[];
} recorded_field;

static bool read_height_field(recording_reader *self, byte_reader *in) {
    const uint32_t columns = read_count(in, RTK_MAX_HEIGHT_FIELD_SIDE),
                   rows = read_count(in, RTK_MAX_HEIGHT_FIELD_SIDE);
    const size_t count = (size_t)columns * rows;
    if (columns < 2 || rows < 2 || count > reader_left(in) / sizeof(float)) return false;
    recorded_field *made = calloc(1, sizeof *made + count * sizeof(float));
    if (!made || !array_push(&MEMORY_LIBC, &self->meshes, &made->empty)) {
        free(made);
        self->out_of_memory = true;
        return false;
    }
    made->field = (rtk_height_field){made->heights, columns, rows};
    for (size_t i = 0; i < count; i++) {
        made->heights[i] = read_f32(in);
        in->failed |= isinf(made->heights[i]) != 0;
    }
    return !in->failed;
}

/* False when the shape needs a mesh or a height field, and that number is none. */
static bool attach_mesh(const recording_reader *self, rtk_shape *shape, uint64_t number) {
    if (number > self->meshes.count) return false;
    shape->mesh = number > 0 ? self->meshes.items[number - 1] : NULL;
    const bool is_field = shape->mesh && shape->mesh->vertex_count == 0;
    if (is_field) shape->height_field = &((const recorded_field *)shape->mesh)->field;
    if (shape->kind == RTK_SHAPE_HULL || shape->kind == RTK_SHAPE_MESH) return shape->mesh && !is_field;
    return is_field == (shape->kind == RTK_SHAPE_HEIGHT_FIELD);
}

static bool add_entity(recording_reader *self, byte_reader *in, uint64_t mesh) {
    recorded_entity added = {.entity = read_varint(in)};
    read_cut_text(in, added.name, sizeof added.name);
    read_cut_text(in, added.prefab, sizeof added.prefab);
    read_cut_text(in, added.model, sizeof added.model);
    added.owner = (rtk_client_id)read_varint(in);
    added.color = (uint32_t)read_u32(in);
    const uint64_t body = read_u8(in), sensor = read_u8(in), kind = read_u8(in);
    rtk_shape *shape = &added.shape;
    float *const sizes[] = {&shape->size.x, &shape->size.y, &shape->size.z, &shape->radius, &shape->half_height};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) *sizes[i] = read_finite(in);
    for (size_t i = 0; i < POSE_WORDS; i++) added.motion.words[i] = (uint64_t)read_signed(in);
    if (body > RTK_BODY_DYNAMIC || kind > RTK_SHAPE_HEIGHT_FIELD || self->next_entities.count >= MAX_FRAME_ENTITIES)
        return false;
    added.body = (rtk_body_type)body;
    added.sensor = sensor != 0;
    shape->kind = (rtk_shape_kind)kind;
    if (!attach_mesh(self, shape, mesh)) return false;
    self->out_of_memory |= !array_push(&MEMORY_LIBC, &self->next_entities, added);
    return true;
}

static void move_entity(recording_reader *self, const recorded_entity *old, byte_reader *in, uint64_t mask) {
    self->out_of_memory |= !array_push(&MEMORY_LIBC, &self->next_entities, *old);
    if (self->out_of_memory) return;
    recorded_entity *moved = &self->next_entities.items[self->next_entities.count - 1];
    for (size_t i = 0; i < POSE_WORDS; i++) {
        if (mask >> i & 1) moved->motion.changes[i] += (uint64_t)read_signed(in);
        moved->motion.words[i] += moved->motion.changes[i];
    }
}

/* Builds the frame's entities beside the last one's, which stay if it is malformed. */
static bool read_frame(recording_reader *self, byte_reader *in) {
    const double seconds = read_f64(in);
    const uint64_t pose_hash = read_u64(in), avatar = read_varint(in);
    if (!(seconds >= self->seconds && seconds <= LAST_SECOND)) return false;
    self->next_entities.count = 0;
    for (size_t at = 0; reader_left(in) > 0;) {
        const uint64_t head = read_varint(in), step = head & 3, argument = head >> 2;
        const uint64_t used = step == STEP_ADD ? 0 : step == STEP_MOVE ? 1 : argument;
        if (used > self->entities.count - at || (step == STEP_ADD && !add_entity(self, in, argument))) return false;
        for (size_t i = 0; step != STEP_DROP && i < used; i++)
            move_entity(self, &self->entities.items[at + i], in, step == STEP_MOVE ? argument : 0);
        at += (size_t)used;
    }
    if (in->failed || self->out_of_memory) return false;
    const recorded_entities spare = self->entities;
    self->entities = self->next_entities;
    self->next_entities = spare;
    self->seconds = seconds;
    self->pose_hash = pose_hash;
    self->avatar = avatar;
    self->frames++;
    return true;
}

read_outcome recording_next(recording_reader *self, rtk_error *error) {
    self->records = (byte_reader){0};
    const read_outcome fetched = reader_left(&self->unread) == 0 ? read_block(self, error) : READ_FRAME;
    if (fetched != READ_FRAME) return fetched;
    const uint32_t start = self->unread.at;
    while (reader_left(&self->unread) > 0) {
        const uint64_t kind = read_u8(&self->unread);
        byte_reader body = read_blob(&self->unread);
        if (body.failed) break;
        if (kind == RECORD_END) return READ_END;
        if ((kind == RECORD_MESH && !read_mesh(self, &body)) || (kind == RECORD_FRAME && !read_frame(self, &body)))
            break;
        if (kind == RECORD_HEIGHT_FIELD && !read_height_field(self, &body)) break;
        if (kind != RECORD_FRAME) continue;
        self->records = reader_on(self->unread.data + start, self->unread.at - start);
        return READ_FRAME;
    }
    return self->out_of_memory ? no_memory(error) : damaged(self, "a record is malformed", error);
}

void recording_close(recording_reader *self) {
    for (uint32_t i = 0; i < self->meshes.count; i++) free(self->meshes.items[i]);
    array_free(&MEMORY_LIBC, &self->meshes);
    array_free(&MEMORY_LIBC, &self->entities);
    array_free(&MEMORY_LIBC, &self->next_entities);
    writer_free(&self->packed);
    writer_free(&self->block);
    *self = (recording_reader){0};
}

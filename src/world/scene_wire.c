/* A scene as bytes, and where two scenes differ. */
#include "base/error.h"
#include "base/hash.h"
#include "world/scene.h"

#include <stdio.h>

enum { DIGEST_PARTS = 512 };

static rtk_result read_entry(rtk_scene *self, bool is_prefab, byte_reader *in, rtk_error *error) {
    char prefab[RTK_MAX_NAME + 1];
    if (is_prefab) read_text(in, prefab, sizeof prefab);
    record_buffer buffer;
    recipe made = {.state = &buffer.record, .priority = 1};
    const rtk_result result = recipe_read(&made, in, self->schema, &self->assets, error);
    return result != RTK_OK ? result : scene_keep(self, is_prefab ? prefab : NULL, &made, error);
}

void scene_write(const rtk_scene *self, byte_writer *out) {
    const rtk_scene empty = {0};
    if (!self) self = &empty;
    write_varint(out, self->assets.meshes.count);
    for (uint32_t i = 0; i < self->assets.meshes.count; i++) asset_write(self->assets.meshes.items[i], out);
    write_varint(out, self->entities.count);
    for (uint32_t i = 0; i < self->entities.count; i++) recipe_write(&self->entities.items[i]->recipe, out);
    write_varint(out, self->prefabs.count);
    for (uint32_t i = 0; i < self->prefabs.count; i++) {
        write_text(out, self->prefabs.items[i]->prefab);
        recipe_write(&self->prefabs.items[i]->recipe, out);
    }
}

rtk_result scene_read(rtk_schema *schema, byte_reader *in, rtk_scene **scene, rtk_error *error) {
    rtk_scene *self = NULL;
    rtk_result result = rtk_scene_create(schema, &self, error);
    if (result != RTK_OK) return result;
    for (uint32_t left = read_count(in, reader_left(in)); left > 0 && result == RTK_OK; left--)
        result = asset_read(&self->assets, in, error);
    for (int is_prefab = 0; is_prefab < 2; is_prefab++)
        for (uint32_t left = read_count(in, reader_left(in)); left > 0 && result == RTK_OK; left--)
            result = read_entry(self, is_prefab, in, error);
    if (result == RTK_OK && in->failed) result = error_set(error, RTK_INVALID, "the server's scene is malformed");
    if (result != RTK_OK) {
        rtk_scene_destroy(self);
        return result;
    }
    *scene = self;
    return RTK_OK;
}

static uint32_t part_size(uint32_t entity_count) { return entity_count / DIGEST_PARTS + 1; }

static uint16_t part_hash(const scene_entries *entries, uint32_t first, uint32_t count) {
    uint64_t hash = 0;
    for (uint32_t i = first; i < first + count && i < entries->count; i++)
        hash = hash_mix(hash, entries->items[i]->hash);
    return (uint16_t)hash;
}

void scene_write_digest(const rtk_scene *self, byte_writer *out) {
    const rtk_scene empty = {0};
    if (!self) self = &empty;
    write_u64(out, self->entity_hash);
    write_u64(out, self->prefab_hash);
    write_varint(out, self->entities.count);
    const uint32_t size = part_size(self->entities.count);
    for (uint32_t first = 0; first < self->entities.count; first += size)
        write_u16(out, part_hash(&self->entities, first, size));
    const uint32_t prefab_count = self->prefabs.count < DIGEST_PARTS ? self->prefabs.count : DIGEST_PARTS;
    write_varint(out, prefab_count);
    for (uint32_t i = 0; i < prefab_count; i++) write_u16(out, (uint16_t)self->prefabs.items[i]->hash);
    field_sums_write(&self->fields, out);
}

/* What a client's digest says of its scene, against the server's. */
typedef struct comparison {
    uint64_t entity_hash, prefab_hash;
    uint32_t entity_count, first_part; /* The first entity of the first part that differs, or `entity_count`. */
    byte_reader prefabs;               /* Their short hashes. */
    field_sums difference;             /* All 0 when the client sent none. */
} comparison;

static void compare(comparison *self, const rtk_scene *server, byte_reader *client, bool has_field_sums) {
    self->entity_hash = read_u64(client);
    self->prefab_hash = read_u64(client);
    self->first_part = self->entity_count = read_count(client, REF_MAX_ORDINALS);
    const uint32_t size = part_size(self->entity_count);
    for (uint32_t first = 0; first < self->entity_count && !client->failed; first += size)
        if (read_u16(client) != part_hash(&server->entities, first, size) && first < self->first_part)
            self->first_part = first;
    const uint32_t prefab_bytes = 2 * read_count(client, DIGEST_PARTS);
    self->prefabs = reader_on(read_bytes(client, prefab_bytes), prefab_bytes);
    if (!has_field_sums) return;
    self->difference = server->fields;
    field_sums_subtract(&self->difference, client);
}

/* Ends a message that has named an entry: ", in mass", or ", and elsewhere, in mass, position". */
static rtk_result name_fields(const comparison *self, const rtk_scene *server, const scene_entry *entry,
                              const char *start, rtk_error *error) {
    char names[200];
    field_sums_name(&self->difference, server->schema, names, sizeof names);
    if (!names[0]) return error_set(error, RTK_MISMATCH, "%s", start);
    return error_set(error, RTK_MISMATCH, "%s%s, in %s", start,
                     field_sums_blame_only(&self->difference, entry->weight) ? "" : ", and elsewhere", names);
}

static rtk_result name_prefab_difference(const comparison *self, const rtk_scene *server, rtk_error *error) {
    for (uint32_t i = 0; i < server->prefabs.count; i++) {
        const scene_entry *ours = server->prefabs.items[i];
        bool found = false;
        for (byte_reader theirs = self->prefabs; reader_left(&theirs) > 0;)
            found |= read_u16(&theirs) == (uint16_t)ours->hash;
        if (found && !field_sums_blame_only(&self->difference, ours->weight)) continue;
        /* Every field differs if the client lacks it, or calls it something else. */
        const uint32_t count = server->prefabs.count < DIGEST_PARTS ? server->prefabs.count : DIGEST_PARTS;
        if (reader_left(&self->prefabs) != 2 * count || !field_sums_blame(&self->difference, ours->weight))
            return error_set(error, RTK_MISMATCH, "the scene differs: the client lacks prefab %s, or has it otherwise",
                             ours->prefab);
        char start[160];
        (void)snprintf(start, sizeof start, "the scene differs at prefab %s", ours->prefab);
        return name_fields(self, server, ours, start, error);
    }
    return error_set(error, RTK_MISMATCH, "the scene differs: the client has a prefab that the server lacks");
}

static rtk_result name_entity_difference(const comparison *self, const rtk_scene *server, rtk_error *error) {
    const uint32_t ours = server->entities.count, theirs = self->entity_count, size = part_size(theirs);
    uint32_t at = self->first_part;
    if (at >= ours)
        return error_set(error, RTK_MISMATCH, "the scene differs: the server has %u entities, and the client %u", ours,
                         theirs);
    bool is_exact = size == 1;
    for (uint32_t i = at; !is_exact && i < self->first_part + size && i < ours; i++) {
        is_exact = field_sums_blame(&self->difference, server->entities.items[i]->weight);
        if (is_exact) at = i;
    }
    const scene_entry *entry = server->entities.items[at];
    char start[160];
    (void)snprintf(start, sizeof start, "the scene differs at %s, entity number %u%s",
                   subject_name(entry->recipe.blueprint.name), at + 1, is_exact ? "" : ", or soon after");
    if (ours == theirs) return name_fields(self, server, entry, start, error);
    return error_set(error, RTK_MISMATCH, "%s; the server has %u entities, and the client %u", start, ours, theirs);
}

rtk_result scene_compare_digest(const rtk_scene *server, byte_reader *client, bool has_field_sums, rtk_error *error) {
    const rtk_scene empty = {0};
    if (!server) server = &empty;
    comparison found = {0};
    compare(&found, server, client, has_field_sums);
    if (client->failed) return error_set(error, RTK_INVALID, "the client's greeting is malformed");
    if (found.entity_hash != server->entity_hash) return name_entity_difference(&found, server, error);
    return found.prefab_hash == server->prefab_hash ? RTK_OK : name_prefab_difference(&found, server, error);
}

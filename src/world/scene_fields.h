/* Two sums for each field that a scene's entries can have, from which a server can tell where a client's differ.
 *
 * Each entry has a weight. One sum is of the field's hashes, and the other of each hash times its entry's weight. When
 * a single entry differs in a field, the second sums differ by its weight times as much as the first, which names it.
 */
#ifndef WORLD_SCENE_FIELDS_H
#define WORLD_SCENE_FIELDS_H

#include "world/recipe.h"

/* Fields past the last share it. */
enum { SCENE_FIELDS = 512 };

typedef struct field_sums {
    uint32_t plain[SCENE_FIELDS], weighted[SCENE_FIELDS];
} field_sums;

/* `hash` is that of the whole entry. */
void field_sums_add(field_sums *self, const rtk_schema *schema, const recipe *entry, uint64_t hash, uint32_t weight);
void field_sums_write(const field_sums *self, byte_writer *out);
/* Takes another scene's sums from these, which leaves the difference. */
void field_sums_subtract(field_sums *self, byte_reader *in);

/* These take a difference. Whether the entry of that weight is the only one that differs at all, or in some field. */
bool field_sums_blame_only(const field_sums *difference, uint32_t weight);
bool field_sums_blame(const field_sums *difference, uint32_t weight);
/* Such as "mass, Health.points"; empty when it can't tell. */
void field_sums_name(const field_sums *difference, const rtk_schema *schema, char *text, size_t capacity);

#endif

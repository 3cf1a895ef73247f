/* What is wrong with a scene, though each of its keys is right: it would otherwise show at a spawn, or never. */
#ifndef APP_PROJECT_AUDIT_H
#define APP_PROJECT_AUDIT_H

#include "project/values.h"

/* Start it as `{.file = file}`. */
typedef struct audit {
    const place *file;
    ARRAY(struct outline) outlines;
    uint32_t prefab_count;      /* They come first, with their parts. */
    rtk_physics *physics;       /* Made for the first hull. */
    const rtk_mesh *solid_hull; /* The last that passed. */
} audit;

/* Show it every prefab, and then every entity in the scene's order. `keys` must outlive the audit. */
bool audit_prefab(audit *self, const rtk_value *keys, const rtk_entity_def *def);
bool audit_entity(audit *self, const rtk_value *keys, const rtk_entity_def *def);
/* The next part of the last prefab. */
bool audit_part(audit *self, const rtk_value *keys, const rtk_entity_def *def);
/* The last entity was made from this prefab, and has its parts. `prefab` may be null. */
bool audit_placed_parts(audit *self, const rtk_value *prefab);
/* Checks how they fit together. What a script may yet mend is only logged. */
bool audit_finish(audit *self);
void audit_destroy(audit *self);

/* Writes how messages name it, such as `prefab "Crate"`. */
enum { AUDIT_LABEL_BYTES = 176 };
void audit_label(char label[AUDIT_LABEL_BYTES], const rtk_value *keys, bool is_prefab);
void audit_part_label(char label[AUDIT_LABEL_BYTES], const rtk_value *prefab, const rtk_value *keys);

#endif

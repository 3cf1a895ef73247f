/* The part of an entity that never changes, and travels once, with its spawn. */
#ifndef WORLD_BLUEPRINT_H
#define WORLD_BLUEPRINT_H

#include "base/bytes.h"
#include "retick/entity.h"

enum { BLUEPRINT_MAX_MODEL = 255 };

/* Entities share a mesh with the same contents. */
typedef struct mesh {
    rtk_mesh data;
    uint64_t hash; /* Of the contents. It names the mesh on the wire. */
    float radius;  /* Of a ball about the origin that holds it. */
} mesh;

typedef struct blueprint {
    char name[RTK_MAX_NAME + 1];
    const char *model; /* Never null. */
    rtk_shape shape;   /* Its mesh is the `data` of a mesh. */
    float mass, friction, restitution, linear_damping, angular_damping, gravity_scale;
    uint32_t locks;
    rtk_pose_mode pose_mode;
    bool sensor, continuous, placeless;
    rtk_quat first_rotation; /* These two stand in for what `sync_rotation` and `sync_scale` leave out. */
    rtk_vec3 first_scale;
    const struct rtk_character_def *character; /* At most one of the two. */
    const struct rtk_vehicle_def *vehicle;
} blueprint;

/* Owns the meshes, model names and controller options that blueprints point to, until it is freed. */
typedef struct assets {
    const rtk_allocator *allocator;
    ARRAY(mesh *) meshes;
    ARRAY(char *) models;
    ARRAY(void *) options;
} assets;

void assets_free(assets *self);
const mesh *assets_find_mesh(const assets *self, uint64_t hash);
/* Null when memory runs out. */
const char *assets_add_model(assets *self, const char *name);
/* Likewise, for a struct with no padding that starts with its size. */
const void *assets_add_options(assets *self, const void *options, size_t size);
rtk_result assets_add_mesh(assets *self, const rtk_mesh *data, const char *subject, const mesh **added,
                           rtk_error *error);
void mesh_write(const mesh *self, byte_writer *out);
/* Adds the mesh that mesh_write wrote, unless it is there already. */
rtk_result assets_read_mesh(assets *self, byte_reader *in, rtk_error *error);

static inline bool blueprint_has_controller(const blueprint *self) { return self->character || self->vehicle; }
static inline const mesh *blueprint_mesh(const blueprint *self) { return (const mesh *)self->shape.mesh; }

#define SCALE_LEAST 1e-4f
#define SCALE_MOST 1e4f

static inline bool scale_is_usable(rtk_vec3 scale) {
    return scale.x >= SCALE_LEAST && scale.y >= SCALE_LEAST && scale.z >= SCALE_LEAST && scale.x <= SCALE_MOST &&
           scale.y <= SCALE_MOST && scale.z <= SCALE_MOST;
}

/* What messages call an entity. */
static inline const char *subject_name(const char *name) { return name && name[0] ? name : "an unnamed entity"; }
/* Each gives RTK_OK or RTK_INVALID, with a message that names the subject and the option. */
rtk_result check_number(const char *subject, const char *option, float value, float low, float high, rtk_error *error);
rtk_result check_vector(const char *subject, const char *option, rtk_vec3 value, float low, float high,
                        rtk_error *error);
rtk_result check_rotation(const char *subject, const char *option, rtk_quat value, rtk_error *error);
rtk_result check_shape(const char *subject, const rtk_shape *shape, rtk_error *error);

/* Checks every option that it takes from `given`; the message starts with the entity's name. */
rtk_result blueprint_from_def(blueprint *self, const rtk_entity_def *given, assets *store, rtk_error *error);
void blueprint_to_def(const blueprint *self, rtk_entity_def *def);
/* Into another store. */
rtk_result blueprint_copy(blueprint *to, const blueprint *from, assets *store, rtk_error *error);
/* The radius of a ball about the origin that holds the shape at scale 1. */
float blueprint_radius(const blueprint *self);
/* Writes only what differs from the defaults, and a mesh by its hash. */
void blueprint_write(const blueprint *self, byte_writer *out);
rtk_result blueprint_read(blueprint *self, byte_reader *in, assets *store, rtk_error *error);

#endif

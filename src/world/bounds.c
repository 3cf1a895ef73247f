/* Boxes around shapes, and distances to them. */
#include "world/bounds.h"

#include "base/vector.h"
#include "world/state.h"

static void enclose(bounds *self, rtk_vec3 point) {
    self->low = vec3_least(self->low, point);
    self->high = vec3_most(self->high, point);
}

static bounds box_of_shape(const blueprint *made_of) {
    bounds box = {.radius = 0};
    shape_box(&made_of->def.shape, &box.low, &box.high);
    return box;
}

bounds bounds_of_tree(const rtk_world *world, const entity *root) {
    bounds self = {.radius = 0};
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        const bounds box = box_of_shape(&part->blueprint);
        rtk_transform placed = world_place_in_root(world, root, part);
        const float largest = vec3_largest(placed.scale);
        if (part->blueprint.def.shape.radius > 0) placed.scale = vec3(largest, largest, largest);
        for (unsigned corner = 0; corner < 8; corner++)
            enclose(&self, transform_point(&placed, vec3(corner & 1 ? box.high.x : box.low.x,
                                                         corner & 2 ? box.high.y : box.low.y,
                                                         corner & 4 ? box.high.z : box.low.z)));
        self.radius =
            float_max(self.radius, vec3_length(placed.position) + largest * blueprint_radius(&part->blueprint));
    }
    return self;
}

float bounds_distance(const bounds *self, const rtk_motion *pose, rtk_vec3 point) {
    const rtk_vec3 local = quat_rotate(quat_inverse(pose->rotation), vec3_sub(point, pose->position));
    const rtk_vec3 nearest = vec3_least(vec3_most(local, self->low), self->high);
    return float_max(vec3_distance(local, nearest), vec3_length(local) - self->radius);
}

/* Where the picture is taken from: behind the player, unless the script says otherwise. */
#include "window/camera.h"

#include "window/geometry.h"

#include <retick/draw.h>

static const float FOV_DEG = 55, PITCH = 0.42F, MAX_PITCH = 1.55F, RADIANS_A_PIXEL = 0.005F;
static const float FOLLOW_METRES = 9, LOOK_ABOVE_METRES = 0.8F, MAX_SURVEY_METRES = 80;
/* The camera trails a little, so that bumps and corrections shake the player rather than the whole world. */
static const float TRAIL_HALF_LIFE_SECONDS = 0.06F, MAX_TRAIL_METRES = 12;

static rtk_vec3 from_vec3s(vec3s v) { return (rtk_vec3){v.x, v.y, v.z}; }
static rtk_vec3 sum(rtk_vec3 a, rtk_vec3 b) { return (rtk_vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }

void camera_set_script(camera *self, const rtk_script_camera *wanted) {
    self->scripted = wanted != NULL;
    self->script = wanted ? *wanted : (rtk_script_camera){0};
}

void camera_orbit(camera *self, rtk_vec2 drag_pixels, float wheel_notches) {
    if (self->scripted) return;
    self->yaw -= drag_pixels.x * RADIANS_A_PIXEL;
    self->pitch = glm_clamp(self->pitch + drag_pixels.y * RADIANS_A_PIXEL, -PITCH, MAX_PITCH - PITCH);
    self->zoom = glm_clamp(self->zoom - wheel_notches / 6, -2, 4);
}

void camera_reset_orbit(camera *self) { self->yaw = self->pitch = self->zoom = 0; }

static void look_at(camera *self, rtk_vec3 target, float distance) {
    const float pitch = PITCH + self->pitch, reach = distance * exp2f(self->zoom), level = reach * cosf(pitch);
    const rtk_vec3 back = {level * sinf(self->yaw), reach * sinf(pitch), level * cosf(self->yaw)};
    self->view = (viewpoint){sum(target, back), target, FOV_DEG};
}

void camera_survey(camera *self, const drawn_shape *shapes, uint32_t count) {
    vec3s low = count ? to_vec3s(shapes[0].transform.position) : glms_vec3_zero(), high = low;
    for (uint32_t i = 0; i < count; i++) {
        low = glms_vec3_minv(low, to_vec3s(shapes[i].transform.position));
        high = glms_vec3_maxv(high, to_vec3s(shapes[i].transform.position));
    }
    /* In a scene that is too large to take in, or that something has fallen out of, the origin is the best guess. */
    const float span = glms_vec3_distance(low, high);
    const rtk_vec3 centre = span < MAX_SURVEY_METRES ? from_vec3s(glms_vec3_center(low, high)) : (rtk_vec3){0};
    look_at(self, centre, glm_clamp(span, 2 * FOLLOW_METRES, MAX_SURVEY_METRES) * 0.85F);
}

void camera_watch(camera *self, rtk_entity entity, rtk_vec3 position, float size, float frame_seconds) {
    const vec3s from = to_vec3s(self->focus), to = to_vec3s(position);
    const bool jumps = entity != self->followed || !(glms_vec3_distance(from, to) < MAX_TRAIL_METRES);
    self->focus = from_vec3s(glms_vec3_lerp(to, from, jumps ? 0 : exp2f(-frame_seconds / TRAIL_HALF_LIFE_SECONDS)));
    self->followed = entity;
    look_at(self, sum(self->focus, (rtk_vec3){0, LOOK_ABOVE_METRES, 0}), fmaxf(FOLLOW_METRES, 3 * size));
}

static float size_of(rtk_peer *peer, rtk_entity entity) {
    rtk_entity_def def;
    if (rtk_describe(rtk_peer_world(peer), entity, &def, sizeof def) != RTK_OK) return 0;
    if (def.shape.kind == RTK_SHAPE_BOX) return glms_vec3_max(to_vec3s(def.shape.size));
    return 2 * (def.shape.radius + def.shape.half_height);
}

bool camera_follow(camera *self, rtk_peer *peer, rtk_entity avatar, float frame_seconds) {
    if (self->scripted) {
        /* When what it follows is gone, it stays where that was last. */
        const rtk_script_camera *wanted = &self->script;
        if (!wanted->follow) self->focus = (rtk_vec3){0};
        if (rtk_exists(rtk_peer_world(peer), wanted->follow))
            self->focus = rtk_drawn_transform(peer, wanted->follow).position;
        self->view = (viewpoint){sum(self->focus, wanted->position), sum(self->focus, wanted->target), wanted->fov_deg};
        return true;
    }
    if (!avatar) return false;
    camera_watch(self, avatar, rtk_drawn_transform(peer, avatar).position, size_of(peer, avatar), frame_seconds);
    return true;
}

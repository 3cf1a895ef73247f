/* Where the picture is taken from: behind the player, unless the script says otherwise. */
#ifndef APP_WINDOW_CAMERA_H
#define APP_WINDOW_CAMERA_H

#include "window/renderer.h"

#include <retick/lua.h>

/* Zeroed, it is ready. Others may read it. */
typedef struct camera {
    viewpoint view;
    float yaw, pitch, zoom; /* What the user has added to the default: radians, and doublings of the distance. */
    rtk_vec3 focus;
    rtk_entity followed; /* What the program's own camera followed in the last frame. */
    bool scripted;
    rtk_script_camera script;
} camera;

/* Null goes back to the program's own. */
void camera_set_script(camera *self, const rtk_script_camera *wanted);
void camera_orbit(camera *self, rtk_vec2 drag_pixels, float wheel_notches);
void camera_reset_orbit(camera *self);

/* These two set `view`. The first stands back far enough to take in the shapes. */
void camera_survey(camera *self, const drawn_shape *shapes, uint32_t count);
/* Obeys the script, or else follows `avatar`. False when there is neither. */
bool camera_follow(camera *self, rtk_peer *peer, rtk_entity avatar, float frame_seconds);
/* Follows something at `position`, from further back if its `size` in metres is large. */
void camera_watch(camera *self, rtk_entity entity, rtk_vec3 position, float size, float frame_seconds);

#endif

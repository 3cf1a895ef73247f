/* What a program that is built without RETICK_WINDOW says when it is asked for one. */
#include "text.h"
#include "window/window.h"

#ifndef RETICK_WINDOW

static bool refuse(rtk_error *error) {
    error_write(error, RTK_UNSUPPORTED, "this program has no window; use --headless, or build it with RETICK_WINDOW");
    return false;
}

bool window_add(session *owner, rtk_error *error) {
    (void)owner;
    return refuse(error);
}

bool window_write_screenshot(const session *owner, const char *path, rtk_error *error) {
    (void)owner, (void)path;
    return refuse(error);
}

bool window_play_recording(playback *show, rtk_error *error) {
    (void)show;
    return refuse(error);
}

#endif

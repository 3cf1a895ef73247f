/* The window that a client or host plays in, as an extension of its session. */
#ifndef APP_WINDOW_WINDOW_H
#define APP_WINDOW_WINDOW_H

#include "recording/playback.h"
#include "session.h"

/* Opens it, before session_start. Fails with no display, and in a build without RETICK_WINDOW. */
bool window_add(session *owner, rtk_error *error);
/* Draws the last frame again, into a PNG file. */
bool window_write_screenshot(const session *owner, const char *path, rtk_error *error);
/* Opens a window of its own, and returns once that is closed. */
bool window_play_recording(playback *show, rtk_error *error);

#endif

/* Plays a script's sounds on SDL's audio device, as the camera hears them. */
#ifndef APP_WINDOW_MIXER_H
#define APP_WINDOW_MIXER_H

#include "window/renderer.h"

#include <retick/lua.h>

typedef struct mixer mixer;

/* The device opens with the first sound. Null when memory is short. */
mixer *mixer_create(const folder *files);
/* Before SDL_Quit. Null is ignored. */
void mixer_destroy(mixer *self);

/* The sound starts at the next mixer_listen, when it is known where the camera is. */
void mixer_play(mixer *self, const rtk_script_sound *sound);
/* 0 stops all. */
void mixer_stop(mixer *self, uint64_t id);
/* Once a frame. */
void mixer_listen(mixer *self, const viewpoint *view);

#endif

/* The sound of a new project's jump, as a WAV file. */
#ifndef APP_NEW_SOUND_H
#define APP_NEW_SOUND_H

#include <stdint.h>

enum { NEW_SOUND_SAMPLES = 4410, NEW_SOUND_BYTES = 44 + 2 * NEW_SOUND_SAMPLES };

void new_sound_write(uint8_t file[NEW_SOUND_BYTES]);

#endif

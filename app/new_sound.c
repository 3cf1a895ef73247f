/* The sound of a new project's jump: a tone that rises and fades, as a mono WAV file of 16 bits. */
#include "new_sound.h"

#include <math.h>

enum { SAMPLES_PER_SECOND = 22050 };

static uint8_t *put_number(uint8_t *at, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++) *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

static uint8_t *put_tag(uint8_t *at, const char *tag) {
    while (*tag) *at++ = (uint8_t)*tag++;
    return at;
}

void new_sound_write(uint8_t file[NEW_SOUND_BYTES]) {
    uint8_t *at = put_number(put_tag(file, "RIFF"), NEW_SOUND_BYTES - 8, 4);
    at = put_number(put_tag(at, "WAVEfmt "), 16, 4);
    at = put_number(at, 1, 2); /* Whole numbers, */
    at = put_number(at, 1, 2); /* in one channel. */
    at = put_number(at, SAMPLES_PER_SECOND, 4);
    at = put_number(at, 2 * SAMPLES_PER_SECOND, 4); /* Bytes a second, */
    at = put_number(at, 2, 2);                      /* bytes a sample, */
    at = put_number(at, 16, 2);                     /* and its bits. */
    at = put_number(put_tag(at, "data"), 2 * NEW_SOUND_SAMPLES, 4);
    double angle = 0;
    for (int i = 0; i < NEW_SOUND_SAMPLES; i++) {
        const double part = (double)i / NEW_SOUND_SAMPLES, hertz = 260 + 520 * part;
        const double loudness = 0.35 * fmin(40 * part, 1) * (1 - part);
        angle += 2 * M_PI * hertz / SAMPLES_PER_SECOND;
        at = put_number(at, (uint32_t)lrint(INT16_MAX * loudness * (sin(angle) + sin(3 * angle) / 5)), 2);
    }
}

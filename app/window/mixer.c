/* Plays a script's sounds on SDL's audio device. SDL's thread runs `mix`, so voices change only under its lock. */
#include "window/mixer.h"

#include "log.h"
#include "window/clip.h"
#include "window/file_cache.h"
#include "window/geometry.h"

#include <SDL.h>

#include <math.h>
#include <stdlib.h>

enum { FRAMES_PER_SECOND = 48000, BUFFER_FRAMES = 512, MAX_VOICES = 64 };
/* Further than the window's own camera stands from the player, whose sounds are thus at full volume. */
static const float FULL_VOLUME_METRES = 10;

typedef struct voice {
    const clip *source; /* Null for a free voice. */
    rtk_script_sound sound;
    double at; /* In the clip's frames. */
    /* Left and right. Over a buffer, `gains` move to `wanted`, since a jump would click. */
    float gains[2], wanted[2];
    bool started, stopping;
} voice;

struct mixer {
    file_cache clips;
    SDL_AudioDeviceID device; /* 0 when there is none. */
    bool has_tried_device;
    voice voices[MAX_VOICES];
};

/* SDL's thread. */

static float sample_at(const voice *self, int64_t frame, size_t channel) {
    const clip *source = self->source;
    const int64_t count = (int64_t)source->frame_count;
    if (frame < 0 || frame >= count) {
        if (!self->sound.loop) return 0;
        frame = (frame + count) % count;
    }
    return (float)source->samples[(size_t)frame * source->channels + channel] / 32768;
}

/* A Catmull-Rom curve through the four nearest samples. */
static float resample(const voice *self, size_t channel) {
    const int64_t frame = (int64_t)self->at;
    const float t = (float)(self->at - (double)frame);
    const float a = sample_at(self, frame - 1, channel), b = sample_at(self, frame, channel),
                c = sample_at(self, frame + 1, channel), d = sample_at(self, frame + 2, channel);
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static void mix_voice(voice *self, float *output, size_t frames) {
    const clip *source = self->source;
    const double length = (double)source->frame_count;
    const double step = (double)self->sound.pitch * source->frames_per_second / FRAMES_PER_SECOND;
    for (size_t i = 0; i < frames && self->at < length; i++) {
        float sides[2];
        sides[0] = resample(self, 0);
        sides[1] = source->channels == 2 ? resample(self, 1) : sides[0];
        if (self->sound.in_world) sides[0] = sides[1] = (sides[0] + sides[1]) / 2;
        const float part = (float)i / (float)frames;
        for (size_t side = 0; side < 2; side++)
            output[2 * i + side] += sides[side] * glm_lerp(self->gains[side], self->wanted[side], part);
        self->at += step;
        if (self->sound.loop && self->at >= length) self->at = fmod(self->at, length);
    }
    SDL_memcpy(self->gains, self->wanted, sizeof self->gains);
    if (self->stopping || self->at >= length) self->source = NULL;
}

static void mix(void *user, Uint8 *stream, int size) {
    mixer *self = user;
    float *output = (float *)(void *)stream;
    const size_t count = (size_t)size / sizeof(float);
    SDL_memset(stream, 0, (size_t)size);
    for (voice *it = self->voices; it < self->voices + MAX_VOICES; it++)
        if (it->source && it->started) mix_voice(it, output, count / 2);
    for (size_t i = 0; i < count; i++) output[i] = glm_clamp(output[i], -1, 1);
}

/* The program's thread. */

static void *create_clip(const file_bytes *file, rtk_error *error) { return clip_decode(file, error); }

mixer *mixer_create(const folder *files) {
    static const file_kind SOUNDS = {"play_sound", create_clip, free};
    mixer *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->clips.kind = &SOUNDS;
    self->clips.files = files;
    return self;
}

void mixer_destroy(mixer *self) {
    if (!self) return;
    if (self->device) SDL_CloseAudioDevice(self->device);
    file_cache_free(&self->clips);
    free(self);
}

static void ignore_complaint(const char *file, int line, const char *function, int code, const char *format, ...) {
    (void)file, (void)line, (void)function, (void)code, (void)format;
}

/* With no sound card, ALSA writes a screenful to standard error, past the log. It stays loaded, to keep the handler. */
static void silence_alsa(void) {
    void *library = SDL_LoadObject("libasound.so.2");
    void *symbol = library ? SDL_LoadFunction(library, "snd_lib_error_set_handler") : NULL;
    int (*set_handler)(void (*)(const char *, int, const char *, int, const char *, ...)) = NULL;
    SDL_memcpy((void *)&set_handler, (const void *)&symbol, sizeof symbol);
    if (set_handler) set_handler(ignore_complaint);
}

static void open_device(mixer *self) {
    const SDL_AudioSpec format = {.freq = FRAMES_PER_SECOND,
                                  .format = AUDIO_F32SYS,
                                  .channels = 2,
                                  .samples = BUFFER_FRAMES,
                                  .callback = mix,
                                  .userdata = self};
    self->has_tried_device = true;
    silence_alsa();
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) self->device = SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0);
    if (self->device)
        SDL_PauseAudioDevice(self->device, 0);
    else
        log_print("", RTK_LOG_INFO, "the game is silent, since no sound device opens (%s)", SDL_GetError());
}

/* A loop is missed more than a sound that would soon have ended. */
static int worth(const voice *self) { return !self->source ? 0 : self->stopping ? 1 : !self->sound.loop ? 2 : 3; }

static voice *voice_to_take(mixer *self) {
    voice *least = self->voices;
    for (voice *it = least + 1; it < self->voices + MAX_VOICES; it++)
        if (worth(it) < worth(least) || (worth(it) == worth(least) && it->sound.id < least->sound.id)) least = it;
    return least;
}

void mixer_play(mixer *self, const rtk_script_sound *sound) {
    const clip *source = file_cache_get(&self->clips, sound->file);
    if (source && !self->has_tried_device) open_device(self);
    if (!source || !self->device) return;
    SDL_LockAudioDevice(self->device);
    voice *taken = voice_to_take(self);
    *taken = (voice){.source = source, .sound = *sound};
    taken->sound.file = NULL;
    SDL_UnlockAudioDevice(self->device);
}

void mixer_stop(mixer *self, uint64_t id) {
    if (!self->device) return;
    SDL_LockAudioDevice(self->device);
    for (voice *it = self->voices; it < self->voices + MAX_VOICES; it++) {
        if (id && it->sound.id != id) continue;
        if (!it->started) it->source = NULL;
        it->stopping = true;
        it->wanted[0] = it->wanted[1] = 0;
    }
    SDL_UnlockAudioDevice(self->device);
}

/* Looking straight down, the picture's right is +X. */
static vec3s right_of(const viewpoint *view) {
    const vec3s ahead = glms_vec3_sub(to_vec3s(view->target), to_vec3s(view->eye));
    const float level = hypotf(ahead.x, ahead.z);
    return level > 1e-4F ? (vec3s){{-ahead.z / level, 0, ahead.x / level}} : (vec3s){{1, 0, 0}};
}

static void place(voice *self, const viewpoint *view) {
    float gain = self->sound.volume, pan = 0;
    if (self->sound.in_world) {
        const vec3s offset = glms_vec3_sub(to_vec3s(self->sound.position), to_vec3s(view->eye));
        const float metres = glms_vec3_norm(offset);
        gain *= isfinite(metres) ? FULL_VOLUME_METRES / fmaxf(metres, FULL_VOLUME_METRES) : 0;
        /* Within a metre it moves to the middle, so a sound at the camera doesn't flit between the ears. */
        pan = glms_vec3_dot(offset, right_of(view)) / fmaxf(metres, 1);
    }
    self->wanted[0] = gain * fmaxf(fminf(1 - pan, 1), 0);
    self->wanted[1] = gain * fmaxf(fminf(1 + pan, 1), 0);
    if (!self->started) SDL_memcpy(self->gains, self->wanted, sizeof self->gains);
    self->started = true;
}

void mixer_listen(mixer *self, const viewpoint *view) {
    if (!self->device) return;
    SDL_LockAudioDevice(self->device);
    for (voice *it = self->voices; it < self->voices + MAX_VOICES; it++)
        if (it->source && !it->stopping) place(it, view);
    SDL_UnlockAudioDevice(self->device);
}

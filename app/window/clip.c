/* Decodes a WAV or Ogg file, whole, through libsndfile. */
#include "window/clip.h"

#include "text.h"

#include <sndfile.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The limit is 256 MiB: 23 minutes of stereo at 48 kHz. */
enum { MAX_SAMPLES = 128 << 20, BLOCK_FRAMES = 2048 };

typedef struct cursor {
    const file_bytes *file;
    sf_count_t at;
} cursor;

static sf_count_t length_of(void *user) { return (sf_count_t)((cursor *)user)->file->size; }
static sf_count_t tell(void *user) { return ((cursor *)user)->at; }

static sf_count_t seek(sf_count_t offset, int whence, void *user) {
    cursor *self = user;
    const sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->at : length_of(self);
    if (offset < -base || offset > INT64_MAX - base) return -1;
    self->at = base + offset;
    return self->at;
}

static sf_count_t read_bytes(void *bytes, sf_count_t wanted, void *user) {
    cursor *self = user;
    const sf_count_t left = length_of(self) - self->at, count = wanted < left ? wanted : left;
    if (count <= 0) return 0;
    memcpy(bytes, self->file->data + self->at, (size_t)count);
    self->at += count;
    return count;
}

/* A float file can hold any number. */
static int16_t to_sample(float value) {
    if (isnan(value)) return 0;
    return (int16_t)lrintf(fminf(fmaxf(value * 32768, INT16_MIN), INT16_MAX));
}

/* The header's length isn't trusted: a file that was streamed or cut short has a wrong one. */
static clip *read_samples(SNDFILE *source, const SF_INFO *format, rtk_error *error) {
    const size_t channels = (size_t)format->channels;
    clip *made = NULL;
    size_t count = 0, capacity = 0;
    float block[2 * BLOCK_FRAMES];
    for (sf_count_t frames; (frames = sf_readf_float(source, block, BLOCK_FRAMES)) > 0;) {
        const size_t added = (size_t)frames * channels;
        if (!made || count + added > capacity) {
            capacity = capacity ? 2 * capacity : COUNT_OF(block);
            clip *grown = capacity <= MAX_SAMPLES ? realloc(made, sizeof(clip) + capacity * sizeof(int16_t)) : NULL;
            if (!grown) {
                free(made);
                fail(error, "it is too long to hold in memory, where a sound may take 256 MiB; shorten it");
                return NULL;
            }
            made = grown;
        }
        for (size_t i = 0; i < added; i++) made->samples[count++] = to_sample(block[i]);
    }
    if (!made) {
        fail(error, "it holds no sound that can be read; export it again");
        return NULL;
    }
    made->frame_count = count / channels;
    made->channels = channels;
    made->frames_per_second = format->samplerate;
    clip *trimmed = realloc(made, sizeof(clip) + count * sizeof(int16_t));
    return trimmed ? trimmed : made;
}

/* libsndfile knows many more formats, which a browser may not. */
static bool is_wav_or_ogg(const file_bytes *file) {
    if (file->size < 12) return false;
    return memcmp(file->data, "OggS", 4) == 0 || memcmp(file->data + 8, "WAVE", 4) == 0;
}

clip *clip_decode(const file_bytes *file, rtk_error *error) {
    if (!is_wav_or_ogg(file)) {
        fail(error, "it isn't a WAV or Ogg file; export it as one");
        return NULL;
    }
    SF_VIRTUAL_IO calls = {.get_filelen = length_of, .seek = seek, .read = read_bytes, .tell = tell};
    cursor place = {file, 0};
    SF_INFO format = {0};
    SNDFILE *source = sf_open_virtual(&calls, SFM_READ, &format, &place);
    if (!source) {
        fail(error, "it can't be decoded (%s); export it again", sf_strerror(NULL));
        return NULL;
    }
    clip *made = NULL;
    if (format.channels > 2)
        fail(error, "it has %d channels; export it as mono or stereo", format.channels);
    else
        made = read_samples(source, &format, error);
    sf_close(source);
    return made;
}

/* Decodes a WAV or Ogg file, whole. */
#ifndef APP_WINDOW_CLIP_H
#define APP_WINDOW_CLIP_H

#include "project/folder.h"

typedef struct clip {
    size_t frame_count; /* At least 1. */
    size_t channels;    /* 1 or 2. */
    int frames_per_second;
    int16_t samples[]; /* A frame's left, and then its right. */
} clip;

/* The caller frees it. Null on failure, with an error that doesn't name the file. */
clip *clip_decode(const file_bytes *file, rtk_error *error);

#endif

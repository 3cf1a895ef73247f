/* The border between the C core and src/core.ts. JavaScript knows no struct's layout: C describes a struct by calling
 * the `note` functions, each of which sets one key of an object. */
#ifndef WEB_HOST_H
#define WEB_HOST_H

#include "retick/retick.h"

#ifdef __wasm__
#define WEB_EXPORT(result, name, ...)                                                                                  \
    result name(__VA_ARGS__);                                                                                          \
    __attribute__((export_name(#name))) result name(__VA_ARGS__)
#else
#define WEB_EXPORT(result, name, ...)                                                                                  \
    result name(__VA_ARGS__);                                                                                          \
    result name(__VA_ARGS__)
#endif

void note_bool(const char *key, bool value);
void note_number(const char *key, double value);
void note_text(const char *key, const char *text);
void note_entity(const char *key, rtk_entity entity);
/* An object with the first `count` of x, y, z and w. */
void note_vector(const char *key, const float *values, uint32_t count);
/* A typed array, copied. */
void note_bytes(const char *key, const void *values, uint32_t count);
void note_floats(const char *key, const float *values, uint32_t count);
void note_words(const char *key, const uint32_t *values, uint32_t count);
void note_entities(const char *key, const rtk_entity *values, uint32_t count);

/* Stores the next datagram and how long it waited, and returns its size; 0 when there is none. */
uint32_t host_receive(uint8_t *data, uint32_t capacity, float *age_seconds);
void host_send(const uint8_t *data, uint32_t size);
void host_log(rtk_log_level level, const char *line);
void host_step(float dt);
void host_after_physics(float dt);

static inline void note_float(const char *key, float value) { note_number(key, (double)value); }

static inline void note_vec3(const char *key, rtk_vec3 vector) {
    note_vector(key, (float[]){vector.x, vector.y, vector.z}, 3);
}

static inline void note_quat(const char *key, rtk_quat rotation) {
    note_vector(key, (float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

#endif

/* The records and poses that a recording is made of. */
#include "recording/format.h"

#include <math.h>

/* Position, rotation and scale. */
static const double STEPS_A_UNIT[POSE_WORDS] = {4096, 4096, 4096, 16384, 16384, 16384, 16384, 4096, 4096, 4096};
static const double MOST_STEPS = 0x1p52;

void pose_to_words(const rtk_transform *pose, uint64_t words[POSE_WORDS]) {
    const rtk_vec3 p = pose->position, s = pose->scale;
    const rtk_quat q = pose->rotation;
    const float values[POSE_WORDS] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z};
    for (size_t i = 0; i < POSE_WORDS; i++)
        words[i] = (uint64_t)llrint(fmin(fmax((double)values[i] * STEPS_A_UNIT[i], -MOST_STEPS), MOST_STEPS));
}

rtk_transform pose_from_words(const uint64_t words[POSE_WORDS]) {
    float v[POSE_WORDS];
    for (size_t i = 0; i < POSE_WORDS; i++) v[i] = (float)((double)(int64_t)words[i] / STEPS_A_UNIT[i]);
    return (rtk_transform){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}, {v[7], v[8], v[9]}};
}

void record_put(byte_writer *out, record_kind kind, const byte_writer *body) {
    write_u8(out, kind);
    write_blob(out, body->data, body->size);
    out->failed |= body->failed;
}

bool record_find(byte_reader *in, record_kind kind, byte_reader *body) {
    while (reader_left(in) > 0) {
        const uint8_t found = read_u8(in);
        *body = read_blob(in);
        if (found == kind && !in->failed) return true;
    }
    return false;
}

float read_finite(byte_reader *in) {
    const float value = read_f32(in);
    in->failed |= !isfinite(value);
    return in->failed ? 0 : value;
}

void read_cut_text(byte_reader *in, char *text, size_t capacity) {
    const byte_reader whole = read_blob(in);
    const size_t length = whole.size < capacity ? whole.size : capacity - 1;
    if (whole.data) memcpy(text, whole.data, length);
    text[length] = '\0';
}

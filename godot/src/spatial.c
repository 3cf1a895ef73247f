/* Between Godot's matrices and Retick's poses. */
#include "spatial.h"

#include "retick/math.h"

#include <math.h>

/* The cosine between two axes up to which they count as square. Scene files keep about six digits. */
static const float MOST_SHEAR = 1e-3F;

static float dot(rtk_vec3 a, rtk_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static rtk_vec3 row(const matrix *m, int i) { return (rtk_vec3){m->rows[i][0], m->rows[i][1], m->rows[i][2]}; }
static rtk_vec3 column(const matrix *m, int i) { return (rtk_vec3){m->rows[0][i], m->rows[1][i], m->rows[2][i]}; }

matrix matrix_of(rtk_vec3 position, rtk_quat rotation, rtk_vec3 scale) {
    const float x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const float s = 2 / (x * x + y * y + z * z + w * w);
    return (matrix){
        {{(1 - s * (y * y + z * z)) * scale.x, s * (x * y - w * z) * scale.y, s * (x * z + w * y) * scale.z},
         {s * (x * y + w * z) * scale.x, (1 - s * (x * x + z * z)) * scale.y, s * (y * z - w * x) * scale.z},
         {s * (x * z - w * y) * scale.x, s * (y * z + w * x) * scale.y, (1 - s * (x * x + y * y)) * scale.z}},
        position};
}

rtk_vec3 matrix_turn(const matrix *m, rtk_vec3 vector) {
    return (rtk_vec3){dot(row(m, 0), vector), dot(row(m, 1), vector), dot(row(m, 2), vector)};
}

matrix matrix_multiply(const matrix *a, const matrix *b) {
    matrix product = {.origin = plus(matrix_turn(a, b->origin), a->origin)};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) product.rows[i][j] = dot(row(a, i), column(b, j));
    return product;
}

float matrix_determinant(const matrix *m) {
    const rtk_vec3 y = row(m, 1), z = row(m, 2);
    return dot(row(m, 0), (rtk_vec3){y.y * z.z - y.z * z.y, y.z * z.x - y.x * z.z, y.x * z.y - y.y * z.x});
}

bool matrix_has_basis_of(const matrix *a, const matrix *b) {
    return is_same_vector(row(a, 0), row(b, 0)) && is_same_vector(row(a, 1), row(b, 1)) &&
           is_same_vector(row(a, 2), row(b, 2));
}

/* Each case divides by the largest component. */
static rtk_quat rotation_of(rtk_vec3 x, rtk_vec3 y, rtk_vec3 z) {
    rtk_quat q = {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    if (q.w <= 1 && x.x >= y.y && x.x >= z.z)
        q = (rtk_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    else if (q.w <= 1 && y.y >= z.z)
        q = (rtk_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    else if (q.w <= 1)
        q = (rtk_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (rtk_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

bool matrix_split(const matrix *m, rtk_transform *pose) {
    *pose = (rtk_transform){m->origin, {0, 0, 0, 1}, UNIT_SCALE};
    if (!(matrix_determinant(m) > 0)) return false;
    rtk_vec3 axes[3];
    float lengths[3];
    for (int i = 0; i < 3; i++) {
        const rtk_vec3 axis = column(m, i);
        lengths[i] = sqrtf(dot(axis, axis));
        axes[i] = (rtk_vec3){axis.x / lengths[i], axis.y / lengths[i], axis.z / lengths[i]};
    }
    for (int i = 0; i < 3; i++)
        if (!(fabsf(dot(axes[i], axes[(i + 1) % 3])) < MOST_SHEAR)) return false;
    pose->rotation = rotation_of(axes[0], axes[1], axes[2]);
    pose->scale = (rtk_vec3){lengths[0], lengths[1], lengths[2]};
    return true;
}

matrix matrix_undoing(rtk_vec3 position, rtk_quat rotation) {
    const rtk_quat back = {-rotation.x, -rotation.y, -rotation.z, rotation.w};
    return matrix_of(rtk_quat_rotate(back, (rtk_vec3){-position.x, -position.y, -position.z}), back, UNIT_SCALE);
}

/* Between Godot's matrices and Retick's poses. It uses only arithmetic that gives the same bits on every machine. */
#ifndef GODOT_SPATIAL_H
#define GODOT_SPATIAL_H

#include "engine.h"

static const matrix IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};
static const rtk_vec3 UNIT_SCALE = {1, 1, 1};

static inline rtk_vec3 plus(rtk_vec3 a, rtk_vec3 b) { return (rtk_vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline rtk_vec3 minus(rtk_vec3 a, rtk_vec3 b) { return (rtk_vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline bool is_same_vector(rtk_vec3 a, rtk_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

matrix matrix_of(rtk_vec3 position, rtk_quat rotation, rtk_vec3 scale);
/* `b`, then `a`. */
matrix matrix_multiply(const matrix *a, const matrix *b);
/* Without the origin. */
rtk_vec3 matrix_turn(const matrix *m, rtk_vec3 vector);
float matrix_determinant(const matrix *m);
bool matrix_has_basis_of(const matrix *a, const matrix *b);
/* False when it is sheared, mirrored, flat or not finite. `pose` then has its origin alone. */
bool matrix_split(const matrix *m, rtk_transform *pose);
/* What undoes the position and rotation. */
matrix matrix_undoing(rtk_vec3 position, rtk_quat rotation);

#endif

/* Triangles for each kind of shape, ready for the GPU. */
#ifndef APP_WINDOW_GEOMETRY_H
#define APP_WINDOW_GEOMETRY_H

#include <retick/physics.h>

#include <cglm/struct.h>

typedef struct vertex {
    vec3s position, normal;
    vec2s uv;
    vec3s color; /* Linear. */
} vertex;

/* Three vertices a triangle, counter-clockwise from outside. The caller frees them. Null when memory ran out. */
typedef struct geometry {
    vertex *vertices;
    uint32_t count;
} geometry;

static inline vec3s to_vec3s(rtk_vec3 v) { return (vec3s){{v.x, v.y, v.z}}; }

/* From -1 to 1 on each axis. */
geometry geometry_box(void);
/* Of radius 1. `uv.x` is 1 on the upper half and -1 on the lower; pulling the halves apart makes a capsule. */
geometry geometry_ball(void);
/* Along Y, from -1 to 1 on each axis. Two opposite quarters are darker, so that a turn shows. */
geometry geometry_cylinder(void);
/* Of size 1. One of over 512 cells a side is drawn by fewer of its samples. */
geometry geometry_height_field(const rtk_height_field *field);
/* With flat faces. */
geometry geometry_mesh(const rtk_mesh *mesh);
/* The convex hull of the vertices, as physics sees them. When they enclose nothing, the mesh itself. */
geometry geometry_hull(const rtk_mesh *mesh);

#endif

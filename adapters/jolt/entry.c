/* The C entry points. They are built without AVX2, so that they can report its absence. */
#include "backend.h"
#include "base/error.h"
#include "base/memory.h"
#include "processor.h"

enum { DEFAULT_BODIES = 3 * 65536 + 4, MOST_BODIES = 1 << 22 };
enum { FEWEST_CONTACTS = 16, MOST_CONTACTS = 1 << 21 };

void rtk_jolt_def_init(rtk_jolt_def *def, size_t size) {
    const rtk_jolt_def defaults = {
        .size = sizeof defaults, .max_bodies = DEFAULT_BODIES, .max_contacts = MOST_CONTACTS};
    sized_write(def, size, &defaults, sizeof defaults);
}

rtk_result rtk_jolt_create(const rtk_jolt_def *def, rtk_physics **physics, rtk_error *error) {
    if (!physics) return error_set(error, RTK_INVALID, "rtk_jolt_create: physics is null");
    *physics = NULL;
    if (!processor_runs_jolt()) return error_set(error, RTK_UNSUPPORTED, PROCESSOR_LACKS_AVX2);

    rtk_jolt_def full;
    rtk_jolt_def_init(&full, sizeof full);
    if (def && !sized_read(&full, def))
        return error_set(error, RTK_INVALID, "rtk_jolt_def: size is %u; call rtk_jolt_def_init first", def->size);
    if (full.max_bodies < 2 || full.max_bodies > MOST_BODIES)
        return error_set(error, RTK_INVALID, "rtk_jolt_def: max_bodies is %u; use 2 to %d", full.max_bodies,
                         MOST_BODIES);
    if (full.max_contacts < FEWEST_CONTACTS || full.max_contacts > MOST_CONTACTS)
        return error_set(error, RTK_INVALID, "rtk_jolt_def: max_contacts is %u; use %d to %d", full.max_contacts,
                         FEWEST_CONTACTS, MOST_CONTACTS);
    return rtk_jolt_create_checked(&full, physics, error);
}

uint32_t rtk_jolt_hull(const rtk_mesh *mesh, uint32_t indices[RTK_JOLT_HULL_INDICES]) {
    return mesh && mesh->vertices && indices && processor_runs_jolt() ? rtk_jolt_hull_checked(mesh, indices) : 0;
}

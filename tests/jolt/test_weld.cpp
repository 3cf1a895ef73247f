/* The adapter welds a mesh as Jolt's own Indexify does, and finds a hull's triangles. */
#include "weld.hpp"

#include <Jolt/Geometry/Indexify.h>

// Last, since cmocka defines `fail`.
#include "rig.h"

namespace {

/// Triangles between points of a coarse grid, so that many corners meet, and some triangles have no area.
void expect_the_same_weld(uint32_t count, uint32_t side, float jitter) {
    constexpr float distance = 1e-4F;
    uint32_t seed = count;
    const auto below = [&](uint32_t limit) {
        return static_cast<float>(((seed = seed * 1664525 + 1013904223) >> 8U) % limit);
    };
    JPH::VertexList corners;
    JPH::TriangleList loose;
    for (uint32_t i = 0; i < 3 * count; i++) {
        corners.push_back({below(side) + jitter * below(2), below(2), below(side)});
        if (i % 3 == 2) loose.emplace_back(corners[i - 2], corners[i - 1], corners[i]);
    }
    JPH::VertexList vertices, expected_vertices;
    JPH::IndexedTriangleList triangles, expected_triangles;
    retick::jolt::weld(corners, distance, vertices, triangles);
    JPH::Indexify(loose, expected_vertices, expected_triangles, distance);
    assert_true(vertices == expected_vertices);
    assert_true(triangles == expected_triangles);
}

void welding_gives_what_indexify_gives(void ** /*state*/) {
    for (const uint32_t count : {0U, 1U, 30U, 3000U})
        for (const uint32_t side : {2U, 20U})
            for (const float jitter : {0.0F, 5e-5F, 3e-4F}) expect_the_same_weld(count, side, jitter);
}

void a_hulls_triangles_enclose_it_and_leave_out_inner_points(void ** /*state*/) {
    rtk_vec3 points[9] = {{101, 0.5F, 1}};
    for (uint32_t i = 0; i < 8; i++)
        points[i + 1] = {(i & 1U) != 0 ? 102.0F : 100.0F, (i & 2U) != 0 ? 1.0F : 0.0F, (i & 4U) != 0 ? 3.0F : 0.0F};
    uint32_t indices[RTK_JOLT_HULL_INDICES];
    const rtk_mesh box = {points, nullptr, 9, 0}, flat = {points + 1, nullptr, 4, 0};
    assert_int_equal(rtk_jolt_hull(&flat, indices), 0);
    assert_int_equal(rtk_jolt_hull(&box, indices), 36);
    const auto corner = [&](uint32_t i) {
        assert_in_range(indices[i], 1, 8);
        return JPH::Vec3(points[indices[i]].x - 101, points[indices[i]].y - 0.5F, points[indices[i]].z - 1);
    };
    float volume = 0;
    for (uint32_t i = 0; i < 36; i += 3) volume += corner(i).Dot(corner(i + 1).Cross(corner(i + 2))) / 6;
    assert_near(volume, 6, 1e-4);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        rig_test(welding_gives_what_indexify_gives),
        cmocka_unit_test(a_hulls_triangles_enclose_it_and_leave_out_inner_points),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* Joins the corners of loose triangles that lie at one place. Jolt's npm build does so only at a fixed distance. */
#include "weld.hpp"

#include <numeric>

namespace retick::jolt {
namespace {

struct Corner {
    double along; ///< A direction in which no ordinary mesh is flat, so that few corners are level with one another.
    JPH::Float3 place;
    uint32_t index;
};

std::vector<Corner> sorted_corners(const JPH::VertexList &corners) {
    std::vector<Corner> sorted;
    sorted.reserve(corners.size());
    for (const JPH::Float3 &place : corners) {
        // The direction is a little shorter than 1, so two corners are never further apart along it than they are.
        const double along = 0.3713907 * double{place.x} + 0.5570859 * double{place.y} + 0.7071067 * double{place.z};
        sorted.push_back({along, place, static_cast<uint32_t>(sorted.size())});
    }
    const auto key = [](const Corner &c) { return std::tie(c.along, c.place.x, c.place.y, c.place.z, c.index); };
    std::sort(sorted.begin(), sorted.end(), [&](const Corner &a, const Corner &b) { return key(a) < key(b); });
    return sorted;
}

/// For each corner, an earlier one of its group; for the group's first, itself.
std::vector<uint32_t> link_corners(const JPH::VertexList &corners, float distance) {
    std::vector<uint32_t> links(corners.size());
    std::iota(links.begin(), links.end(), 0U);
    const auto first_of = [&](uint32_t index) {
        while (links[index] != index) index = links[index] = links[links[index]];
        return index;
    };
    const auto join = [&](const Corner &a, const Corner &b) {
        const uint32_t one = first_of(a.index), other = first_of(b.index);
        links[std::max(one, other)] = std::min(one, other);
    };
    std::vector<Corner> distinct;
    for (const Corner &corner : sorted_corners(corners)) {
        if (!distinct.empty() && distinct.back().place == corner.place) {
            join(distinct.back(), corner);
            continue;
        }
        const double least = corner.along - double{distance};
        for (auto near = distinct.rbegin(); near != distinct.rend() && near->along >= least; ++near)
            if (JPH::Vec3(near->place).IsClose(JPH::Vec3(corner.place), distance * distance)) join(*near, corner);
        distinct.push_back(corner);
    }
    return links;
}

} // namespace

void weld(const JPH::VertexList &corners, float distance, JPH::VertexList &vertices,
          JPH::IndexedTriangleList &triangles) {
    // Each link in turn becomes the number of its vertex.
    std::vector<uint32_t> numbers = link_corners(corners, distance);
    for (uint32_t i = 0; i < numbers.size(); i++) {
        const bool first = numbers[i] == i;
        numbers[i] = first ? static_cast<uint32_t>(vertices.size()) : numbers[numbers[i]];
        if (first) vertices.push_back(corners[i]);
    }
    for (size_t i = 0; i + 2 < numbers.size(); i += 3) {
        const JPH::IndexedTriangle triangle(numbers[i], numbers[i + 1], numbers[i + 2], 0);
        if (!triangle.IsDegenerate(vertices)) triangles.push_back(triangle);
    }
}

} // namespace retick::jolt

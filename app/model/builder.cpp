/* Gathers the meshes of a model into one space, in one part for each texture. */
#include "model/builder.hpp"

#include "model/source.hpp"

#include <cfloat>
#include <cmath>

namespace models {
namespace {

struct Axes {
    Vector x, y, z;
    explicit Axes(const Matrix &m) : x(m.a1, m.b1, m.c1), y(m.a2, m.b2, m.c2), z(m.a3, m.b3, m.c3) {}
    bool mirrors() const { return x * (y ^ z) < 0; }
};

/* By the matrix of cofactors, which keeps a normal at right angles to its surface under any scale. */
rtk_vec3 place_normal(const Axes &axes, rtk_vec3 normal) {
    const Vector given = widen(normal);
    const Vector turned = (axes.y ^ axes.z) * given.x + (axes.z ^ axes.x) * given.y + (axes.x ^ axes.y) * given.z;
    const double length = turned.Length();
    if (!std::isnormal(length)) return {0, 0, 0};
    return narrow(turned * ((axes.mirrors() ? -1 : 1) / length));
}

} // namespace

float narrow(double value) { return std::abs(value) <= double{FLT_MAX} ? static_cast<float>(value) : INFINITY; }

void Budget::spend(size_t count, size_t times) {
    if (times != 0 && count > (limit_ - spent_) / times)
        throw Refusal("it unpacks to more than " + std::to_string(limit_) + " " + unit_ +
                          "; simplify it, or raise [limits] max_file_bytes",
                      RTK_LIMIT);
    spent_ += count * times;
}

Triangles &Builder::part_for(const Texture &texture) {
    const auto [place, is_new] =
        places_.try_emplace({texture.name, texture.wrap_u, texture.wrap_v, texture.pixelated}, parts.size());
    if (is_new) parts.push_back({texture, {}});
    return parts[place->second].triangles;
}

void Builder::add(const Triangles &mesh, const Texture &texture, const Matrix &placement) {
    if (mesh.indices.empty()) return;
    const Axes axes(placement);
    Triangles &part = part_for(texture);
    const auto first = static_cast<uint32_t>(part.vertices.size());
    for (size_t i = 0; i < mesh.vertices.size(); i++) {
        model_vertex placed = mesh.vertices[i];
        placed.position = narrow(placement * widen(placed.position));
        placed.normal = place_normal(axes, placed.normal);
        if (!std::isfinite(placed.position.x + placed.position.y + placed.position.z))
            throw Refusal("a vertex is not finite; mend the model, and export it again");
        part.vertices.push_back(placed);
    }
    /* A mirror turns a triangle inside out, unless two of its corners change places. */
    const bool mirrored = axes.mirrors();
    for (size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
        const uint32_t a = mesh.indices[i], b = mesh.indices[i + 1], c = mesh.indices[i + 2];
        if (std::max({a, b, c}) >= mesh.vertices.size()) {
            dropped_triangles++;
            continue;
        }
        part.indices.insert(part.indices.end(), {first + a, first + (mirrored ? c : b), first + (mirrored ? b : c)});
    }
}

} // namespace models

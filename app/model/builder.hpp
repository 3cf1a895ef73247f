/* Gathers the meshes of a model into one space, in one part for each texture. */
#ifndef APP_MODEL_BUILDER_HPP
#define APP_MODEL_BUILDER_HPP

#include "model/part.h"

#include <assimp/types.h>

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace models {

using Matrix = aiMatrix4x4t<double>;
using Vector = aiVector3t<double>;

struct Triangles {
    std::vector<model_vertex> vertices;
    std::vector<uint32_t> indices;
};

struct Texture {
    std::string name; /* Empty when there is none. Equal names are one image. */
    /* Only a window calls it, so a server needs no image files. It throws a Refusal. */
    std::function<std::string()> read;
    model_wrap wrap_u = MODEL_REPEAT, wrap_v = MODEL_REPEAT;
    bool pixelated = false;
};

struct Part {
    Texture texture;
    Triangles triangles;
};

/* A few bytes of a file can ask for any amount of memory or work. This counts what they ask for, before it is spent. */
class Budget {
  public:
    Budget(size_t limit, const char *unit) : limit_(limit), unit_(unit) {}
    void spend(size_t count, size_t times = 1);

  private:
    size_t limit_, spent_ = 0;
    const char *unit_;
};

class Builder {
  public:
    void add(const Triangles &mesh, const Texture &texture, const Matrix &placement);

    std::vector<Part> parts;
    size_t dropped_triangles = 0; /* For naming a vertex that isn't there. */

  private:
    Triangles &part_for(const Texture &texture);

    std::map<std::tuple<std::string, model_wrap, model_wrap, bool>, size_t> places_;
};

/* What doesn't fit in a float becomes infinite. */
float narrow(double value);
inline rtk_vec3 narrow(const Vector &v) { return {narrow(v.x), narrow(v.y), narrow(v.z)}; }
inline Vector widen(rtk_vec3 v) { return {v.x, v.y, v.z}; }

} // namespace models

#endif

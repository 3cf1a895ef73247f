/* The base colour and texture of a glTF material. */
#ifndef APP_MODEL_GLTF_MATERIAL_HPP
#define APP_MODEL_GLTF_MATERIAL_HPP

#include "model/builder.hpp"
#include "model/gltf_file.hpp"

namespace models {

struct Surface {
    Vector color{1, 1, 1};
    Texture texture;
    std::string uv_attribute = "TEXCOORD_0";
    Matrix uv_transform; /* Of (u, v, 0). */
};

/* A negative index gives the default material. */
Surface gltf_surface(const std::shared_ptr<const GltfFile> &file, int material_index);

} // namespace models

#endif

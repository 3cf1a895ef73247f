/* Places the meshes of a glTF file's scene as a viewer shows them at rest: by their nodes, instances and skins. */
#ifndef APP_MODEL_GLTF_SCENE_HPP
#define APP_MODEL_GLTF_SCENE_HPP

#include "model/builder.hpp"
#include "model/gltf_file.hpp"

namespace models {

void add_gltf_scene(const std::shared_ptr<const GltfFile> &file, Builder &builder);

} // namespace models

#endif

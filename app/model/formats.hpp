/* One reader for each format of a model. */
#ifndef APP_MODEL_FORMATS_HPP
#define APP_MODEL_FORMATS_HPP

#include "model/builder.hpp"
#include "model/gltf_file.hpp"
#include "model/source.hpp"

namespace models {

/* Places the meshes of the file's scene as a viewer shows them at rest: by their nodes, instances and skins. */
void add_gltf_scene(const std::shared_ptr<const GltfFile> &file, Builder &builder);
void add_obj(const folder &files, const std::string &name, Builder &builder);

} // namespace models

#endif

/* Opens a glTF 2.0 file: its description through TinyGLTF, and its buffers through the project's folder. */
#ifndef APP_MODEL_GLTF_FILE_HPP
#define APP_MODEL_GLTF_FILE_HPP

#include "model/source.hpp"

#include <tiny_gltf.h>

#include <memory>

namespace models {

inline constexpr const char *DRACO = "KHR_draco_mesh_compression", *MESHOPT = "EXT_meshopt_compression",
                            *INSTANCING = "EXT_mesh_gpu_instancing", *TEXTURE_TRANSFORM = "KHR_texture_transform",
                            *WEBP = "EXT_texture_webp", *SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness";

struct GltfImage {
    std::string uri; /* Empty when it is in a buffer view. */
    int view;
};

struct GltfFile {
    const folder *files;
    std::string name;
    tinygltf::Model model; /* Without its buffers and images. No index in it has been checked. */
    std::vector<std::string> buffers;
    std::vector<GltfImage> images;
};

/* Null for a file of glTF 1.0. Refuses one that requires an extension which isn't supported. */
std::shared_ptr<const GltfFile> read_gltf_file(const folder &files, const std::string &name, std::string_view bytes);

template <typename Item> const Item &item_at(const std::vector<Item> &items, int index, const char *kind) {
    if (index < 0 || static_cast<size_t>(index) >= items.size())
        refuse_broken(std::string("there is no ") + kind + " " + std::to_string(index));
    return items[static_cast<size_t>(index)];
}

/* TinyGLTF leaves extensions as trees of values. These give a null value, or `otherwise`, for what is absent. */
const tinygltf::Value &extension(const tinygltf::ExtensionMap &extensions, const char *name);
const tinygltf::Value &member(const tinygltf::Value &object, const char *key);
int integer(const tinygltf::Value &value, int otherwise = -1);
double number_at(const tinygltf::Value &array, size_t index, double otherwise);

} // namespace models

#endif

/* The base colour and texture of a glTF material. */
#include "model/gltf_material.hpp"

#include "model/gltf_data.hpp"

#include <cmath>

namespace models {
namespace {

model_wrap wrap_of(int mode) {
    if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return MODEL_CLAMP;
    return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? MODEL_MIRROR : MODEL_REPEAT;
}

Texture texture_at(const std::shared_ptr<const GltfFile> &file, int index) {
    const tinygltf::Texture &given = item_at(file->model.textures, index, "texture");
    const int source = integer(member(extension(given.extensions, WEBP), "source"), given.source);
    Texture texture{"image " + std::to_string(source), [file, source] {
                        const GltfImage &image = item_at(file->images, source, "image");
                        return image.uri.empty() ? std::string(GltfData(*file).view(image.view))
                                                 : read_uri(*file->files, file->name, image.uri);
                    }};
    if (source >= 0 && static_cast<size_t>(source) < file->images.size()) {
        const std::string &uri = file->images[static_cast<size_t>(source)].uri;
        if (!uri.empty() && uri.rfind("data:", 0) != 0) texture.name = uri;
    }
    if (given.sampler < 0) return texture;
    const tinygltf::Sampler &sampler = item_at(file->model.samplers, given.sampler, "sampler");
    texture.wrap_u = wrap_of(sampler.wrapS);
    texture.wrap_v = wrap_of(sampler.wrapT);
    texture.pixelated = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
    return texture;
}

/* A quantised file keeps the scale of its texture coordinates here. */
Matrix uv_transform_of(const tinygltf::Value &transform) {
    const tinygltf::Value &offset = member(transform, "offset"), &scale = member(transform, "scale");
    const double angle =
        member(transform, "rotation").IsNumber() ? member(transform, "rotation").GetNumberAsDouble() : 0;
    const double u = number_at(scale, 0, 1), v = number_at(scale, 1, 1);
    Matrix matrix;
    matrix.a1 = std::cos(angle) * u;
    matrix.a2 = std::sin(angle) * v;
    matrix.a4 = number_at(offset, 0, 0);
    matrix.b1 = -std::sin(angle) * u;
    matrix.b2 = std::cos(angle) * v;
    matrix.b4 = number_at(offset, 1, 0);
    return matrix;
}

void use_texture(Surface &surface, Texture texture, int uv_set, const tinygltf::Value &transform) {
    surface.texture = std::move(texture);
    surface.uv_attribute = "TEXCOORD_" + std::to_string(integer(member(transform, "texCoord"), uv_set));
    surface.uv_transform = uv_transform_of(transform);
}

} // namespace

Surface gltf_surface(const std::shared_ptr<const GltfFile> &file, int material_index) {
    Surface surface;
    if (material_index < 0) return surface;
    const tinygltf::Material &material = item_at(file->model.materials, material_index, "material");
    if (const tinygltf::Value &glossy = extension(material.extensions, SPECULAR_GLOSSINESS); glossy.IsObject()) {
        const tinygltf::Value &color = member(glossy, "diffuseFactor"), &texture = member(glossy, "diffuseTexture");
        surface.color = {number_at(color, 0, 1), number_at(color, 1, 1), number_at(color, 2, 1)};
        if (const int index = integer(member(texture, "index")); index >= 0)
            use_texture(surface, texture_at(file, index), integer(member(texture, "texCoord"), 0),
                        member(member(texture, "extensions"), TEXTURE_TRANSFORM));
        return surface;
    }
    const std::vector<double> &color = material.pbrMetallicRoughness.baseColorFactor;
    const tinygltf::TextureInfo &texture = material.pbrMetallicRoughness.baseColorTexture;
    if (color.size() >= 3) surface.color = {color[0], color[1], color[2]};
    if (texture.index >= 0)
        use_texture(surface, texture_at(file, texture.index), texture.texCoord,
                    extension(texture.extensions, TEXTURE_TRANSFORM));
    return surface;
}

} // namespace models

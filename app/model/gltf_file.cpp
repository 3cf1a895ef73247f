/* Opens a glTF 2.0 file: its description through TinyGLTF, and its buffers through the project's folder.
 *
 * TinyGLTF is given the JSON without buffers and images, so it opens no file. It would also refuse the buffer that
 * stands for meshopt's unpacked data, and a Draco mesh's indices, since neither has bytes of its own. */
#include "model/gltf_file.hpp"

#include <jansson.h>

#include <algorithm>
#include <climits>
#include <cstring>

namespace models {
namespace {

using Json = std::unique_ptr<json_t, void (*)(json_t *)>;

const char *const SUPPORTED[] = {
    DRACO, MESHOPT, INSTANCING, TEXTURE_TRANSFORM, WEBP, SPECULAR_GLOSSINESS, "KHR_mesh_quantization",
    /* These change neither shape nor base colour, only lighting, and the window lights every model its own way. */
    "KHR_lights_punctual", "KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_dispersion",
    "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_iridescence", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_variants",
    "KHR_materials_volume"};

/* A .glb file is a header of three words, then chunks: each a length, a type and that many bytes. */
struct Chunks {
    std::string_view json, binary;
};
constexpr size_t GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8;

uint32_t word_at(std::string_view bytes, size_t offset) {
    uint32_t word = 0;
    if (bytes.size() < offset + sizeof word) refuse_broken("the file is cut short");
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
}

Chunks split_glb(std::string_view bytes) {
    Chunks chunks;
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= bytes.size() && chunks.binary.empty();) {
        const size_t length = word_at(bytes, at);
        const std::string_view type = bytes.substr(at + 4, 4), data = bytes.substr(at + CHUNK_HEADER_BYTES, length);
        if (type == "JSON") chunks.json = data;
        if (type == std::string_view("BIN\0", 4)) chunks.binary = data;
        at += CHUNK_HEADER_BYTES + (length + 3) / 4 * 4;
    }
    return chunks;
}

Json parse_json(std::string_view text) {
    json_error_t error;
    constexpr size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL; /* Some tools pad a chunk with zeros. */
    if (text.empty()) refuse_broken("it holds no JSON");
    Json root(json_loadb(text.data(), text.size(), flags, &error), json_decref);
    if (!root && json_error_code(&error) == json_error_invalid_utf8) {
        /* Some tools write the names of nodes and materials in a code page of Windows. No name is used here. */
        std::string ascii(text);
        std::replace_if(
            ascii.begin(), ascii.end(), [](char c) { return (c & 0x80) != 0; }, '_');
        root.reset(json_loadb(ascii.data(), ascii.size(), flags, &error));
    }
    if (!root) refuse_broken("line " + std::to_string(error.line) + ": " + error.text);
    return root;
}

std::vector<json_t *> items_of(const json_t *object, const char *key) {
    const json_t *array = json_object_get(object, key);
    std::vector<json_t *> items(json_array_size(array));
    for (size_t i = 0; i < items.size(); i++) items[i] = json_array_get(array, i);
    return items;
}

std::string text_of(const json_t *value) { return json_is_string(value) ? json_string_value(value) : ""; }

bool has_json_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name) != nullptr;
}

bool is_first_version(const json_t *root) {
    const json_t *version = json_object_get(json_object_get(root, "asset"), "version");
    return json_is_number(version) ? json_number_value(version) < 2 : text_of(version)[0] == '1';
}

void check_required(const json_t *root) {
    std::string missing;
    for (const json_t *item : items_of(root, "extensionsRequired")) {
        const std::string name = text_of(item);
        if (std::find(std::begin(SUPPORTED), std::end(SUPPORTED), name) == std::end(SUPPORTED))
            missing += (missing.empty() ? "" : ", ") + (name.empty() ? "one with no name" : name);
    }
    if (!missing.empty())
        throw Refusal("it requires a glTF extension that isn't supported: " + missing.substr(0, 200) +
                          "; export it without that",
                      RTK_UNSUPPORTED);
}

void read_resources(GltfFile &file, const json_t *root, std::string_view binary) {
    size_t total = 0;
    for (const json_t *buffer : items_of(root, "buffers")) {
        const std::string uri = text_of(json_object_get(buffer, "uri"));
        const json_t *packing = json_object_get(json_object_get(buffer, "extensions"), MESHOPT);
        if (json_is_true(json_object_get(packing, "fallback")))
            file.buffers.emplace_back();
        else if (uri.empty())
            file.buffers.emplace_back(file.buffers.empty() ? binary : "");
        else
            file.buffers.push_back(read_uri(*file.files, file.name, uri));
        total += file.buffers.back().size();
        if (total / 16 > file.files->max_file_bytes)
            throw Refusal("its buffers are too large together; simplify it, or raise [limits] max_file_bytes",
                          RTK_LIMIT);
    }
    for (const json_t *image : items_of(root, "images")) {
        const json_t *view = json_object_get(image, "bufferView");
        const json_int_t index = json_is_integer(view) ? json_integer_value(view) : -1;
        file.images.push_back(
            {text_of(json_object_get(image, "uri")), static_cast<int>(std::clamp<json_int_t>(index, -1, INT_MAX))});
    }
}

void read_description(GltfFile &file, json_t *root) {
    for (const char *unused : {"buffers", "images", "animations", "cameras", "extensions", "extras"})
        json_object_del(root, unused);
    for (const json_t *mesh : items_of(root, "meshes"))
        for (json_t *primitive : items_of(mesh, "primitives"))
            if (has_json_extension(primitive, DRACO)) json_object_del(primitive, "indices");
    const std::unique_ptr<char, void (*)(void *)> text(json_dumps(root, JSON_COMPACT), std::free);
    if (!text) throw std::bad_alloc();
    std::string error, warning;
    const auto length = static_cast<unsigned>(std::min<size_t>(std::strlen(text.get()), UINT_MAX));
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&file.model, &error, &warning, text.get(), length, "",
                                                  tinygltf::NO_REQUIRE))
        refuse_broken(error.substr(0, error.find('\n')));
}

const tinygltf::Value ABSENT; // NOLINT(cert-err58-cpp): a null value allocates nothing.

} // namespace

std::shared_ptr<const GltfFile> read_gltf_file(const folder &files, const std::string &name, std::string_view bytes) {
    const bool is_binary = bytes.substr(0, 4) == "glTF";
    if (is_binary && word_at(bytes, 4) == 1) return nullptr;
    const Chunks chunks = is_binary ? split_glb(bytes) : Chunks{bytes, {}};
    const Json root = parse_json(without_mark(chunks.json));
    if (is_first_version(root.get())) return nullptr;
    check_required(root.get());
    const auto file = std::make_shared<GltfFile>(GltfFile{&files, name, {}, {}, {}});
    read_resources(*file, root.get(), chunks.binary);
    read_description(*file, root.get());
    return file;
}

const tinygltf::Value &extension(const tinygltf::ExtensionMap &extensions, const char *name) {
    const auto found = extensions.find(name);
    return found == extensions.end() ? ABSENT : found->second;
}

const tinygltf::Value &member(const tinygltf::Value &object, const char *key) {
    return object.IsObject() ? object.Get(key) : ABSENT;
}

int integer(const tinygltf::Value &value, int otherwise) { return value.IsInt() ? value.Get<int>() : otherwise; }

double number_at(const tinygltf::Value &array, size_t index, double otherwise) {
    if (index >= array.ArrayLen()) return otherwise;
    const tinygltf::Value &item = array.Get(static_cast<int>(index));
    return item.IsNumber() ? item.GetNumberAsDouble() : otherwise;
}

} // namespace models

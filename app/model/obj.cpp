/* Reads OBJ files through assimp, which also reads glTF's first version. */
#include "model/formats.hpp"

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <deque>

namespace models {
namespace {

/* assimp skips an indented line and a number such as .5 without a word, and trips over a comment after a face. */
std::string tidy_obj(std::string_view text) {
    std::string tidied;
    tidied.reserve(text.size());
    for (bool continued = false; !text.empty();) {
        std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(text.size(), line.size() + (text.substr(line.size(), 2) == "\r\n" ? 2 : 1)));
        if (!continued) line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
        /* Other lines hold names, which may have any character. */
        const bool has_numbers = continued || line.substr(0, 1) == "v" || line.substr(0, 1) == "f";
        char before = ' ';
        for (const char next : line) {
            const bool starts_word = has_numbers && (before == ' ' || before == '\t');
            if (starts_word && next == '#') break; /* Within a word it is Windows' not-a-number: 1.#QNAN. */
            if (starts_word && next == '.') tidied += '0';
            tidied += before = next;
        }
        tidied += '\n';
        continued = has_numbers && before == '\\';
    }
    return tidied;
}

/* assimp opens the model, and the files that the model names, through this alone. */
class ProjectFiles final : public Assimp::IOSystem {
  public:
    explicit ProjectFiles(const folder &files) : files_(files) {}

    char getOsSeparator() const override { return '/'; }
    bool Exists(const char *name) const override { return load(name) != nullptr; }
    void Close(Assimp::IOStream *stream) override { delete stream; }
    Assimp::IOStream *Open(const char *name, const char *mode) override {
        const std::string *bytes = mode[0] == 'r' ? load(name) : nullptr;
        if (bytes == nullptr) return nullptr;
        return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t *>(bytes->data()), bytes->size());
    }

    /* Why the last file that couldn't be opened wasn't. */
    const std::string &refusal() const { return refusal_; }

  private:
    const std::string *load(const std::string &name) const {
        if (const auto found = loaded_.find(name); found != loaded_.end()) return &found->second;
        try {
            std::string bytes = read_file(files_, name);
            /* assimp would take a byte-order mark for part of the first word, and drop that line. */
            if (!has_extension(name, ".bin")) bytes = std::string(without_mark(bytes));
            if (has_extension(name, ".obj")) bytes = tidy_obj(bytes);
            return &(loaded_[name] = std::move(bytes));
        } catch (const Refusal &refusal) {
            refusal_ = refusal.what();
            return nullptr;
        }
    }

    const folder &files_;
    mutable std::map<std::string, std::string> loaded_;
    mutable std::string refusal_;
};

Texture texture_of(const folder &files, const std::string &model, const aiScene &scene, const aiMaterial &material) {
    aiString path;
    if (material.GetTexture(aiTextureType_DIFFUSE, 0, &path) != aiReturn_SUCCESS) return {};
    Texture texture{path.C_Str(), {}};
    texture.read = [&files, model, name = texture.name] { return read_beside(files, model, name); };
    /* With no height, the width counts the bytes of an image file. */
    if (const aiTexture *inside = scene.GetEmbeddedTexture(path.C_Str()); inside != nullptr && inside->mHeight == 0)
        texture.read = [bytes = std::string(reinterpret_cast<const char *>(inside->pcData), inside->mWidth)] {
            return bytes;
        };
    return texture;
}

aiColor4D color_of(const aiMaterial &material, bool textured) {
    aiColor4D color(1, 1, 1, 1);
    material.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    /* Beside a texture, Maya writes black for the colour. Blender writes none, which assimp gives as this grey. */
    const bool unset = color.r == color.g && color.g == color.b && (color.r == 0 || color.r == 0.6F);
    return textured && unset ? aiColor4D(1, 1, 1, 1) : color;
}

Triangles triangles_of(const aiMesh &mesh, const aiColor4D &color) {
    Triangles made;
    for (unsigned i = 0; i < mesh.mNumVertices; i++) {
        const aiVector3D at = mesh.mVertices[i], normal = mesh.HasNormals() ? mesh.mNormals[i] : aiVector3D();
        const aiVector3D uv = mesh.HasTextureCoords(0) ? mesh.mTextureCoords[0][i] : aiVector3D();
        const aiColor4D tint = mesh.HasVertexColors(0) ? mesh.mColors[0][i] * color : color;
        made.vertices.push_back(
            {{at.x, at.y, at.z}, {normal.x, normal.y, normal.z}, {uv.x, 1 - uv.y}, {tint.r, tint.g, tint.b}});
    }
    for (const aiFace *face = mesh.mFaces; face < mesh.mFaces + mesh.mNumFaces; face++)
        if (face->mNumIndices == 3) made.indices.insert(made.indices.end(), face->mIndices, face->mIndices + 3);
    return made;
}

} // namespace

void add_obj(const folder &files, const std::string &name, Builder &builder) {
    Assimp::Importer importer;
    auto *const project = new ProjectFiles(files);
    importer.SetIOHandler(project); /* It takes it over. */
    const aiScene *scene = importer.ReadFile(name, aiProcess_ValidateDataStructure | aiProcess_Triangulate);
    if (scene == nullptr)
        refuse_broken(std::string(importer.GetErrorString()).substr(0, 140) + (project->refusal().empty() ? "" : "; ") +
                      project->refusal());

    std::deque<std::pair<const aiNode *, Matrix>> waiting{{scene->mRootNode, Matrix()}};
    for (; !waiting.empty(); waiting.pop_front()) {
        const aiNode &node = *waiting.front().first;
        const Matrix placement = waiting.front().second * static_cast<Matrix>(node.mTransformation);
        for (unsigned i = 0; i < node.mNumChildren; i++) waiting.emplace_back(node.mChildren[i], placement);
        for (unsigned i = 0; i < node.mNumMeshes; i++) {
            const aiMesh &mesh = *scene->mMeshes[node.mMeshes[i]];
            const aiMaterial &material = *scene->mMaterials[mesh.mMaterialIndex];
            const Texture texture = texture_of(files, name, *scene, material);
            builder.add(triangles_of(mesh, color_of(material, !texture.name.empty())), texture, placement);
        }
    }
}

} // namespace models

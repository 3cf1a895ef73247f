/* Places the meshes of a glTF file's scene by their nodes and instances, and those with skins in their bind pose. */
#include "model/formats.hpp"
#include "model/gltf_data.hpp"
#include "model/gltf_material.hpp"

#include <algorithm>
#include <cmath>

namespace models {
namespace {

/* A model has at most one vertex, and one triangle, for this many bytes of the limit on a file's size. */
constexpr size_t BYTES_FOR_EACH = 4;

/* glTF lists a matrix column by column. */
Matrix matrix_from(const double *m) {
    return Matrix(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11], m[12], m[13], m[14], m[15])
        .Transpose();
}

/* Any of the three may be null. */
Matrix matrix_from(const double *translation, const double *rotation, const double *scale) {
    aiQuaterniont<double> turn;
    if (rotation != nullptr)
        turn = aiQuaterniont<double>(rotation[3], rotation[0], rotation[1], rotation[2]).Normalize();
    Matrix matrix(turn.GetMatrix()), stretch;
    if (scale != nullptr) matrix *= Matrix::Scaling({scale[0], scale[1], scale[2]}, stretch);
    if (translation != nullptr)
        std::tie(matrix.a4, matrix.b4, matrix.c4) = std::tie(translation[0], translation[1], translation[2]);
    return matrix;
}

Matrix local_matrix(const tinygltf::Node &node) {
    const auto given = [](const std::vector<double> &numbers, size_t count) {
        if (!numbers.empty() && numbers.size() != count)
            refuse_broken("a node's transform has too few or many numbers");
        return numbers.empty() ? nullptr : numbers.data();
    };
    if (const double *whole = given(node.matrix, 16)) return matrix_from(whole);
    return matrix_from(given(node.translation, 3), given(node.rotation, 4), given(node.scale, 3));
}

/* Null when there is none. */
const Table *find_table(const std::map<std::string, Table> &tables, const std::string &name, size_t count,
                        size_t least_width) {
    const auto found = tables.find(name);
    if (found == tables.end()) return nullptr;
    if (found->second.count() < count || found->second.width < least_width)
        refuse_broken(name + " has too few numbers");
    return &found->second;
}

bool draws_triangles(const tinygltf::Primitive &primitive) {
    return primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN &&
           primitive.attributes.count("POSITION") != 0;
}

Triangles painted(const PrimitiveData &data, const Surface &surface) {
    const size_t count = data.attributes.at("POSITION").count();
    const Table *positions = find_table(data.attributes, "POSITION", count, 3);
    const Table *normals = find_table(data.attributes, "NORMAL", count, 3);
    const Table *uvs = find_table(data.attributes, surface.uv_attribute, count, 2);
    const Table *colors = find_table(data.attributes, "COLOR_0", count, 3);
    Triangles made{std::vector<model_vertex>(count), data.indices};
    for (size_t i = 0; i < count; i++) {
        const Vector uv = uvs != nullptr ? Vector(uvs->row(i)[0], uvs->row(i)[1], 0) : Vector();
        const rtk_vec3 placed_uv = narrow(surface.uv_transform * uv);
        made.vertices[i] = {narrow(positions->vector(i)),
                            narrow(normals != nullptr ? normals->vector(i) : Vector()),
                            {placed_uv.x, placed_uv.y},
                            narrow(colors != nullptr ? colors->vector(i).SymMul(surface.color) : surface.color)};
    }
    return made;
}

struct PlacedNode {
    size_t rank = SIZE_MAX; /* Lower, the nearer it is to a root. */
    Matrix placement;
};

class SceneReader {
  public:
    SceneReader(const std::shared_ptr<const GltfFile> &file, Builder &builder)
        : file_(file), model_(file->model), data_(*file), builder_(builder),
          vertices_(file->files->max_file_bytes / BYTES_FOR_EACH, "vertices"),
          triangles_(file->files->max_file_bytes / BYTES_FOR_EACH, "triangles"),
          visits_(file->files->max_file_bytes / 64, "nodes and instances") {}

    void read() {
        if (!model_.skins.empty()) place_all_nodes();
        const int scene = std::max(model_.defaultScene, 0);
        const auto shown = walk(model_.scenes.empty() ? roots() : item_at(model_.scenes, scene, "scene").nodes);
        /* The nodes that show a mesh alike share its decoding. */
        std::map<std::pair<int, std::vector<double>>, std::vector<Matrix>> copies;
        for (const auto &[index, placement] : shown) {
            const tinygltf::Node &node = model_.nodes[static_cast<size_t>(index)];
            if (node.mesh < 0) continue;
            const std::vector<double> &usual = item_at(model_.meshes, node.mesh, "mesh").weights;
            const std::vector<double> &weights = node.weights.empty() ? usual : node.weights;
            visits_.spend(weights.size());
            /* A skin places its mesh, and the mesh's own node doesn't. */
            add_instances(node, has_skin(node) ? bind_placement(node.skin) : placement, copies[{node.mesh, weights}]);
        }
        for (const auto &[use, placements] : copies) reserve(mesh_at(use.first), placements.size());
        for (const auto &[use, placements] : copies)
            for (const tinygltf::Primitive &primitive : mesh_at(use.first).primitives)
                if (draws_triangles(primitive)) add_primitive(primitive, use.second, placements);
    }

  private:
    const tinygltf::Mesh &mesh_at(int index) const { return item_at(model_.meshes, index, "mesh"); }

    std::vector<int> roots() const {
        std::vector<bool> is_child(model_.nodes.size());
        for (const tinygltf::Node &node : model_.nodes)
            for (const int child : node.children)
                if (child >= 0 && static_cast<size_t>(child) < is_child.size())
                    is_child[static_cast<size_t>(child)] = true;
        std::vector<int> found;
        for (size_t i = 0; i < is_child.size(); i++)
            if (!is_child[i]) found.push_back(static_cast<int>(i));
        return found;
    }

    /* These nodes and all below them, each with its matrix in the model's space. */
    std::vector<std::pair<int, Matrix>> walk(const std::vector<int> &tops) {
        std::vector<std::pair<int, Matrix>> placed;
        const auto visit = [&](int index, const Matrix &parent) {
            visits_.spend(1);
            placed.emplace_back(index, parent * local_matrix(item_at(model_.nodes, index, "node")));
        };
        for (const int top : tops) visit(top, Matrix());
        for (size_t begin = 0, depth = 0; begin < placed.size(); depth++) {
            if (depth > model_.nodes.size()) refuse_broken("a node is its own ancestor");
            for (const size_t end = placed.size(); begin < end; begin++) {
                const auto [index, parent] = placed[begin];
                for (const int child : model_.nodes[static_cast<size_t>(index)].children) visit(child, parent);
            }
        }
        return placed;
    }

    /* A skin's joints need not be in the scene. */
    void place_all_nodes() {
        nodes_.resize(model_.nodes.size());
        size_t rank = 0;
        for (const auto &[index, placement] : walk(roots())) nodes_[static_cast<size_t>(index)] = {rank++, placement};
    }

    bool has_skin(const tinygltf::Node &node) {
        if (node.skin < 0 || item_at(model_.skins, node.skin, "skin").joints.empty()) return false;
        const std::vector<tinygltf::Primitive> &primitives = mesh_at(node.mesh).primitives;
        visits_.spend(primitives.size() / 16);
        return std::any_of(primitives.begin(), primitives.end(),
                           [](const tinygltf::Primitive &each) { return each.attributes.count("WEIGHTS_0") != 0; });
    }

    /* A mesh's vertices are its bind pose, but only its joints say where that stands, and in which units. In that pose
     * they all agree. A file may be saved in another, so the topmost speaks for them. */
    Matrix bind_placement(int skin_index) {
        if (const auto known = bind_placements_.find(skin_index); known != bind_placements_.end()) return known->second;
        const tinygltf::Skin &skin = item_at(model_.skins, skin_index, "skin");
        visits_.spend(skin.joints.size());
        const auto top = std::min_element(skin.joints.begin(), skin.joints.end(), [this](int a, int b) {
            return item_at(nodes_, a, "node").rank < item_at(nodes_, b, "node").rank;
        });
        std::map<std::string, Table> tables;
        if (skin.inverseBindMatrices >= 0) tables["inverseBindMatrices"] = data_.accessor(skin.inverseBindMatrices);
        Matrix placement = item_at(nodes_, *top, "node").placement;
        if (const Table *unbind = find_table(tables, "inverseBindMatrices", skin.joints.size(), 16))
            placement *= matrix_from(unbind->row(static_cast<size_t>(top - skin.joints.begin())));
        return bind_placements_[skin_index] = placement;
    }

    void add_instances(const tinygltf::Node &node, const Matrix &placement, std::vector<Matrix> &placements) {
        const tinygltf::Value &attributes = member(extension(node.extensions, INSTANCING), "attributes");
        size_t count = 1;
        std::map<std::string, Table> tables;
        for (const std::string &name : attributes.Keys()) {
            const int index = integer(member(attributes, name.c_str()));
            count = item_at(model_.accessors, index, "accessor").count;
            visits_.spend(count / 4);
            tables[name] = data_.accessor(index);
        }
        const Table *moves = find_table(tables, "TRANSLATION", count, 3),
                    *turns = find_table(tables, "ROTATION", count, 4), *scales = find_table(tables, "SCALE", count, 3);
        for (size_t i = 0; i < count; i++) {
            const auto row = [i](const Table *table) { return table != nullptr ? table->row(i) : nullptr; };
            placements.push_back(placement * matrix_from(row(moves), row(turns), row(scales)));
        }
    }

    size_t declared_vertices(const tinygltf::Primitive &primitive) const {
        return item_at(model_.accessors, primitive.attributes.at("POSITION"), "accessor").count;
    }

    /* By the counts that the file declares, so that one past the limit is refused before any of it is built. */
    void reserve(const tinygltf::Mesh &mesh, size_t copies) {
        visits_.spend(mesh.primitives.size() / 16);
        for (const tinygltf::Primitive &primitive : mesh.primitives)
            if (draws_triangles(primitive)) vertices_.spend(std::max<size_t>(declared_vertices(primitive), 1), copies);
    }

    void morph(const tinygltf::Primitive &primitive, const std::vector<double> &weights, PrimitiveData &data) {
        for (size_t i = 0; i < std::min(weights.size(), primitive.targets.size()); i++)
            for (const auto &[name, index] : primitive.targets[i]) {
                if (weights[i] == 0 || (name != "POSITION" && name != "NORMAL") || data.attributes.count(name) == 0)
                    continue;
                std::vector<double> &numbers = data.attributes[name].numbers;
                const Table offsets = data_.accessor(index);
                if (offsets.numbers.size() != numbers.size()) refuse_broken("a morph target doesn't fit its mesh");
                for (size_t j = 0; j < numbers.size(); j++) numbers[j] += weights[i] * offsets.numbers[j];
            }
    }

    void add_primitive(const tinygltf::Primitive &primitive, const std::vector<double> &weights,
                       const std::vector<Matrix> &placements) {
        const Surface surface = gltf_surface(file_, primitive.material);
        PrimitiveData data = data_.primitive(primitive, [&](const std::string &name) {
            if (name == surface.uv_attribute) return !surface.texture.name.empty();
            return name == "POSITION" || name == "NORMAL" || name == "COLOR_0";
        });
        /* Draco's data has a count of its own. */
        const size_t count = data.attributes["POSITION"].count();
        vertices_.spend(count - std::min(count, declared_vertices(primitive)), placements.size());
        triangles_.spend(data.indices.size() / 3, placements.size());
        morph(primitive, weights, data);
        const Triangles mesh = painted(data, surface);
        for (const Matrix &placement : placements) builder_.add(mesh, surface.texture, placement);
    }

    std::shared_ptr<const GltfFile> file_;
    const tinygltf::Model &model_;
    GltfData data_;
    Builder &builder_;
    Budget vertices_, triangles_, visits_;
    std::vector<PlacedNode> nodes_;
    std::map<int, Matrix> bind_placements_; /* By skin. */
};

} // namespace

void add_gltf_scene(const std::shared_ptr<const GltfFile> &file, Builder &builder) {
    SceneReader(file, builder).read();
}

} // namespace models

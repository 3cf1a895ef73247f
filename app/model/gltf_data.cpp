/* The numbers in a glTF file's buffers, however they are packed: quantised, sparse, or by meshopt or Draco. */
#include "model/gltf_data.hpp"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include <cstring>
#include <numeric>

namespace models {
namespace {

/* What a model may unpack to, over the limit on a file's size. A number takes 8 bytes here, and 1 to 4 in a file. */
constexpr size_t MOST_GROWTH = 32;

template <typename Number> double load(const char *bytes) {
    Number value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
}

struct NumberType {
    size_t size;
    double (*load)(const char *bytes);
    double full; /* What stands for 1, when an accessor is normalised. */
};

NumberType number_type(int type) {
    switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return {1, load<int8_t>, INT8_MAX};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return {1, load<uint8_t>, UINT8_MAX};
    case TINYGLTF_COMPONENT_TYPE_SHORT: return {2, load<int16_t>, INT16_MAX};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return {2, load<uint16_t>, UINT16_MAX};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return {4, load<uint32_t>, UINT32_MAX};
    case TINYGLTF_COMPONENT_TYPE_FLOAT: return {4, load<float>, 1};
    default: refuse_broken("there is no component type " + std::to_string(type));
    }
}

void normalise(Table &table, int type) {
    if (type == TINYGLTF_COMPONENT_TYPE_FLOAT) return;
    const double full = number_type(type).full;
    for (double &number : table.numbers) number = std::max(number / full, -1.0);
}

std::string_view slice(std::string_view bytes, size_t offset, size_t length) {
    if (offset > bytes.size() || length > bytes.size() - offset) refuse_broken("a buffer is cut short");
    return bytes.substr(offset, length);
}

size_t size_in(const tinygltf::Value &object, const char *key) {
    const int size = integer(member(object, key), 0);
    if (size < 0) refuse_broken(std::string(key) + " is negative");
    return static_cast<size_t>(size);
}

std::string text_in(const tinygltf::Value &object, const char *key, const char *otherwise) {
    return member(object, key).IsString() ? member(object, key).Get<std::string>() : otherwise;
}

uint32_t to_index(double number) {
    if (!(number >= 0 && number <= UINT32_MAX)) refuse_broken("an index is out of range");
    return static_cast<uint32_t>(number);
}

std::vector<uint32_t> as_triangles(std::vector<uint32_t> corners, int mode) {
    if (mode == TINYGLTF_MODE_TRIANGLES) return corners;
    std::vector<uint32_t> indices;
    for (size_t i = 2; i < corners.size(); i++) {
        const size_t odd = i % 2; /* Every other triangle of a strip is wound backward. */
        if (mode == TINYGLTF_MODE_TRIANGLE_FAN)
            indices.insert(indices.end(), {corners[0], corners[i - 1], corners[i]});
        else
            indices.insert(indices.end(), {corners[i - 2], corners[i - 1 + odd], corners[i - odd]});
    }
    return indices;
}

/* meshoptimizer asserts on a stride that doesn't suit the mode or the filter, so those are checked here. */
bool decode_meshopt(const std::string &mode, std::string_view packed, size_t count, size_t stride, void *out) {
    const auto *bytes = reinterpret_cast<const unsigned char *>(packed.data());
    if (mode == "ATTRIBUTES")
        return stride % 4 == 0 && stride <= 256 &&
               meshopt_decodeVertexBuffer(out, count, stride, bytes, packed.size()) == 0;
    if (stride != 2 && stride != 4) return false;
    if (mode == "INDICES") return meshopt_decodeIndexSequence(out, count, stride, bytes, packed.size()) == 0;
    return mode == "TRIANGLES" && count % 3 == 0 &&
           meshopt_decodeIndexBuffer(out, count, stride, bytes, packed.size()) == 0;
}

bool unfilter_meshopt(const std::string &filter, size_t count, size_t stride, void *data) {
    if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(data, count, stride);
    else if (filter == "QUATERNION" && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (filter == "EXPONENTIAL" && stride % 4 == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else
        return filter == "NONE";
    return true;
}

/* Draco keeps the number type that the file's accessor has. */
Table draco_table(const draco::Mesh &mesh, const draco::PointAttribute &attribute, const tinygltf::Accessor &accessor) {
    const size_t width = attribute.num_components();
    Table table{width, std::vector<double>(mesh.num_points() * width)};
    const bool is_float = attribute.data_type() == draco::DT_FLOAT32;
    const NumberType type = number_type(is_float ? TINYGLTF_COMPONENT_TYPE_FLOAT : accessor.componentType);
    if (static_cast<size_t>(draco::DataTypeLength(attribute.data_type())) != type.size || attribute.buffer() == nullptr)
        refuse_broken("a Draco attribute differs from its accessor");
    const std::string_view bytes(reinterpret_cast<const char *>(attribute.buffer()->data()),
                                 attribute.buffer()->data_size());
    for (uint32_t point = 0; point < mesh.num_points(); point++) {
        const auto offset = static_cast<size_t>(attribute.GetBytePos(attribute.mapped_index(draco::PointIndex(point))));
        const char *element = slice(bytes, offset, width * type.size).data();
        for (size_t i = 0; i < width; i++) table.numbers[point * width + i] = type.load(element + i * type.size);
    }
    if (accessor.normalized && !is_float) normalise(table, accessor.componentType);
    return table;
}

} // namespace

GltfData::GltfData(const GltfFile &file) : file_(file), bytes_(MOST_GROWTH * file.files->max_file_bytes, "bytes") {}

std::string GltfData::unpack_meshopt(const tinygltf::Value &packing) {
    const std::string_view packed = slice(item_at(file_.buffers, integer(member(packing, "buffer")), "buffer"),
                                          size_in(packing, "byteOffset"), size_in(packing, "byteLength"));
    const size_t count = size_in(packing, "count"), stride = size_in(packing, "byteStride");
    bytes_.spend(count, stride);
    std::string bytes(count * stride, '\0');
    if (bytes.empty() || !decode_meshopt(text_in(packing, "mode", ""), packed, count, stride, bytes.data()) ||
        !unfilter_meshopt(text_in(packing, "filter", "NONE"), count, stride, bytes.data()))
        refuse_broken(std::string("its ") + MESHOPT + " data is damaged");
    return bytes;
}

std::string_view GltfData::view(int index) {
    const tinygltf::BufferView &given = item_at(file_.model.bufferViews, index, "buffer view");
    const tinygltf::Value &packing = extension(given.extensions, MESHOPT);
    if (!packing.IsObject())
        return slice(item_at(file_.buffers, given.buffer, "buffer"), given.byteOffset, given.byteLength);
    if (unpacked_views_.count(index) == 0) unpacked_views_.emplace(index, unpack_meshopt(packing));
    return unpacked_views_[index];
}

Table GltfData::read_table(int view_index, size_t offset, size_t count, size_t width, int type) {
    bytes_.spend(count, width * sizeof(double));
    if (view_index < 0 || count == 0) return {width, std::vector<double>(count * width)};
    const NumberType number = number_type(type);
    const std::string_view whole = view(view_index);
    const size_t given_stride = file_.model.bufferViews[static_cast<size_t>(view_index)].byteStride;
    const size_t size = width * number.size, stride = given_stride != 0 ? given_stride : size;
    const char *bytes = slice(whole, offset, (count - 1) * stride + size).data();
    Table table{width, std::vector<double>(count * width)};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            table.numbers[i * width + j] = number.load(bytes + i * stride + j * number.size);
    return table;
}

void GltfData::apply_sparse(const tinygltf::Accessor &accessor, Table &table) {
    const auto &[places, values] = std::tie(accessor.sparse.indices, accessor.sparse.values);
    if (accessor.sparse.count < 0) refuse_broken("a sparse accessor's count is negative");
    const auto count = static_cast<size_t>(accessor.sparse.count);
    const Table at =
        read_table(places.bufferView, static_cast<size_t>(places.byteOffset), count, 1, places.componentType);
    const Table changed = read_table(values.bufferView, static_cast<size_t>(values.byteOffset), count, table.width,
                                     accessor.componentType);
    for (size_t i = 0; i < count; i++) {
        const size_t place = to_index(at.numbers[i]);
        if (place >= table.count()) refuse_broken("a sparse accessor reaches past its end");
        std::copy_n(changed.row(i), table.width, &table.numbers[place * table.width]);
    }
}

Table GltfData::accessor(int index) {
    const tinygltf::Accessor &given = item_at(file_.model.accessors, index, "accessor");
    const auto width = static_cast<size_t>(tinygltf::GetNumComponentsInType(static_cast<uint32_t>(given.type)));
    Table table = read_table(given.bufferView, given.byteOffset, given.count, width, given.componentType);
    if (given.sparse.isSparse) apply_sparse(given, table);
    if (given.normalized) normalise(table, given.componentType);
    return table;
}

void GltfData::unpack_draco(const tinygltf::Primitive &primitive, PrimitiveData &data) {
    const tinygltf::Value &packing = extension(primitive.extensions, DRACO);
    const std::string_view packed = view(integer(member(packing, "bufferView")));
    draco::DecoderBuffer buffer;
    buffer.Init(packed.data(), packed.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) refuse_broken("its Draco data is damaged: " + decoded.status().error_msg_string());
    const draco::Mesh &mesh = *decoded.value();
    bytes_.spend(mesh.num_faces(), 3 * sizeof(double));
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh.face(face)) data.indices.push_back(corner.value());
    for (auto &[name, table] : data.attributes) {
        const int id = integer(member(member(packing, "attributes"), name.c_str()));
        if (id < 0) continue;
        const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(static_cast<uint32_t>(id));
        if (attribute == nullptr) refuse_broken("its Draco data has no " + name);
        bytes_.spend(mesh.num_points(), attribute->num_components() * sizeof(double));
        table =
            draco_table(mesh, *attribute, item_at(file_.model.accessors, primitive.attributes.at(name), "accessor"));
    }
}

PrimitiveData GltfData::primitive(const tinygltf::Primitive &primitive,
                                  const std::function<bool(const std::string &)> &is_wanted) {
    PrimitiveData data;
    for (const auto &[name, index] : primitive.attributes)
        if (is_wanted(name)) data.attributes[name] = {};
    const bool is_draco = extension(primitive.extensions, DRACO).IsObject();
    if (is_draco) unpack_draco(primitive, data);
    for (auto &[name, table] : data.attributes)
        if (table.width == 0) table = accessor(primitive.attributes.at(name));
    if (is_draco) return data;

    std::vector<uint32_t> corners(primitive.indices < 0 ? data.attributes["POSITION"].count() : 0);
    std::iota(corners.begin(), corners.end(), 0);
    if (primitive.indices >= 0)
        for (const double number : accessor(primitive.indices).numbers) corners.push_back(to_index(number));
    data.indices = as_triangles(std::move(corners), primitive.mode);
    return data;
}

} // namespace models

/* The numbers in a glTF file's buffers, however they are packed: quantised, sparse, or by meshopt or Draco. */
#ifndef APP_MODEL_GLTF_DATA_HPP
#define APP_MODEL_GLTF_DATA_HPP

#include "model/builder.hpp"
#include "model/gltf_file.hpp"

namespace models {

/* An accessor's elements, each of `width` numbers. A double holds any of glTF's number types exactly. */
struct Table {
    size_t width = 0;
    std::vector<double> numbers;

    size_t count() const { return width == 0 ? 0 : numbers.size() / width; }
    const double *row(size_t index) const { return &numbers[index * width]; }
    Vector vector(size_t index) const { return {row(index)[0], row(index)[1], row(index)[2]}; }
};

struct PrimitiveData {
    std::map<std::string, Table> attributes;
    std::vector<uint32_t> indices; /* Three a triangle. */
};

class GltfData {
  public:
    explicit GltfData(const GltfFile &file);

    Table accessor(int index);
    /* Of a primitive that draws triangles. It leaves out the attributes that `is_wanted` doesn't take. */
    PrimitiveData primitive(const tinygltf::Primitive &primitive,
                            const std::function<bool(const std::string &)> &is_wanted);
    std::string_view view(int index);

  private:
    std::string unpack_meshopt(const tinygltf::Value &packing);
    void unpack_draco(const tinygltf::Primitive &primitive, PrimitiveData &data);
    Table read_table(int view_index, size_t offset, size_t count, size_t width, int type);
    void apply_sparse(const tinygltf::Accessor &accessor, Table &table);

    const GltfFile &file_;
    Budget bytes_;
    std::map<int, std::string> unpacked_views_;
};

} // namespace models

#endif

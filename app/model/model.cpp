/* A glTF or OBJ file of a project, as triangles in one space with their colours and textures. */
#include "model/model.h"

#include "model/formats.hpp"

extern "C" {
#include "log.h"
}

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct model {
    std::vector<models::Part> parts;
};

namespace {

/* Turns what `work` throws into `error`, after `prefix`. */
template <typename Work> bool attempt(const char *prefix, rtk_error *error, const Work &work) {
    const auto refuse = [&](rtk_result code, const char *text) {
        error_write(error, code, "%s%s%s", prefix, prefix[0] ? ": " : "", text);
        return false;
    };
    try {
        work();
        return true;
    } catch (const models::Refusal &refusal) {
        return refuse(refusal.code, refusal.what());
    } catch (const std::bad_alloc &) {
        return refuse(RTK_NO_MEMORY, "out of memory");
    } catch (const std::exception &) {
        return refuse(RTK_INVALID, "the model is broken; export it again");
    }
}

std::vector<models::Part> read_parts(const folder &files, const std::string &name, const std::string &bytes) {
    using namespace models;
    const bool is_obj = has_extension(name, ".obj");
    if (!is_obj && !has_extension(name, ".gltf") && !has_extension(name, ".glb"))
        throw Refusal("it isn't a .glb, .gltf or .obj file; export it as one of those");
    Builder builder;
    if (const auto file = is_obj ? nullptr : read_gltf_file(files, name, bytes))
        add_gltf_scene(file, builder);
    else
        add_obj(files, name, builder);
    const auto is_empty = [](const Part &part) { return part.triangles.indices.empty(); };
    builder.parts.erase(std::remove_if(builder.parts.begin(), builder.parts.end(), is_empty), builder.parts.end());
    if (builder.dropped_triangles > 0)
        log_print("", RTK_LOG_WARNING,
                  "%s: %zu triangles name a vertex that isn't there, and are left out; export it again", name.c_str(),
                  builder.dropped_triangles);
    if (builder.parts.empty()) throw Refusal("the model has no triangles; export it with its faces");
    return std::move(builder.parts);
}

} // namespace

model *model_read(const folder *files, const char *name, rtk_error *error) {
    std::string bytes;
    model *made = nullptr;
    if (attempt("", error, [&] { bytes = models::read_file(*files, name); }))
        attempt(name, error, [&] { made = new model{read_parts(*files, name, bytes)}; });
    return made;
}

void model_destroy(model *self) { delete self; }

size_t model_part_count(const model *self) { return self->parts.size(); }

model_part model_part_at(const model *self, size_t index) {
    const auto &[texture, triangles] = self->parts[index];
    return {triangles.vertices.data(),
            triangles.indices.data(),
            static_cast<uint32_t>(triangles.vertices.size()),
            static_cast<uint32_t>(triangles.indices.size()),
            texture.name.empty() ? nullptr : texture.name.c_str(),
            texture.wrap_u,
            texture.wrap_v,
            texture.pixelated};
}

bool model_read_image(const model *self, size_t index, file_bytes *file, rtk_error *error) {
    return attempt("", error, [&] {
        const std::string bytes = self->parts[index].texture.read();
        *file = {static_cast<char *>(std::malloc(bytes.size() + 1)), bytes.size()};
        if (file->data == nullptr) throw std::bad_alloc();
        std::memcpy(file->data, bytes.c_str(), bytes.size() + 1);
    });
}

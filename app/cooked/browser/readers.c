/* The browser's readers of TOML and models. They stand in for project/toml.cpp, project/model.c and model/, and take
 * the cooked forms, so that a page needs none of the libraries that those use. */
#include "cooked/model.h"
#include "cooked/tree.h"
#include "model/model.h"
#include "project/model.h"
#include "project/toml.h"
#include "text.h"

#include <stdlib.h>

toml_document *toml_parse(const char *text, size_t size, const char *file, rtk_error *error) {
    return (toml_document *)cooked_tree_read(text, size, file, error);
}

const rtk_value *toml_root(const toml_document *document) { return (const rtk_value *)document; }

void toml_destroy(toml_document *document) { free(document); }

struct model {
    cooked_model cooked;
};

model *model_read(const folder *files, const char *name, rtk_error *error) {
    /* The limit was held against the original, which may be far smaller. */
    folder unlimited = *files;
    unlimited.max_file_bytes = UINT32_MAX;
    file_bytes file;
    if (folder_read(&unlimited, name, &file, error) != RTK_OK) return NULL;
    model *self = calloc(1, sizeof *self);
    const bool is_read =
        self ? cooked_model_read(&self->cooked, file.data, file.size, name, error) : fail_for_memory(error);
    free(file.data);
    if (is_read) return self;
    model_destroy(self);
    return NULL;
}

void model_destroy(model *self) {
    if (self) cooked_model_free(&self->cooked);
    free(self);
}

size_t model_part_count(const model *self) { return self->cooked.part_count; }

model_part model_part_at(const model *self, size_t index) { return self->cooked.parts[index].part; }

bool model_read_image(const model *self, size_t index, file_bytes *file, rtk_error *error) {
    const cooked_part *part = &self->cooked.parts[index];
    if (!part->image) return fail(error, "it isn't in the site; `retick export` says why");
    *file = (file_bytes){malloc(part->image_size + 1), part->image_size};
    if (!file->data) return fail_for_memory(error);
    memcpy(file->data, part->image, part->image_size + 1);
    return true;
}

struct mesh_cache {
    mesh_cache *next;
    model *source;
    char name[];
};

rtk_result mesh_cache_load(mesh_cache **cache, const folder *files, const char *name, const rtk_mesh **mesh,
                           rtk_error *error) {
    mesh_cache *entry = *cache;
    while (entry && strcmp(entry->name, name) != 0) entry = entry->next;
    if (!entry) {
        model *source = model_read(files, name, error);
        if (!source) return error->code;
        entry = malloc(sizeof *entry + strlen(name) + 1);
        if (!entry) {
            model_destroy(source);
            return error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
        }
        entry->next = *cache;
        entry->source = source;
        memcpy(entry->name, name, strlen(name) + 1);
        *cache = entry;
    }
    *mesh = &entry->source->cooked.mesh;
    return RTK_OK;
}

void mesh_cache_destroy(mesh_cache *cache) {
    while (cache) {
        mesh_cache *next = cache->next;
        model_destroy(cache->source);
        free(cache);
        cache = next;
    }
}

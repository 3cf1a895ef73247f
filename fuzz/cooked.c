/* The cooked forms of a site. What a reader takes, its writer gives back in a form that reads and writes the same. */
#include "cooked/model.h"
#include "cooked/tree.h"

#include <stdlib.h>

/* False when the bytes are neither form. */
static bool copy(const void *data, size_t size, byte_writer *out) {
    rtk_error error;
    rtk_value *root = cooked_tree_read(data, size, "scene.toml", &error);
    if (root) cooked_tree_write(out, root, NULL);
    const bool is_tree = root != NULL;
    free(root);
    cooked_model model;
    const bool is_model = cooked_model_read(&model, data, size, "level.glb", &error);
    if (is_model) cooked_model_write(out, &model);
    cooked_model_free(&model);
    return is_tree || is_model;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_writer first = writer_growing(&MEMORY_LIBC), second = first;
    if (copy(data, size, &first) && (!copy(first.data, first.size, &second) || first.size != second.size ||
                                     memcmp(first.data, second.data, first.size) != 0))
        abort();
    writer_free(&first);
    writer_free(&second);
    return 0;
}

/* A recording's reader: the input as a file's blocks, and then as the records of a block whose checksums are right. */
#include "recording/reader.h"

#include <zlib.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_mesh(const rtk_shape *shape) {
    if (shape->kind >= RTK_SHAPE_HULL && !shape->mesh) abort();
    for (uint32_t i = 0; shape->mesh && i < shape->mesh->index_count; i++)
        if (shape->mesh->indices[i] >= shape->mesh->vertex_count) abort();
}

static void play(const buffer *bytes) {
    FILE *file = bytes->failed ? NULL : fmemopen(bytes->data, bytes->size, "rb");
    reader source;
    rtk_error error;
    if (!file || !reader_open(&source, file, "the input", &error)) abort();
    while (reader_next(&source, &error) == READ_FRAME) {
        char text[64];
        for (cursor records = source.records, body; take_record(&records, RECORD_NOTE, &body);)
            take_text(&body, text, sizeof text);
        for (size_t i = 0; i < source.actor_count; i++) check_mesh(&source.actors[i].shape);
    }
    reader_close(&source);
    (void)fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    buffer file = {0};
    put_bytes(&file, RECORDING_MAGIC, MAGIC_BYTES);
    put_fixed(&file, RECORDING_VERSION, 4);
    put_bytes(&file, data, size);
    play(&file);

    uLongf packed_size = compressBound(size);
    uint8_t *packed = malloc(packed_size);
    if (!packed || compress2(packed, &packed_size, data, size, Z_NO_COMPRESSION) != Z_OK) abort();
    file.size = FILE_HEADER_BYTES;
    put_fixed(&file, packed_size, 4);
    put_fixed(&file, size, 4);
    put_fixed(&file, crc32(0, file.data + FILE_HEADER_BYTES, 8), 4);
    put_bytes(&file, packed, packed_size);
    play(&file);
    free(packed);
    free(file.data);
    return 0;
}

/* A recording's reader: the input as a file's blocks, and then as the records of a block whose checksums are right.
 * One that says how it was run is simulated again too, which plays its tape to a peer. */
#include "recording/reader.h"
#include "recording/rerun.h"

#include <zlib.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { RERUN_FRAMES = 32 };

/* Only the same release is simulated again, and the seeds must outlive this one. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name. */
const char *__wrap_rtk_version(void);
const char *__wrap_rtk_version(void) { return "0.1.0"; }
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void check_mesh(const rtk_shape *shape) {
    if (shape->kind >= RTK_SHAPE_HULL && !shape->mesh) abort();
    for (uint32_t i = 0; shape->mesh && i < shape->mesh->index_count; i++)
        if (shape->mesh->indices[i] >= shape->mesh->vertex_count) abort();
}

static void play(const byte_writer *bytes) {
    FILE *file = bytes->failed ? NULL : fmemopen(bytes->data, bytes->size, "rb");
    recording_reader source;
    rtk_error error;
    if (!file || !recording_open(&source, file, "the input", &error)) abort();
    rerun *again = NULL;
    while (recording_next(&source, &error) == READ_FRAME) {
        byte_reader first = source.records, info;
        if (source.frames == 1 && record_find(&first, RECORD_INFO, &info))
            again = rerun_start(&source, &(options){.project = FUZZ_GAME}, &error);
        if (again && source.frames <= RERUN_FRAMES) (void)rerun_frame(again, &error);
        char text[64];
        for (byte_reader records = source.records, body; record_find(&records, RECORD_NOTE, &body);)
            read_cut_text(&body, text, sizeof text);
        for (size_t i = 0; i < source.entities.count; i++) check_mesh(&source.entities.items[i].shape);
    }
    rerun_destroy(again);
    recording_close(&source);
    (void)fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_writer file = writer_growing(&MEMORY_LIBC);
    write_bytes(&file, RECORDING_MAGIC, MAGIC_BYTES);
    write_u32(&file, RECORDING_VERSION);
    write_bytes(&file, data, size);
    play(&file);

    uLongf packed_size = compressBound(size);
    uint8_t *packed = malloc(packed_size);
    if (!packed || compress2(packed, &packed_size, data, size, Z_NO_COMPRESSION) != Z_OK) abort();
    file.size = FILE_HEADER_BYTES;
    write_u32(&file, (uint32_t)packed_size);
    write_u32(&file, (uint32_t)size);
    write_u32(&file, (uint32_t)crc32(0, file.data + FILE_HEADER_BYTES, 8));
    write_bytes(&file, packed, packed_size);
    play(&file);
    free(packed);
    writer_free(&file);
    return 0;
}

/* Writes and reads a cooked TOML file: the magic, how many values it has, and then each, a parent before its items. */
#include "cooked/tree.h"

#include "base/error.h"

#include <stdlib.h>

static const char MAGIC[] = "RTKTREE1";
enum { MAGIC_SIZE = sizeof MAGIC - 1, MAX_DEPTH = 512, LEAST_VALUE_BYTES = 3 };

/* With its zero, so that the reader can point at it. */
static void write_string(byte_writer *out, const char *text) { write_blob(out, text, strlen(text) + 1); }

/* Gives how many values it wrote. NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
static uint32_t write_value(byte_writer *out, const rtk_value *value, cooked_tree_filter *keeps, int depth) {
    write_u8(out, value->type);
    write_varint(out, value->line);
    if (value->type == RTK_VALUE_BOOL) write_u8(out, value->boolean);
    if (value->type == RTK_VALUE_NUMBER) write_f64(out, value->number);
    if (value->type == RTK_VALUE_STRING) write_string(out, value->string);
    if (value->type != RTK_VALUE_LIST && value->type != RTK_VALUE_TABLE) return 1;

    const bool is_table = value->type == RTK_VALUE_TABLE, filters = keeps && is_table && depth == 1;
    uint32_t kept = 0, written = 1;
    for (uint32_t i = 0; i < value->count; i++) kept += !filters || keeps(value->key, value->items[i].key);
    write_varint(out, kept);
    for (uint32_t i = 0; i < value->count; i++) {
        if (filters && !keeps(value->key, value->items[i].key)) continue;
        if (is_table) write_string(out, value->items[i].key);
        written += write_value(out, &value->items[i], keeps, depth + 1);
    }
    return written;
}

void cooked_tree_write(byte_writer *out, const rtk_value *root, cooked_tree_filter *keeps) {
    write_bytes(out, MAGIC, MAGIC_SIZE);
    const uint32_t count_at = out->size;
    write_u32(out, 0);
    const uint32_t count = write_value(out, root, keeps, 0);
    if (out->failed) return;
    byte_writer place = writer_on(out->data + count_at, sizeof count);
    write_u32(&place, count);
}

typedef struct tree_reader {
    byte_reader in;
    rtk_value *unused;
    uint32_t unused_count;
} tree_reader;

static const char *read_string(byte_reader *in) {
    const byte_reader blob = read_blob(in);
    in->failed |= blob.size == 0 || blob.data[blob.size - 1] != 0;
    return in->failed ? "" : (const char *)blob.data;
}

static void read_value(tree_reader *self, rtk_value *value, int depth) { // NOLINT(misc-no-recursion): to MAX_DEPTH
    byte_reader *in = &self->in;
    const uint8_t type = read_u8(in);
    in->failed |= type > RTK_VALUE_TABLE || type == RTK_VALUE_ENTITY || depth > MAX_DEPTH;
    if (in->failed) return;
    value->type = (rtk_value_type)type;
    value->line = read_count(in, UINT32_MAX);
    if (type == RTK_VALUE_BOOL) value->boolean = read_u8(in) != 0;
    if (type == RTK_VALUE_NUMBER) value->number = read_f64(in);
    if (type == RTK_VALUE_STRING) value->string = read_string(in);
    if (type != RTK_VALUE_LIST && type != RTK_VALUE_TABLE) return;

    value->count = read_count(in, self->unused_count);
    rtk_value *items = self->unused;
    if (value->count > 0) value->items = items;
    self->unused += value->count;
    self->unused_count -= value->count;
    for (uint32_t i = 0; i < value->count && !in->failed; i++) {
        if (type == RTK_VALUE_TABLE) items[i].key = read_string(in);
        read_value(self, &items[i], depth + 1);
    }
}

static rtk_value *refuse(const char *name, rtk_error *error) {
    error_write(error, RTK_INVALID, "%s: it is damaged, or isn't from this release; run `retick export` again", name);
    return NULL;
}

rtk_value *cooked_tree_read(const void *bytes, size_t size, const char *name, rtk_error *error) {
    byte_reader head = reader_on(bytes, size);
    const uint8_t *magic = read_bytes(&head, MAGIC_SIZE);
    const uint32_t count = read_u32(&head), left = reader_left(&head);
    if (!magic || memcmp(magic, MAGIC, MAGIC_SIZE) != 0 || count == 0 || count > left / LEAST_VALUE_BYTES)
        return refuse(name, error);
    rtk_value *root = calloc((size_t)count + left / sizeof *root + 1, sizeof *root);
    if (!root) {
        error_write(error, RTK_NO_MEMORY, "%s: out of memory", name);
        return NULL;
    }
    tree_reader self = {reader_on(memcpy(root + count, head.data + head.at, left), left), root + 1, count - 1};
    read_value(&self, root, 0);
    if (!self.in.failed && reader_left(&self.in) == 0 && root->type == RTK_VALUE_TABLE) return root;
    free(root);
    return refuse(name, error);
}

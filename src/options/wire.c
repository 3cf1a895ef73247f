/* The options of a def as bytes, in the order of its rows. */
#include "options/option.h"

#include "base/assert.h"

static bool has_64_bits(const rtk_option *row) {
    ASSERT(!row->max_length && row->type != RTK_OPTION_INT && row->type != RTK_OPTION_TEXT);
    return !option_is_float(row) && option_size(row) == sizeof(uint64_t);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables
void options_write(const rtk_option *rows, uint32_t flag, const void *def, byte_writer *out) {
    for (const rtk_option *row = rows; row->name; row++) {
        const void *member = (const char *)def + row->offset;
        if ((row->flags & flag) != flag) continue;
        if (row->type == RTK_OPTION_TABLE)
            options_write(row->rows, 0, member, out);
        else if (has_64_bits(row))
            write_u64(out, *(const uint64_t *)member);
        else if (option_is_whole(row))
            write_varint(out, (uint64_t)rtk_option_get(row, def, 0));
        else
            for (uint32_t i = 0; i < rtk_option_count(row, def); i++) write_f32(out, ((const float *)member)[i]);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables
void options_read(const rtk_option *rows, uint32_t flag, void *def, byte_reader *in) {
    for (const rtk_option *row = rows; row->name; row++) {
        void *member = (char *)def + row->offset;
        if ((row->flags & flag) != flag) continue;
        if (row->type == RTK_OPTION_TABLE)
            options_read(row->rows, 0, member, in);
        else if (has_64_bits(row))
            *(uint64_t *)member = read_u64(in);
        else if (option_is_whole(row))
            option_store(row, def, 0, read_count(in, row->type == RTK_OPTION_BOOL ? 1 : UINT32_MAX));
        else
            for (uint32_t i = 0; i < rtk_option_count(row, def); i++) ((float *)member)[i] = read_f32(in);
    }
}

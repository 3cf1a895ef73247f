/* Memory, errors and safe text, for the whole adapter. */
#include "common.h"

#include "../common/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *script_resize(const rtk_allocator *allocator, void *block, size_t size) {
    if (!block && size == 0) return NULL;
    const rtk_allocator chosen = adapter_allocator(allocator);
    return chosen.resize(chosen.user, block, size);
}

void script_write_error(rtk_error *error, rtk_result code, const char *format, ...) {
    if (!error) return;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void script_append(char *text, size_t capacity, const char *format, ...) {
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

/* The bytes of the printable character that starts the text, or 0. */
static size_t printable_size(const unsigned char *text, size_t size) {
    if (text[0] < 0x80) return text[0] >= 0x20 && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
    const size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    if (length > size) return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {0xa0, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

size_t script_escape(char *out, const char *text, size_t size, const char *kept) {
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        const size_t run =
            text[at] && strchr(kept, text[at]) ? 1 : printable_size((const unsigned char *)text + at, size - at);
        memcpy(out + length, text + at, run);
        length += run;
        at += run;
        if (run == 0) length += (size_t)snprintf(out + length, 5, "\\x%02x", (unsigned char)text[at++]);
    }
    out[length] = '\0';
    return length;
}

void script_copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    const uint32_t size = (uint32_t)to_size;
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    memcpy(to, &size, sizeof size);
}

/* Messages for people, and writing them safely to a terminal. */
#include "text.h"

#include <stdarg.h>

bool fail(rtk_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = RTK_INVALID;
    return false;
}

rtk_result fail_with(rtk_error *error, rtk_result code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    return code;
}

bool fail_for_memory(rtk_error *error) {
    fail_with(error, RTK_NO_MEMORY, "out of memory");
    return false;
}

size_t text_character_length(const char *text, size_t length) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return 0;
    const size_t count = 2u + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (count > length) return 0;
    uint32_t code = bytes[0] & (0x7fu >> count);
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < SMALLEST[count] || code > 0x10ffff || surrogate ? 0 : count;
}

/* Terminals obey the C1 controls, U+0080 to U+009F, as well as those of ASCII. */
static bool is_control(const uint8_t *character) {
    if (character[0] == 0xc2) return character[1] < 0xa0;
    return (character[0] < ' ' && character[0] != '\t') || character[0] == 0x7f;
}

void text_write_lines(FILE *stream, const char *prefix, const char *text, size_t length) {
    (void)fputs(prefix, stream);
    for (size_t at = 0; at < length;) {
        const size_t count = text_character_length(text + at, length - at);
        if (text[at] == '\n') {
            (void)fprintf(stream, "\n%s", prefix);
            at++;
        } else if (count == 0 || is_control((const uint8_t *)text + at)) {
            (void)fprintf(stream, "\\x%02x", (uint8_t)text[at++]);
        } else {
            (void)fwrite(text + at, 1, count, stream);
            at += count;
        }
    }
    (void)fputc('\n', stream);
}

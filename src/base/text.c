/* UTF-8 text, and making it safe to show. */
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

size_t text_character_length(const char *text, size_t size) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return 0;
    const size_t count = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (count > size) return 0;
    uint32_t code = bytes[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < SMALLEST[count] || code > 0x10ffff || surrogate ? 0 : count;
}

/* Terminals obey the C1 controls, U+0080 to U+009F, as well as those of ASCII. */
size_t text_printable_length(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    const size_t count = text_character_length(text, size);
    const bool is_control = bytes[0] < ' ' || bytes[0] == 0x7f || (count == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0);
    return is_control ? 0 : count;
}

size_t text_escape(char *out, const char *text, size_t size, const char *kept) {
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        const size_t run = text[at] && strchr(kept, text[at]) ? 1 : text_printable_length(text + at, size - at);
        memcpy(out + length, text + at, run);
        length += run;
        at += run;
        if (run == 0) length += (size_t)snprintf(out + length, 5, "\\x%02x", (unsigned char)text[at++]);
    }
    out[length] = '\0';
    return length;
}

/* Writing text safely to a terminal. */
#include "text.h"

void text_write_lines(FILE *stream, const char *prefix, const char *text, size_t length) {
    (void)fputs(prefix, stream);
    for (size_t at = 0; at < length;) {
        const size_t count = text[at] == '\t' ? 1 : text_printable_length(text + at, length - at);
        if (text[at] == '\n') {
            (void)fprintf(stream, "\n%s", prefix);
            at++;
        } else if (count == 0) {
            (void)fprintf(stream, "\\x%02x", (uint8_t)text[at++]);
        } else {
            (void)fwrite(text + at, 1, count, stream);
            at += count;
        }
    }
    (void)fputc('\n', stream);
}

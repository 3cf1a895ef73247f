/* UTF-8 text, and making it safe to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>

/* The bytes of the well-formed UTF-8 character that starts the text, or 0. `size` is above 0. */
size_t text_character_length(const char *text, size_t size);
/* The same, but 0 for a control character too. */
size_t text_printable_length(const char *text, size_t size);

/* Copies text, writing each control character that isn't in `kept`, and each byte that isn't UTF-8, as \xNN. A
 * stranger's text then can't forge a line or drive a terminal. `out` needs 4 * size + 1 bytes. Returns the length. */
size_t text_escape(char *out, const char *text, size_t size, const char *kept);

#endif

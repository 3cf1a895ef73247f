/* Reads what was typed in the page's search box, and tests entities against it. */
#include "monitor/search.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(RTK_MAX_COMPONENTS < 64, "a word has a bit for each component");

static search_word read_word(const rtk_schema *schema, const char *text) {
    search_word word = {.text = text};
    if ((text[0] == '#' || text[0] == '@') && text[1] && !text[1 + strspn(text + 1, "0123456789")]) {
        word.sign = text[0];
        word.number = strtoull(text + 1, NULL, 10);
    }
    for (rtk_component component = 1; component <= rtk_schema_count(schema); component++)
        if (strcasestr(rtk_schema_name(schema, component), text)) word.components |= UINT64_C(1) << component;
    return word;
}

/* A word ends at a space, or where a "#" or "@" starts the next. */
void search_read(search *self, const rtk_schema *schema, const char *text) {
    static const char SPACES[] = " \t";
    char *copy = self->text;
    self->word_count = 0;
    for (text += strspn(text, SPACES); *text && self->word_count < SEARCH_MAX_BYTES; text += strspn(text, SPACES)) {
        const size_t length = 1 + strcspn(text + 1, " \t#@");
        if (length >= (size_t)(self->text + sizeof self->text - copy)) return;
        memcpy(copy, text, length);
        copy[length] = '\0';
        self->words[self->word_count++] = read_word(schema, copy);
        copy += length + 1;
        text += length;
    }
}

/* What isn't networked has no id, and isn't the server's. */
static bool has_number(const search_word *word, const rtk_world *world, rtk_entity entity) {
    const uint32_t network_id = rtk_network_id(world, entity);
    return network_id && word->number == (word->sign == '#' ? network_id : rtk_owner(world, entity));
}

static bool word_matches(const search_word *word, const rtk_world *world, rtk_entity entity, const char *name) {
    if (strcasestr(name, word->text) || (word->sign && has_number(word, world, entity))) return true;
    for (rtk_component component = 1; word->components >> component; component++)
        if (word->components >> component & 1 && rtk_has(world, entity, component)) return true;
    return false;
}

bool search_matches(const search *self, const rtk_world *world, rtk_entity entity, const char *name) {
    for (uint32_t i = 0; i < self->word_count; i++)
        if (!word_matches(&self->words[i], world, entity, name)) return false;
    return true;
}

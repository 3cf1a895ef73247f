/* A search of the entities: words that must all match. */
#ifndef APP_MONITOR_SEARCH_H
#define APP_MONITOR_SEARCH_H

#include <retick/retick.h>

enum { SEARCH_MAX_BYTES = 200 };

/* Part of the entity's name or of a component's, in any case; "#" and a network id; or "@" and an owner. */
typedef struct search_word {
    const char *text;
    uint64_t components; /* A bit for each whose name has the word. */
    char sign;           /* The "#" or "@" before a number, or 0. */
    uint64_t number;
} search_word;

typedef struct search {
    char text[2 * SEARCH_MAX_BYTES]; /* The words, each with its terminator. */
    search_word words[SEARCH_MAX_BYTES];
    uint32_t word_count;
} search;

void search_read(search *self, const rtk_schema *schema, const char *text);
/* `name` is the one that the page shows. */
bool search_matches(const search *self, const rtk_world *world, rtk_entity entity, const char *name);

#endif

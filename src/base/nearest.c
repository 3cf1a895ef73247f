/* Finding the name that a user probably meant. */
#include "base/nearest.h"

#include "base/error.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED_BYTES = 64, SHORTEST_WORD = 3 };

static size_t least_of(size_t a, size_t b) { return a < b ? a : b; }

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = least_of(strlen(a), COMPARED_BYTES);
    const size_t columns = least_of(strlen(b), COMPARED_BYTES);
    uint8_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least_of(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least_of(best, (size_t)cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = least_of(best, (size_t)cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

static bool starts_with(const char *text, const char *start) {
    while (*start && same_letter(*text, *start)) text++, start++;
    return *start == '\0';
}

static bool begins_word(const char *name, const char *at) {
    return at == name || strchr("-_", at[-1]) || (isupper((unsigned char)*at) && islower((unsigned char)at[-1]));
}

/* Whether the word leaves out the end, or else the middle, of the longer one: "addr" for "address", "vec2" for
 * "vector2". */
static bool is_short_for(const char *word, const char *longer) {
    for (size_t matched = 0; *word && *longer; longer++) {
        if (same_letter(*word, *longer))
            word++, matched++;
        else if (matched < SHORTEST_WORD)
            return false;
    }
    return *word == '\0';
}

/* Whether a word of the name starts with what was typed, as "position" does with "pos" and "--log-json" with "--json";
 * or its last word is short for it, as in "server_addr" for "address". */
static bool shares_a_word(const char *typed, const char *name) {
    if (strlen(typed) < SHORTEST_WORD) return false;
    const char *last = name;
    for (const char *at = name; *at; at++) {
        if (!begins_word(name, at)) continue;
        if (starts_with(at, typed)) return true;
        last = at;
    }
    /* A short word is the start of too many others, unless it is the whole name, as "int" is for "integer". */
    return strlen(last) >= SHORTEST_WORD + (last != name) && !strpbrk(typed, "-_") && is_short_for(last, typed);
}

/* As "bodies" is of "body". Other plurals are one slip. */
static bool is_plural_of(const char *plural, const char *name) {
    const size_t stem = strlen(name) - 1;
    return name[0] && name[stem] == 'y' && strncmp(plural, name, stem) == 0 && strcmp(plural + stem, "ies") == 0;
}

/* How many slips still leave a name of this length known by sight. */
static size_t allowed_slips(size_t length) { return length < 3 ? 0 : length < 6 ? 1 : length < 12 ? 2 : 3; }

/* The dashes that start every flag say nothing. */
size_t name_distance(const char *typed, const char *name) {
    typed += strspn(typed, "-");
    name += strspn(name, "-");
    const size_t distance = edit_distance(typed, name);
    if (shares_a_word(typed, name)) return least_of(distance, 2);
    if (is_plural_of(typed, name) || is_plural_of(name, typed)) return 1;
    const size_t length = (strlen(typed) + strlen(name) + 1) / 2;
    return distance <= allowed_slips(length) ? distance : distance + NAME_FAR;
}

void name_search_offer(name_search *search, const char *name) {
    if (search->count < NAME_SEARCH_FEW) search->first[search->count] = name;
    search->count++;
    const size_t distance = name_distance(search->wanted, name);
    const bool wins_tie = search->unordered && search->nearest && strcmp(name, search->nearest) < 0;
    if (distance >= (search->nearest ? search->distance + wins_tie : NAME_FAR)) return;
    search->nearest = name;
    search->distance = distance;
}

const char *name_search_advice(name_search *search, const char *otherwise) {
    char *advice = search->advice;
    advice[0] = '\0';
    if (search->nearest) {
        text_append(advice, NAME_ADVICE_BYTES, "did you mean \"%s\"?", search->nearest);
        return advice;
    }
    if (search->count == 0 || search->count > NAME_SEARCH_FEW) return otherwise;
    for (size_t i = 0; i < search->count; i++) {
        const char *joint = i + 1 < search->count ? "," : " or";
        text_append(advice, NAME_ADVICE_BYTES, "%s \"%s\"", i == 0 ? "use" : joint, search->first[i]);
    }
    return strlen(advice) + 1 < NAME_ADVICE_BYTES ? advice : otherwise;
}

const char *name_search_undeclared(const name_search *search) {
    return search->count ? "the project declares none like it" : "the project declares none";
}

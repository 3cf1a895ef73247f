/* Matches Lua's string patterns, counting each step as an instruction. */
#include "sandbox/pattern.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CHOICES = 200 };

/* How far a match has got, in the text and in the pattern. */
typedef struct cursor {
    const char *at, *item;
} cursor;

/* A repetition that could have taken another number of characters, to go back to when the rest fails. */
typedef struct choice {
    const char *item, *item_end; /* The repeated item, whose quantifier is at `item_end`. */
    const char *first, *taken;   /* The text that it has taken. */
    int capture_count;
    uint32_t closed; /* A bit for each capture that had ended. */
} choice;

typedef struct attempt {
    pattern_matcher *matcher;
    cursor now;
    uint32_t closed;
    int choice_count;
    choice choices[MAX_CHOICES];
} attempt;

static bool in_class(int letter, int name) {
    static const char names[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *found = memchr(names, tolower(name), sizeof names - 1);
    if (!found) return letter == name;
    return (tests[found - names](letter) != 0) == (islower(name) != 0);
}

/* `set` is at the opening bracket, and `end` past the closing one. */
static bool in_set(int letter, const char *set, const char *end) {
    const unsigned char *at = (const unsigned char *)set + 1;
    const unsigned char *last = (const unsigned char *)end - 1;
    const bool inverted = *at == '^';
    bool found = false;
    for (at += inverted; at < last && !found; at++) {
        if (*at == '%') {
            found = in_class(letter, *++at);
        } else if (last - at > 2 && at[1] == '-') {
            found = letter >= at[0] && letter <= at[2];
            at += 2;
        } else {
            found = letter == *at;
        }
    }
    return found != inverted;
}

/* Past the character, class or set at `item`. */
static const char *end_of_item(const pattern_matcher *matcher, const char *item) {
    const char *end = matcher->pattern_end;
    if (*item == '%' && end - item < 2) script_raise(matcher->lua, "malformed pattern (ends with '%%')");
    if (*item != '[') return item + (*item == '%' ? 2 : 1);
    const char *first = item + (end - item > 1 && item[1] == '^' ? 2 : 1);
    for (const char *at = first; at < end; at += *at == '%' && end - at > 1 ? 2 : 1)
        if (*at == ']' && at != first) return at + 1;
    script_raise(matcher->lua, "malformed pattern (missing ']')");
}

static bool accepts(const pattern_matcher *matcher, const char *item, const char *item_end, const char *at) {
    sandbox_charge(matcher->lua, 1 + (uint64_t)(item_end - item) / 8);
    if (at == matcher->text_end) return false;
    const int letter = (unsigned char)*at;
    if (*item == '%') return in_class(letter, (unsigned char)item[1]);
    if (*item == '[') return in_set(letter, item, item_end);
    return *item == '.' || *item == *at;
}

static bool take_item(attempt *self) {
    const pattern_matcher *matcher = self->matcher;
    const char *item = self->now.item;
    const char *end = end_of_item(matcher, item);
    const int quantifier = end < matcher->pattern_end && *end && strchr("*+-?", *end) ? *end : 0;
    const bool accepted = accepts(matcher, item, end, self->now.at);
    self->now.item = end + (quantifier != 0);
    if (!accepted) return quantifier != 0 && quantifier != '+';
    const char *first = self->now.at + (quantifier == '+');
    if (quantifier != '-') self->now.at++;
    if (quantifier == 0) return true;
    while ((quantifier == '*' || quantifier == '+') && accepts(matcher, item, end, self->now.at)) self->now.at++;
    if (self->choice_count == MAX_CHOICES) script_raise(matcher->lua, "pattern too complex");
    self->choices[self->choice_count++] =
        (choice){item, end, first, self->now.at, matcher->capture_count, self->closed};
    return true;
}

static bool go_back(attempt *self) {
    for (; self->choice_count > 0; self->choice_count--) {
        choice *last = &self->choices[self->choice_count - 1];
        const bool lazy = *last->item_end == '-';
        if (lazy ? !accepts(self->matcher, last->item, last->item_end, last->taken) : last->taken == last->first)
            continue;
        last->taken += lazy ? 1 : -1;
        self->now = (cursor){last->taken, last->item_end + 1};
        self->matcher->capture_count = last->capture_count;
        self->closed = last->closed;
        return true;
    }
    return false;
}

static bool is_closed(const attempt *self, int capture) { return (self->closed >> capture & 1U) != 0; }

static bool open_capture(attempt *self) {
    pattern_matcher *matcher = self->matcher;
    if (matcher->capture_count == PATTERN_MAX_CAPTURES) script_raise(matcher->lua, "too many captures");
    const bool is_position = matcher->pattern_end - self->now.item > 1 && self->now.item[1] == ')';
    if (is_position) self->closed |= 1U << matcher->capture_count;
    matcher->captures[matcher->capture_count++] = (pattern_capture){self->now.at, self->now.at, is_position};
    self->now.item += is_position ? 2 : 1;
    return true;
}

static bool close_capture(attempt *self) {
    int capture = self->matcher->capture_count - 1;
    while (capture >= 0 && is_closed(self, capture)) capture--;
    if (capture < 0) script_raise(self->matcher->lua, "invalid pattern capture");
    self->matcher->captures[capture].end = self->now.at;
    self->closed |= 1U << capture;
    self->now.item++;
    return true;
}

/* %1 to %9 */
static bool take_repeat(attempt *self) {
    const pattern_matcher *matcher = self->matcher;
    const int index = self->now.item[1] - '1';
    if (index < 0 || index >= matcher->capture_count || !is_closed(self, index))
        script_raise(matcher->lua, "invalid capture index %%%d in pattern", index + 1);
    const pattern_capture *capture = &matcher->captures[index];
    const ptrdiff_t size = capture->end - capture->start;
    sandbox_charge(matcher->lua, (uint64_t)size / 16);
    if (capture->is_position || size > matcher->text_end - self->now.at) return false;
    if (memcmp(capture->start, self->now.at, (size_t)size) != 0) return false;
    self->now = (cursor){self->now.at + size, self->now.item + 2};
    return true;
}

/* %bxy */
static bool take_balanced(attempt *self) {
    const pattern_matcher *matcher = self->matcher;
    const char *item = self->now.item;
    if (matcher->pattern_end - item < 4) script_raise(matcher->lua, "malformed pattern (missing arguments to '%%b')");
    if (self->now.at == matcher->text_end || *self->now.at != item[2]) return false;
    size_t depth = 1;
    const char *at = self->now.at + 1;
    for (; at < matcher->text_end && depth > 0; at++) {
        if (*at == item[3])
            depth--;
        else if (*at == item[2])
            depth++;
    }
    sandbox_charge(matcher->lua, (uint64_t)(at - self->now.at));
    self->now = (cursor){at, item + 4};
    return depth == 0;
}

/* %f[set] */
static bool take_frontier(attempt *self) {
    const pattern_matcher *matcher = self->matcher;
    const char *set = self->now.item + 2;
    if (set == matcher->pattern_end || *set != '[') script_raise(matcher->lua, "missing '[' after '%%f' in pattern");
    const char *end = end_of_item(matcher, set);
    const char *at = self->now.at;
    sandbox_charge(matcher->lua, (uint64_t)(end - set) / 4);
    self->now.item = end;
    return !in_set(at == matcher->text ? 0 : (unsigned char)at[-1], set, end) &&
           in_set(at == matcher->text_end ? 0 : (unsigned char)*at, set, end);
}

static bool take_next(attempt *self) {
    const char *item = self->now.item;
    const bool is_last = item + 1 == self->matcher->pattern_end;
    if (*item == '(') return open_capture(self);
    if (*item == ')') return close_capture(self);
    if (*item == '$' && is_last) {
        self->now.item++;
        return self->now.at == self->matcher->text_end;
    }
    if (*item != '%' || is_last) return take_item(self);
    if (item[1] == 'b') return take_balanced(self);
    if (item[1] == 'f') return take_frontier(self);
    return isdigit((unsigned char)item[1]) ? take_repeat(self) : take_item(self);
}

const char *pattern_match(pattern_matcher *matcher, const char *at) {
    attempt self;
    self.matcher = matcher;
    self.now = (cursor){at, matcher->pattern};
    self.closed = 0;
    self.choice_count = 0;
    matcher->capture_count = 0;
    while (self.now.item < matcher->pattern_end) {
        sandbox_charge(matcher->lua, 1);
        if (!take_next(&self) && !go_back(&self)) return NULL;
    }
    for (int i = 0; i < matcher->capture_count; i++)
        if (!is_closed(&self, i)) matcher->captures[i].end = NULL;
    return self.now.at;
}

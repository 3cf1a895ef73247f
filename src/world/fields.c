/* Between the game's structs and a component's words. */
#include "world/fields.h"

#include <stdio.h>

#include "base/error.h"
#include "base/vector.h"

static const float MAX_TIMER_SECONDS = 1e6f;

int32_t timer_word(float seconds, rtk_tick tick, uint32_t tick_rate) {
    if (seconds <= 0) return 0;
    /* The slack lets a value that was read be written back without gaining a tick. */
    const double exact = (double)seconds * tick_rate, ticks = fmax(1, ceil(exact - fmax(1e-3, exact * 2e-7)));
    const uint32_t ends = (uint32_t)(tick + (uint64_t)ticks);
    return (int32_t)(ends ? ends : 1);
}

uint32_t timer_ticks_left(int32_t word, rtk_tick tick) {
    const uint32_t left = (uint32_t)word - (uint32_t)tick;
    return word && left <= INT32_MAX ? left : 0;
}

float field_number(const field *self, const int32_t *words, uint32_t axis) {
    const int32_t word = words[self->first_word + axis];
    if (self->def.type == RTK_FIELD_INT) return (float)word;
    if (self->def.precision == 0) return float_from_bits((uint32_t)word);
    const double value = word * (double)self->def.precision;
    /* Rounding may step just past a bound, and what is read must be fit to be written back. */
    return (float)(word && self->def.type != RTK_FIELD_QUAT ? double_clamp(value, self->def.min, self->def.max)
                                                            : value);
}

rtk_quat field_rotation(const field *self, const int32_t *words) {
    const rtk_quat rotation = {field_number(self, words, 0), field_number(self, words, 1), field_number(self, words, 2),
                               field_number(self, words, 3)};
    if (!quat_is_usable(rotation)) return quat_identity();
    return self->def.precision > 0 ? quat_normalize(rotation) : rotation;
}

typedef struct fault {
    char text[120];
} fault;

static bool is_in_range(const rtk_field_def *def, double value, fault *why) {
    /* The bounds are compared as floats too, so that 0.1f passes a max of 0.1. */
    if ((value >= def->min && value <= def->max) ||
        (def->type != RTK_FIELD_INT && fabs(def->min) < 1e38 && (float)def->min == (float)value) ||
        (def->type != RTK_FIELD_INT && fabs(def->max) < 1e38 && (float)def->max == (float)value))
        return true;
    if (why) (void)snprintf(why->text, sizeof why->text, "is %.9g; use %g to %g", value, def->min, def->max);
    return false;
}

static bool encode_number(const rtk_field_def *def, float value, int32_t *word, fault *why) {
    if (!isfinite(value)) return (void)snprintf(why->text, sizeof why->text, "is not finite"), false;
    if (def->type != RTK_FIELD_QUAT && !is_in_range(def, (double)value, why)) return false;
    if (def->precision == 0) {
        *word = value == 0 ? 0 : (int32_t)float_bits(value);
        return true;
    }
    const double steps = floor((double)value / (double)def->precision + 0.5);
    if (fabs(steps) > INT32_MAX) {
        (void)snprintf(why->text, sizeof why->text, "is %g, too large for a precision of %g", (double)value,
                       (double)def->precision);
        return false;
    }
    *word = (int32_t)steps;
    return true;
}

static bool encode_numbers(const field *self, const uint8_t *data, int32_t *words, fault *why) {
    float numbers[4] = {0};
    memcpy(numbers, data, self->word_count * sizeof(float));
    if (self->def.type == RTK_FIELD_QUAT) {
        rtk_quat rotation = {numbers[0], numbers[1], numbers[2], numbers[3]};
        if (!quat_is_usable(rotation))
            return (void)snprintf(why->text, sizeof why->text, "is zero or not finite, so it is no rotation"), false;
        if (quat_equal(rotation, field_rotation(self, words - self->first_word))) return true;
        rotation = quat_scale(quat_normalize(rotation), rotation.w < 0 ? -1.0f : 1.0f);
        memcpy(numbers, &rotation, sizeof rotation);
    }
    for (uint32_t axis = 0; axis < self->word_count && axis < 4; axis++)
        if (!encode_number(&self->def, numbers[axis], &words[axis], why)) return false;
    return true;
}

static bool encode_string(const field *self, const uint8_t *data, int32_t *words, fault *why) {
    const uint8_t *end = memchr(data, 0, self->def.capacity);
    if (!end) {
        (void)snprintf(why->text, sizeof why->text, "is longer than %u bytes", self->def.capacity - 1);
        return false;
    }
    memset(words, 0, self->word_count * sizeof *words);
    for (size_t i = 0; data + i < end; i++)
        words[i / 4] = (int32_t)((uint32_t)words[i / 4] | (uint32_t)data[i] << i % 4 * 8);
    return true;
}

static bool encode_field(const field *self, const uint8_t *data, int32_t *words, const field_context *context,
                         fault *why) {
    rtk_entity handle;
    float seconds;
    switch (self->def.type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: words[0] = data[0] != 0; return true;
    case RTK_FIELD_INT: memcpy(words, data, sizeof *words); return is_in_range(&self->def, words[0], why);
    case RTK_FIELD_STRING: return encode_string(self, data, words, why);
    case RTK_FIELD_ENTITY:
        memcpy(&handle, data, sizeof handle);
        if (handle != RTK_PENDING) words[0] = (int32_t)context->to_ref(context->source, handle);
        return true;
    case RTK_FIELD_TIMER:
        memcpy(&seconds, data, sizeof seconds);
        if (!isfinite(seconds)) return (void)snprintf(why->text, sizeof why->text, "is not finite"), false;
        if (seconds < 0 || seconds > MAX_TIMER_SECONDS) {
            (void)snprintf(why->text, sizeof why->text, "is %g; use 0 to 1000000 seconds", (double)seconds);
            return false;
        }
        /* Writing back a timer that has run out changes nothing. */
        if (seconds > 0 || timer_ticks_left(words[0], context->tick))
            words[0] = timer_word(seconds, context->tick, context->tick_rate);
        return true;
    default: return encode_numbers(self, data, words, why);
    }
}

static bool is_pending(int32_t word, const field_context *context) {
    return context->to_handle(context->source, (entity_ref)word) == RTK_PENDING;
}

/* A pending item doesn't say which entity it is, and the game may have moved it within the list. So each takes the ref
 * of the next item that was pending, unless it evidently stayed in its place. `words` start at the old length. */
static void follow_pending_items(const field *length, uint32_t count, const uint8_t *items, int32_t *words,
                                 const field_context *context) {
    int32_t old[RECORD_MAX_WORDS];
    const uint32_t old_count = (uint32_t)words[0];
    memcpy(old, words + 1, length->def.count * sizeof *old);
    for (uint32_t i = 0, next = 0; i < count; i++) {
        rtk_entity handle;
        memcpy(&handle, items + i * sizeof handle, sizeof handle);
        if (handle != RTK_PENDING) continue;
        if (count == old_count && i > next && is_pending(old[i], context)) next = i;
        while (next < old_count && !is_pending(old[next], context)) next++;
        words[1 + i] = next < old_count ? old[next++] : 0;
    }
}

static bool encode_length(const field *self, const uint8_t *whole, int32_t *words, const field_context *context,
                          fault *why) {
    uint32_t count;
    memcpy(&count, whole + self->def.offset, sizeof count);
    if (count > self->def.count) {
        (void)snprintf(why->text, sizeof why->text, "has %u items; use at most %u", count, self->def.count);
        return false;
    }
    const field *first = self + 1;
    if (first->def.type == RTK_FIELD_ENTITY)
        follow_pending_items(self, count, whole + first->def.offset, words, context);
    words[0] = (int32_t)count;
    return true;
}

rtk_result component_encode(const component *kind, const void *data, int32_t *words, const field_context *context,
                            const char *subject, rtk_error *error) {
    if (!data && kind->fields.count) return error_set(error, RTK_INVALID, "%s: no data for %s", subject, kind->name);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        fault why;
        int32_t *own = words + each->first_word;
        if (field_is_absent(each, words))
            memset(own, 0, each->word_count * sizeof *own);
        else if (each->def.count ? !encode_length(each, data, own, context, &why)
                                 : !encode_field(each, (const uint8_t *)data + each->def.offset, own, context, &why))
            return error_set(error, RTK_INVALID, "%s: %s.%s %s", subject, kind->name, each->name, why.text);
    }
    return RTK_OK;
}

static uint8_t string_byte(const field *self, const int32_t *words, uint32_t index) {
    return (uint8_t)((uint32_t)words[self->first_word + index / 4] >> index % 4 * 8);
}

static void decode_field(const field *self, const int32_t *words, uint8_t *data, const field_context *context) {
    const int32_t word = words[self->first_word];
    union {
        bool flag;
        int32_t integer;
        float numbers[4];
        rtk_quat rotation;
        rtk_entity handle;
    } value = {.numbers = {0}};
    switch (self->def.type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: value.flag = word & BUTTON_HELD; break;
    case RTK_FIELD_INT: value.integer = word; break;
    case RTK_FIELD_QUAT: value.rotation = field_rotation(self, words); break;
    case RTK_FIELD_ENTITY: value.handle = context->to_handle(context->source, (entity_ref)word); break;
    case RTK_FIELD_TIMER:
        value.numbers[0] = (float)((double)timer_ticks_left(word, context->tick) / context->tick_rate);
        break;
    case RTK_FIELD_STRING:
        for (uint32_t i = 0; i < self->def.capacity; i++) data[i] = string_byte(self, words, i);
        return;
    default:
        for (uint32_t axis = 0; axis < self->word_count && axis < 3; axis++)
            value.numbers[axis] = field_number(self, words, axis);
    }
    memcpy(data, &value, rtk_field_value_size(&self->def));
}

void component_decode(const component *kind, const int32_t *words, void *data, const field_context *context) {
    for (uint32_t i = 0; i < kind->fields.count; i++)
        decode_field(&kind->fields.items[i], words, (uint8_t *)data + kind->fields.items[i].def.offset, context);
}

static bool field_is_valid(const field *self, const int32_t *words) {
    const int32_t word = words[self->first_word];
    for (uint32_t i = 0; field_is_absent(self, words) && i < self->word_count; i++)
        if (words[self->first_word + i]) return false;
    switch (self->def.type) {
    case RTK_FIELD_BOOL: return (uint32_t)word <= 1;
    case RTK_FIELD_BUTTON: return (uint32_t)word <= (BUTTON_HELD | BUTTON_PRESSED | BUTTON_RELEASED);
    case RTK_FIELD_INT: return word == 0 || is_in_range(&self->def, word, NULL);
    case RTK_FIELD_STRING: return string_byte(self, words, self->def.capacity - 1) == 0;
    case RTK_FIELD_ENTITY:
    case RTK_FIELD_TIMER: return true;
    default: break;
    }
    for (uint32_t axis = 0; axis < self->word_count; axis++) {
        const float number = field_number(self, words, axis);
        if (!isfinite(number)) return false;
        if (self->def.type == RTK_FIELD_QUAT ? fabsf(number) > 1.1f
                                             : number != 0 && !is_in_range(&self->def, (double)number, NULL))
            return false;
    }
    return true;
}

bool component_words_are_valid(const component *kind, const int32_t *words) {
    for (uint32_t i = 0; i < kind->fields.count; i++)
        if (!field_is_valid(&kind->fields.items[i], words)) return false;
    return true;
}

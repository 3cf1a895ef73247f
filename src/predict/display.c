/* Drawn poses and components. */
#include "predict/display.h"

#include "base/vector.h"
#include "ease/ease.h"
#include "predict/coast.h"

/* The two records that an entity is drawn between. */
typedef struct span {
    const record *from, *to;
    float along;
    bool eased;                  /* They are consecutive ticks of this peer's own. */
    rtk_tick from_tick, to_tick; /* Of received records that differ. */
} span;

static span span_of(const display *self, const entity *subject) {
    const bool from_received = entity_slot(subject)->display.from_received;
    const version *newest = subject->received.newest;
    if (from_received && newest) {
        const version *from = newest, *to = newest;
        float along = 0;
        if (record_view(version_record(newest)) != RTK_VIEW_SNAP)
            along = timeline_span(&subject->received, self->past.tick, self->past.fraction, &from, &to);
        if (!from) from = to = subject->received.oldest;
        return (span){version_record(from),
                      version_record(to),
                      along,
                      false,
                      from == to ? 0 : version_span_start(from),
                      to->tick};
    }
    const version *after = timeline_version_at(&subject->history, self->present.tick);
    if (!after) return (span){subject->state, subject->state, 0, false, 0, 0};
    const record *to = version_record(after);
    const record *from = after->tick == self->present.tick && after->older ? version_record(after->older) : to;
    return (span){record_teleports(from) == record_teleports(to) ? from : to, to, self->present.fraction, true, 0, 0};
}

static const record *in_force(span drawn) { return drawn.eased ? drawn.to : drawn.from; }

int32_t display_teleports(const display *self, const entity *subject) {
    return record_teleports(in_force(span_of(self, subject)));
}

static rtk_ease_sample sample_of(const record *state, const rtk_schema *schema) {
    return (rtk_ease_sample){record_local(state, schema), state->motion.velocity, state->motion.angular_velocity};
}

static rtk_transform blend(const rtk_transform *from, const rtk_transform *to, float along) {
    return (rtk_transform){
        vec3_lerp(from->position, to->position, along),
        quat_equal(from->rotation, to->rotation) ? to->rotation : rtk_quat_slerp(from->rotation, to->rotation, along),
        vec3_lerp(from->scale, to->scale, along)};
}

static rtk_transform eased_local(const display *self, const entity *subject, span drawn) {
    const rtk_schema *schema = self->world->schema;
    const rtk_ease_sample before = sample_of(drawn.from, schema), after = sample_of(drawn.to, schema);
    if (!drawn.eased) return blend(&before.transform, &after.transform, drawn.along);
    if (drawn.from == drawn.to && drawn.to->asleep) return after.transform;

    rtk_easing easing = ease_resolve(&self->easing, &entity_slot(subject)->display.easing);
    const uint8_t uneased = subject->uneased_tick == self->present.tick ? subject->uneased : 0;
    if (uneased & UNEASED_POSITION) easing.position = RTK_EASE_OFF;
    if (uneased & UNEASED_ROTATION) easing.rotation = RTK_EASE_OFF;
    if (uneased & UNEASED_SCALE) easing.scale = RTK_EASE_OFF;
    /* With no earlier state, as after a spawn or teleport, Hermite would swing about the one pose that there is. */
    if (drawn.from == drawn.to && easing.position != RTK_EASE_EXTRAPOLATE) easing.position = RTK_EASE_OFF;
    if (drawn.from == drawn.to && easing.rotation != RTK_EASE_EXTRAPOLATE) easing.rotation = RTK_EASE_OFF;
    return rtk_ease(&easing, &before, &after, self->world->dt, drawn.along);
}

float display_view_weight(const display *self, const display_state *state) {
    const float along =
        self->view_blend_seconds > 0 ? float_min(state->view_change_seconds / self->view_blend_seconds, 1) : 1;
    return 1 - along * along * (3 - 2 * along);
}

/* Null when the entity has no offsets, or has teleported since they were made. */
static const display_state *offsets_of(const entity *subject, span drawn) {
    const display_state *state = &entity_slot(subject)->display;
    const bool apply = (subject->rosters >> ROSTER_FADING & 1) && state->teleports == record_teleports(in_force(drawn));
    return apply ? state : NULL;
}

static rtk_transform placed(const display *self, const entity *subject, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): up the hierarchy, at most MAX_HIERARCHY_DEPTH deep. */
static rtk_transform under_parent(const display *self, const record *state, const rtk_transform *local, int depth) {
    const entity *parent = world_by_ref(self->world, record_parent(state, self->world->schema));
    if (!parent || depth > MAX_HIERARCHY_DEPTH) return *local;
    const rtk_transform above = placed(self, parent, depth + 1);
    return transform_compose(&above, local);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above; a change of parent is followed once, not at every level. */
static rtk_transform placed(const display *self, const entity *subject, int depth) {
    const rtk_schema *schema = self->world->schema;
    span drawn = span_of(self, subject);
    const bool reparented = record_parent(drawn.from, schema) != record_parent(drawn.to, schema);
    rtk_transform result;
    if (reparented && depth < 4) {
        const rtk_transform from = record_local(drawn.from, schema), to = record_local(drawn.to, schema);
        /* Each end is placed under its parent as that was then, or a moving parent would bend the path between. */
        display first = *self, last = *self;
        *(drawn.eased ? &first.present : &first.past) = (moment){drawn.eased ? self->present.tick : drawn.from_tick, 0};
        *(drawn.eased ? &last.present : &last.past) =
            drawn.eased ? (moment){self->present.tick, 1} : (moment){drawn.to_tick, 0};
        const rtk_transform start = under_parent(&first, drawn.from, &from, depth),
                            end = under_parent(&last, drawn.to, &to, depth);
        result = blend(&start, &end, drawn.along);
    } else {
        if (reparented) drawn.from = drawn.to = in_force(drawn);
        const rtk_transform local = eased_local(self, subject, drawn);
        result = under_parent(self, drawn.to, &local, depth);
        rtk_motion late;
        if (!drawn.eased && coast_motion(self->world, subject, self->past, &late))
            result = (rtk_transform){late.position, late.rotation, result.scale};
    }

    const display_state *state = offsets_of(subject, drawn);
    if (!state) return result;
    const float weight = display_view_weight(self, state);
    result.position =
        vec3_add(result.position, vec3_add_scaled(state->correction.shift, state->view_change.shift, weight));
    const rtk_vec3 turns[] = {vec3_scale(state->view_change.turn, weight), state->correction.turn};
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        if (!vec3_is_zero(turns[i])) result.rotation = quat_turn(result.rotation, turns[i]);
    result.scale = vec3_mul(result.scale, vec3_mul(vec3_add(vec3_one(), state->correction.stretch),
                                                   vec3_add_scaled(vec3_one(), state->view_change.stretch, weight)));
    return result;
}

rtk_transform display_transform(const display *self, const entity *subject) { return placed(self, subject, 0); }

/* From an entity's origin to its centre of mass, whose velocity is the entity's. */
static rtk_vec3 centre_offset(const entity *subject, rtk_quat rotation) {
    const body_slot *body = entity_body(subject);
    return body->id ? quat_rotate(rotation, body->inertia.centre) : vec3_zero();
}

/* The velocities of an entity with no parent, before any offset. */
static rtk_motion root_velocities(const display *self, const entity *subject, span drawn) {
    rtk_motion result = drawn.to->motion;
    if (!drawn.eased && coast_motion(self->world, subject, self->past, &result)) return result;
    if (drawn.from == drawn.to) return result;
    if (!drawn.eased) {
        (void)timeline_sample(&subject->received, self->past.tick, self->past.fraction, self->world->dt, &result);
        /* Two poses tell how the origin moved. */
        if (drawn.from->detail == DETAIL_POSE || drawn.to->detail == DETAIL_POSE)
            result.velocity =
                vec3_add(result.velocity, vec3_cross(result.angular_velocity, centre_offset(subject, result.rotation)));
        return result;
    }
    const rtk_easing easing = ease_resolve(&self->easing, &entity_slot(subject)->display.easing);
    const rtk_motion *before = &drawn.from->motion;
    if (easing.position == RTK_EASE_INTERPOLATE || easing.position == RTK_EASE_HERMITE)
        result.velocity = vec3_lerp(before->velocity, result.velocity, drawn.along);
    if (easing.rotation == RTK_EASE_INTERPOLATE || easing.rotation == RTK_EASE_HERMITE)
        result.angular_velocity = vec3_lerp(before->angular_velocity, result.angular_velocity, drawn.along);
    return result;
}

/* NOLINTNEXTLINE(misc-no-recursion): up the hierarchy, at most MAX_HIERARCHY_DEPTH deep. */
static rtk_ease_sample sampled(const display *self, const entity *subject, int depth) {
    const span drawn = span_of(self, subject);
    rtk_ease_sample result = {.transform = display_transform(self, subject)};
    /* While it is being attached or detached, it moves with the parent that it has at either end. */
    const record *attached = record_has(drawn.to, SLOT_PARENT) ? drawn.to : drawn.from;
    const entity *parent = world_by_ref(self->world, record_parent(attached, self->world->schema));
    if (parent && depth <= MAX_HIERARCHY_DEPTH) {
        const rtk_ease_sample above = sampled(self, parent, depth + 1);
        const rtk_vec3 centre = centre_offset(parent, above.transform.rotation);
        const rtk_vec3 arm = vec3_sub(result.transform.position, vec3_add(above.transform.position, centre));
        result.velocity = vec3_add(above.velocity, vec3_cross(above.angular_velocity, arm));
        result.angular_velocity = above.angular_velocity;
    } else {
        const rtk_motion own = root_velocities(self, subject, drawn);
        result.velocity = own.velocity;
        result.angular_velocity = own.angular_velocity;
    }

    const display_state *state = offsets_of(subject, drawn);
    if (!state) return result;
    const float weight = display_view_weight(self, state);
    const pose_offset *fix = &state->correction, *change = &state->view_change;
    result.velocity = vec3_add(result.velocity, vec3_add_scaled(fix->velocity, change->velocity, weight));
    result.angular_velocity =
        vec3_add(result.angular_velocity, vec3_add_scaled(fix->angular_velocity, change->angular_velocity, weight));
    return result;
}

rtk_ease_sample display_sample(const display *self, const entity *subject) { return sampled(self, subject, 0); }

bool display_shows(const display *self, const entity *subject) {
    if (subject->blueprint.placeless || (subject->control == CONTROL_SLEEPER && subject->born > self->past.tick))
        return false;
    for (; subject; subject = subject->parent) {
        if (subject->unconfirmed || (record_has(subject->state, SLOT_PARENT) && !subject->parent)) return false;
        if (record_core_bits(in_force(span_of(self, subject))) & CORE_DISABLED) return false;
    }
    return true;
}

static bool is_smoothed(const field *each) {
    return each->def.smooth && (field_is_real(each) || each->def.type == RTK_FIELD_INT);
}

static void blend_field(const field *each, const int32_t *from, const int32_t *to, float along, float *numbers) {
    if (each->def.type == RTK_FIELD_QUAT) {
        const rtk_quat turned = rtk_quat_slerp(field_rotation(each, from), field_rotation(each, to), along);
        memcpy(numbers + each->first_word, &turned, sizeof turned);
        return;
    }
    for (uint32_t axis = 0; axis < each->word_count; axis++) {
        const float start = field_number(each, from, axis);
        numbers[each->first_word + axis] = start + (field_number(each, to, axis) - start) * along;
    }
}

/* The words of a component at both ends of the span; where one end lacks it, the other's, or else the live ones. */
static void component_ends(const display *self, const entity *subject, span drawn, const component *kind,
                           const int32_t *ends[2]) {
    const rtk_schema *schema = self->world->schema;
    ends[0] = record_words(drawn.from, schema, kind->slot);
    ends[1] = record_words(drawn.to, schema, kind->slot);
    if (!ends[1]) ends[1] = ends[0] ? ends[0] : record_words(subject->state, schema, kind->slot);
    if (!ends[0]) ends[0] = ends[1];
}

static void store_field(const field *each, const float *numbers, uint8_t *data) {
    if (each->def.type == RTK_FIELD_INT) {
        const int32_t whole = (int32_t)double_clamp(floor((double)numbers[0] + 0.5), INT32_MIN, INT32_MAX);
        memcpy(data, &whole, sizeof whole);
    } else if (each->def.type == RTK_FIELD_QUAT) {
        rtk_quat rotation = {numbers[0], numbers[1], numbers[2], numbers[3]};
        rotation = quat_is_usable(rotation) ? quat_normalize(rotation) : quat_identity();
        memcpy(data, &rotation, sizeof rotation);
    } else {
        for (uint32_t axis = 0; axis < each->word_count; axis++)
            if (isfinite(numbers[axis])) memcpy(data + axis * sizeof(float), &numbers[axis], sizeof(float));
    }
}

static void load_field(const field *each, const uint8_t *data, float *numbers) {
    if (each->def.type == RTK_FIELD_INT) {
        int32_t whole;
        memcpy(&whole, data, sizeof whole);
        numbers[0] = (float)whole;
    } else {
        memcpy(numbers, data, each->word_count * sizeof *numbers);
    }
}

/* Received records lack the fields that are sent once or to the owner. */
static bool is_in_span(const field *each, span drawn) { return drawn.eased || field_reaches(each, false); }

static void store_numbers(const component *kind, span drawn, const float *numbers, void *data) {
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (is_smoothed(each) && is_in_span(each, drawn))
            store_field(each, numbers + each->first_word, (uint8_t *)data + each->def.offset);
    }
}

/* Decodes one end of the span, with the live values of the fields that it lacks. */
static void decode_end(const display *self, const entity *subject, span drawn, const component *kind,
                       const int32_t *end, void *data) {
    const field_context context = world_field_context(self->world);
    const int32_t *live = record_words(subject->state, self->world->schema, kind->slot);
    int32_t words[RECORD_MAX_WORDS];
    memcpy(words, end, kind->word_count * sizeof *words);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (!is_in_span(each, drawn))
            memcpy(words + each->first_word, live + each->first_word, each->word_count * sizeof *words);
    }
    component_decode(kind, words, data, &context);
}

/* Lets the game's rule rewrite `data` and `numbers`, which hold the field-by-field result. */
static void apply_blend_rule(const display *self, const entity *subject, span drawn, const component *kind,
                             const int32_t *ends[2], void *data, float *numbers) {
    uint64_t structs[2][BLEND_MAX_STRUCT_SIZE / sizeof(uint64_t)];
    for (int end = 0; end < 2; end++) {
        memset(structs[end], 0, kind->struct_size);
        decode_end(self, subject, drawn, kind, ends[end], structs[end]);
    }
    store_numbers(kind, drawn, numbers, data);
    kind->blend(kind->blend_user, structs[0], structs[1], drawn.along, data);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (is_smoothed(each)) load_field(each, (const uint8_t *)data + each->def.offset, numbers + each->first_word);
    }
}

/* A component's smooth fields before any offset, as `numbers`. `data` gets its other fields; it may be null for a
 * component with no rule. */
static void blend_component(const display *self, const entity *subject, span drawn, const component *kind, void *data,
                            float *numbers) {
    const int32_t *ends[2];
    component_ends(self, subject, drawn, kind, ends);
    memset(numbers, 0, kind->word_count * sizeof *numbers);
    for (uint32_t i = 0; i < kind->fields.count; i++)
        if (is_smoothed(&kind->fields.items[i]))
            blend_field(&kind->fields.items[i], ends[0], ends[1], drawn.along, numbers);
    if (!data) return;
    decode_end(self, subject, drawn, kind, ends[drawn.eased], data);
    if (kind->blend) apply_blend_rule(self, subject, drawn, kind, ends, data, numbers);
}

static void add_field_offsets(const display *self, const entity *subject, span drawn, const component *kind,
                              float *numbers) {
    const rtk_schema *schema = self->world->schema;
    const display_state *state = offsets_of(subject, drawn);
    const uint64_t bit = (uint64_t)1 << kind->slot, components = subject->state->components & schema->smooth_slots;
    if (!state || state->field_offsets.components != components || !(components & bit)) return;
    const float *offsets = state->field_offsets.numbers + schema_word_count(schema, components & (bit - 1));
    for (uint32_t i = 0; i < kind->word_count; i++) numbers[i] += offsets[i];
}

uint64_t display_numbers(const display *self, const entity *subject, float *numbers) {
    const rtk_schema *schema = self->world->schema;
    const uint64_t components = subject->state->components & schema->smooth_slots;
    const span drawn = span_of(self, subject);
    uint64_t scratch[BLEND_MAX_STRUCT_SIZE / sizeof(uint64_t)];
    for (uint64_t slots = components; slots; slots &= slots - 1) {
        const component *kind = schema->slots[__builtin_ctzll(slots)];
        blend_component(self, subject, drawn, kind, kind->blend ? memset(scratch, 0, kind->struct_size) : NULL,
                        numbers);
        add_field_offsets(self, subject, drawn, kind, numbers);
        numbers += kind->word_count;
    }
    return components;
}

void display_component(const display *self, const entity *subject, const component *kind, void *data) {
    const span drawn = span_of(self, subject);
    float numbers[RECORD_MAX_WORDS];
    blend_component(self, subject, drawn, kind, data, numbers);
    add_field_offsets(self, subject, drawn, kind, numbers);
    store_numbers(kind, drawn, numbers, data);
}

rtk_result display_set_easing(display *self, entity *subject, const rtk_easing *easing) {
    return ease_read(subject ? &entity_slot(subject)->display.easing : &self->easing, easing, &self->world->error);
}

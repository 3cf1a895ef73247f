/* The public calls on the world, and on an entity's identity and settings. */
#include "world/parts.h"
#include "world/recipe.h"
#include "world/state.h"

const rtk_error *rtk_last_error(const rtk_world *world) { return &world->error; }
const rtk_schema *rtk_world_schema(const rtk_world *world) { return world->schema; }
rtk_tick rtk_current_tick(const rtk_world *world) { return world->tick; }
float rtk_tick_seconds(const rtk_world *world) { return world->dt; }
bool rtk_in_tick(const rtk_world *world) { return world->in_tick; }
bool rtk_is_replaying(const rtk_world *world) { return world->replaying; }
bool rtk_is_authority(const rtk_world *world) { return world->authority; }
bool rtk_exists(const rtk_world *world, rtk_entity handle) { return world_entity(world, handle) != NULL; }

bool rtk_is_simulated(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject && entity_is_simulated(subject);
}

rtk_result rtk_describe(rtk_world *world, rtk_entity handle, rtk_entity_def *def, size_t size) {
    entity *subject;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const recipe now = {.blueprint = subject->blueprint,
                        .state = subject->state,
                        .networked = subject->networked,
                        .priority = subject->priority,
                        .user_data = subject->user_data};
    rtk_entity_def filled;
    const field_context context = world_field_context(world);
    recipe_to_def(&now, world->schema, &context, &filled);
    filled.name = subject->blueprint.name;
    filled.spawner = world_resolve(world, subject->key.spawner);
    if (filled.spawner == RTK_PENDING) filled.spawner = 0;
    sized_write(def, size, &filled, sizeof filled);
    return RTK_OK;
}

const char *rtk_name(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject ? subject->blueprint.name : "";
}

uint32_t rtk_network_id(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    if (!subject || ref_range_of(subject->ref) != RANGE_NETWORK) return 0;
    /* The first generation reads 1, 2, 3 and so on. */
    return subject->ref - ref_make(RANGE_NETWORK, 0, 1) + 1;
}

uint64_t rtk_user_data(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject ? subject->user_data : 0;
}

rtk_result rtk_set_user_data(rtk_world *world, rtk_entity handle, uint64_t user_data) {
    entity *subject;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    subject->user_data = user_data;
    if (world->user_data_changed) world->user_data_changed(world, subject);
    return RTK_OK;
}

rtk_result world_set_core(rtk_world *self, entity *subject, unsigned word, int32_t mask, int32_t value) {
    record_buffer state;
    record_copy(&state.record, subject->state);
    state.record.words[word] = (state.record.words[word] & ~mask) | (value & mask);
    return world_write(self, subject, &state.record);
}

rtk_client_id rtk_owner(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject ? record_owner(subject->state) : 0;
}

static rtk_result change_owner(rtk_world *world, entity *subject, rtk_client_id owner) {
    record_buffer state;
    record_copy(&state.record, subject->state);
    state.record.words[CORE_OWNER] = (int32_t)owner;
    state.record.words[CORE_BITS] &= ~CORE_AVATAR;
    if (record_core_bits(&state.record) & CORE_OWNER_SIMULATES) record_begin_term(&state.record);
    record_remove(&state.record, world->schema, SLOT_INPUT);
    return world_write(world, subject, &state.record);
}

rtk_result rtk_set_owner(rtk_world *world, rtk_entity handle, rtk_client_id owner) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "change its owner", &subject);
    if (result != RTK_OK || record_owner(subject->state) == owner) return result;
    FOR_EACH_PART (part, subject)
        if (result == RTK_OK && record_owner(part->state) == record_owner(subject->state))
            result = change_owner(world, part, owner);
    return result != RTK_OK ? result : change_owner(world, subject, owner);
}

static rtk_result change_who_simulates(rtk_world *world, entity *subject, bool owner_simulates) {
    if ((bool)(record_core_bits(subject->state) & CORE_OWNER_SIMULATES) == owner_simulates) return RTK_OK;
    record_buffer state;
    record_copy(&state.record, subject->state);
    state.record.words[CORE_BITS] ^= CORE_OWNER_SIMULATES;
    record_begin_term(&state.record);
    return world_write(world, subject, &state.record);
}

rtk_result rtk_set_owner_simulates(rtk_world *world, rtk_entity handle, bool owner_simulates) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "say who simulates it", &subject);
    if (result != RTK_OK) return result;
    FOR_EACH_PART (part, subject)
        if (result == RTK_OK) result = change_who_simulates(world, part, owner_simulates);
    return result != RTK_OK ? result : change_who_simulates(world, subject, owner_simulates);
}

rtk_entity rtk_avatar(const rtk_world *world, rtk_client_id client) {
    const entity *avatar = world_avatar(world, client);
    return avatar ? avatar->handle : 0;
}

rtk_result rtk_set_avatar(rtk_world *world, rtk_entity handle) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "make it an avatar", &subject);
    if (result != RTK_OK) return result;
    if (!subject->networked || !record_owner(subject->state))
        return error_set(&world->error, RTK_INVALID, "%s: an avatar must be networked, and have an owner",
                         entity_label(subject));
    entity *old = world_avatar(world, record_owner(subject->state));
    if (old) result = world_set_core(world, old, CORE_BITS, CORE_AVATAR, 0);
    return result != RTK_OK ? result : world_set_core(world, subject, CORE_BITS, CORE_AVATAR, CORE_AVATAR);
}

rtk_result rtk_set_view(rtk_world *world, rtk_entity handle, rtk_view view) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "change its view", &subject);
    if (result != RTK_OK) return result;
    if ((unsigned)view > RTK_VIEW_SNAP)
        return error_set(&world->error, RTK_INVALID, "%s: view is unknown", entity_label(subject));
    const int32_t bits = (int32_t)view << CORE_VIEW_SHIFT;
    FOR_EACH_PART (part, subject)
        if (result == RTK_OK && record_view(part->state) == record_view(subject->state))
            result = world_set_core(world, part, CORE_BITS, CORE_VIEW_MASK, bits);
    return result != RTK_OK ? result : world_set_core(world, subject, CORE_BITS, CORE_VIEW_MASK, bits);
}

rtk_result rtk_set_priority(rtk_world *world, rtk_entity handle, float priority) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "change its priority", &subject);
    if (result == RTK_OK)
        result = check_entity_option(entity_label(subject), "priority", (double)priority, &world->error);
    if (result != RTK_OK) return result;
    subject->priority = priority;
    world_mark(world, subject, CHANGED_SCOPE);
    return RTK_OK;
}

rtk_result rtk_set_sync(rtk_world *world, rtk_entity handle, bool sync_rotation, bool sync_scale) {
    entity *subject;
    const rtk_result result = world_governable(world, handle, "change what it syncs", &subject);
    if (result != RTK_OK) return result;
    return world_set_core(world, subject, CORE_BITS, CORE_NO_SYNC_ROTATION | CORE_SYNC_SCALE,
                          (sync_rotation ? 0 : CORE_NO_SYNC_ROTATION) | (sync_scale ? CORE_SYNC_SCALE : 0));
}

rtk_result rtk_set_color(rtk_world *world, rtk_entity handle, uint32_t color) {
    entity *subject;
    const rtk_result result = world_writable(world, handle, &subject);
    return result != RTK_OK ? result : world_set_core(world, subject, CORE_COLOR, ~0, (int32_t)color);
}

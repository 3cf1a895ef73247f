/* Copies state between the engine's actors and Retick's entities. */
#include "actors.hpp"

#include <algorithm>

/* Slots differ from peer to peer, and after a rollback, so the game never goes through actors in their order. */
void Actors::add(rtk_world *world, rtk_entity entity) {
    auto slot = std::find_if(slots_.begin(), slots_.end(), [](const Actor &actor) { return actor.entity == 0; });
    if (slot == slots_.end()) slot = slots_.emplace(slot);
    slot->entity = entity;
    rtk_set_user_data(world, entity, static_cast<uint64_t>(slot - slots_.begin()));
    restore(world, entity);
}

void Actors::remove(rtk_world *world, rtk_entity entity) { of(world, entity) = {}; }

void Actors::save(rtk_world *world) {
    for (rtk_iter it = rtk_simulated_with(world, battery_); rtk_next(&it);)
        rtk_set(world, it.entity, battery_, &of(world, it.entity).battery);
}

void Actors::restore(rtk_world *world, rtk_entity entity) {
    if (rtk_has(world, entity, battery_)) rtk_get(world, entity, battery_, &of(world, entity).battery);
}

void Actors::read_drawn(rtk_peer *peer) {
    drawn_entities_.resize(slots_.size());
    drawn_transforms_.resize(slots_.size());
    const uint32_t count = rtk_drawn_transforms(peer, drawn_entities_.data(), drawn_transforms_.data(),
                                                static_cast<uint32_t>(slots_.size()));
    for (Actor &actor : slots_) actor.visible = false;
    for (uint32_t i = 0; i < count; i++) {
        Actor &actor = of(rtk_peer_world(peer), drawn_entities_[i]);
        actor.drawn = drawn_transforms_[i];
        actor.visible = true;
    }
}

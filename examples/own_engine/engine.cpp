/* The game's rules, and the frame that runs them. */
#include "engine.hpp"

#include <algorithm>
#include <cmath>

namespace {

constexpr float PUSH_NEWTONS = 160, FLARE_COST = 0.75F, CHARGE_A_SECOND = 0.5F;

Engine &engine_of(void *user) { return *static_cast<Engine *>(user); }

/* Bots circle the valley both ways, change keys four times a second, and tap the trigger every second. */
void sample_input(rtk_peer *peer, void * /*user*/) {
    const rtk_tick tick = rtk_current_tick(rtk_peer_world(peer));
    const double heading = static_cast<double>(tick - tick % 16) / 64 * (rtk_local_client(peer, 0) % 2 == 0 ? 1 : -1);
    const Pad pad = {
        {static_cast<float>(std::round(rtk_cos(heading))), static_cast<float>(std::round(rtk_sin(heading)))},
        tick % 64 == 63};
    rtk_set_input(peer, 0, &pad);
}

} // namespace

void Engine::drive(rtk_world *world, rtk_entity rover, float dt) {
    const rtk_vec2 move = static_cast<const Pad *>(rtk_input_of(world, rover))->move;
    rtk_body_add_force(world, rover, {move.x * PUSH_NEWTONS, 0, move.y * PUSH_NEWTONS});
    float &charge = actors_.of(world, rover).battery.charge;
    charge = std::min(charge + CHARGE_A_SECOND * dt, 1.0F);
    if (!rtk_pressed(world, rover, "fire") || charge < FLARE_COST) return;

    const rtk_motion from = rtk_get_motion(world, rover);
    rtk_entity_def def;
    rtk_entity flare = 0;
    rtk_prefab_def(world, "Flare", &def, sizeof def);
    def.position = {from.position.x, from.position.y + 0.8F, from.position.z};
    def.velocity = {-from.velocity.x, 2, -from.velocity.z};
    def.owner = rtk_owner(world, rover);
    if (rtk_spawn(world, &def, &flare) != RTK_OK) return;
    charge -= FLARE_COST;
    if (!rtk_is_replaying(world)) flares_fired_++;
}

/* Retick says which entities this peer simulates, in an order that all peers share. Their state is the engine's. */
void Engine::step(rtk_world *world, float dt) {
    for (rtk_iter it = rtk_simulated_with(world, content_.battery); rtk_next(&it);) {
        if (it.entity == rtk_avatar(world, rtk_owner(world, it.entity))) continue;
        float &charge = actors_.of(world, it.entity).battery.charge;
        charge -= CHARGE_A_SECOND * dt;
        if (charge <= 0) rtk_despawn(world, it.entity);
    }
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) drive(world, it.entity, dt);
}

rtk_peer_def Engine::peer_def(rtk_role role) {
    static const rtk_entity_hooks HOOKS = {
        sizeof HOOKS,
        [](rtk_world *world, rtk_entity entity, void *user) { engine_of(user).actors_.add(world, entity); },
        [](rtk_world *world, rtk_entity entity, void *user) { engine_of(user).actors_.remove(world, entity); },
        [](rtk_world *world, void *user) { engine_of(user).actors_.save(world); },
        [](rtk_world *world, rtk_entity entity, void *user) { engine_of(user).actors_.restore(world, entity); }};
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = role;
    def.game_id = "rovers";
    def.schema = content_.schema.get();
    def.scene = content_.scene.get();
    def.player = "Rover";
    def.physics = landscape_.physics();
    def.user = this;
    def.hooks = &HOOKS;
    def.step = [](rtk_world *world, float dt, void *user) { engine_of(user).step(world, dt); };
    def.sample_input = sample_input;
    return def;
}

/* rtk_update would do all this. An engine puts its own work between the calls. */
void Engine::frame(rtk_peer *peer, double now) {
    rtk_receive(peer, now);
    for (rtk_event event; rtk_poll_event(peer, &event);) {
        if (event.type != RTK_EVENT_PLAYER_JOINED) continue;
        const float x = 2 * static_cast<float>(event.client) - 4;
        rtk_teleport(rtk_peer_world(peer), event.entity, {x, Landscape::height_at(x, 0) + 1, 0});
    }
    while (rtk_tick_is_due(peer)) rtk_step(peer);
    rtk_flush(peer);
    rtk_draw(peer);
    actors_.read_drawn(peer);
}

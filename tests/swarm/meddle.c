/* The changes that a game makes of its own accord, which no client can predict. */
#include <stdio.h>

#include "base/memory.h"
#include "base/vector.h"
#include "swarm/changes.h"
#include "swarm/parts.h"
#include "swarm/shapes.h"
#include "swarm/water.h"

enum { MOST_NETWORKED = 80 };

typedef struct meddling {
    const game *game;
    rtk_world *world;
    uint64_t *random;
    rtk_entity subject, other;
} meddling;

rtk_entity_def game_crate(const game *self, uint64_t *random) {
    static const rtk_vec3 CORNERS[] = {{-0.4f, -0.3f, -0.4f}, {0.4f, -0.3f, -0.4f}, {0, -0.3f, 0.4f}, {0, 0.4f, 0}};
    static const rtk_mesh PYRAMID = {CORNERS, NULL, COUNT_OF(CORNERS), 0};
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = "Crate";
    def.networked = true;
    def.position.x = between(random, -4, 4);
    def.position.y = between(random, 0.3f, 1);
    def.position.z = between(random, -4, 4);
    def.body = self->features & FEATURE_JOLT ? RTK_BODY_DYNAMIC : RTK_BODY_NONE;
    def.shape = chance(random, 0.1) ? (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = &PYRAMID}
                                    : (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {0.6f, 0.6f, 0.6f}};
    if (chance(random, 0.3)) def.angular_velocity.y = def.velocity.x = between(random, -1, 1);
    if (self->features & FEATURE_VIEWS) {
        def.view = (rtk_view)pick(random, RTK_VIEW_SNAP + 1);
        def.sync_rotation = chance(random, 0.9);
        def.sync_scale = chance(random, 0.5);
    }
    if (self->features & FEATURE_ROOMS && chance(random, 0.3)) def.room = pick(random, 3);
    riders_equip(self, &def, 0.3, random);
    water_flood(self, &def, random);
    shapes_vary(self, &def, random);
    return def;
}

static void spawn_or_despawn(const meddling *at) {
    uint32_t count = 0;
    for (rtk_iter it = rtk_entities(at->world); rtk_next(&it);) count++;
    if (count > MOST_NETWORKED || chance(at->random, 0.4)) {
        if (rtk_avatar(at->world, rtk_owner(at->world, at->subject)) != at->subject || chance(at->random, 0.1))
            (void)rtk_despawn(at->world, at->subject);
        return;
    }
    for (uint32_t left = chance(at->random, 0.05) ? 20 : 1; left > 0; left--) {
        const badge worn = {.mark = (int32_t)pick(at->random, INT32_MAX), .secret = 7, .target = at->other};
        const fuse lit = {between(at->random, 0, 3)};
        const rtk_component_value components[] = {{at->game->badge, &worn}, {at->game->fuse, &lit}};
        rtk_entity_def def = game_crate(at->game, at->random);
        def.components = components;
        def.component_count = left > 1 || chance(at->random, 0.3) ? 2 : 1;
        if (at->game->features & FEATURE_PARENTS && chance(at->random, 0.2)) def.parent = at->other;
        (void)rtk_spawn(at->world, &def, NULL);
    }
}

static void change_fields(const meddling *at) {
    badge worn;
    note written = {.turn = rtk_get_motion(at->world, at->other).rotation, .flag = chance(at->random, 0.5)};
    written.spot.x = between(at->random, -1000, 1000);
    lists_use(at->world, at->subject, at->other, *at->random);
    (void)snprintf(written.text, sizeof written.text, "%u", pick(at->random, 100000));
    if (chance(at->random, 0.3)) {
        (void)rtk_set(at->world, at->subject, at->game->note, &written);
    } else if (chance(at->random, 0.3)) {
        (void)rtk_remove(at->world, at->subject, at->game->note);
    } else if (rtk_get(at->world, at->subject, at->game->badge, &worn) == RTK_OK) {
        if (chance(at->random, 0.5)) worn.secret = (int32_t)pick(at->random, 1000);
        if (chance(at->random, 0.5)) worn.target = at->other;
        if (chance(at->random, 0.5)) worn.heat = between(at->random, -1e6f, 1e6f);
        (void)rtk_set(at->world, at->subject, at->game->badge, &worn);
    }
}

static void change_parent(const meddling *at) {
    (void)rtk_set_parent(at->world, at->subject, chance(at->random, 0.5) ? at->other : 0);
}

static void change_joint(const meddling *at) { joints_meddle(at->world, at->subject, at->other, at->random); }

static void change_body(const meddling *at) {
    const rtk_vec3 place = game_crate(at->game, at->random).position;
    switch (pick(at->random, 8)) {
    case 0:
        (void)rtk_set_body_type(at->world, at->subject, (rtk_body_type)pick(at->random, RTK_BODY_DYNAMIC + 1));
        break;
    case 1: (void)rtk_set_body_type(at->world, at->subject, RTK_BODY_DYNAMIC); break;
    case 2: (void)rtk_set_enabled(at->world, at->subject, chance(at->random, 0.6)); break;
    case 3: (void)rtk_set_layer(at->world, at->subject, pick(at->random, 2), chance(at->random, 0.5) ? 1 : 3); break;
    case 4: (void)rtk_set_scale(at->world, at->subject, vec3_scale(vec3_one(), between(at->random, 0.5f, 2))); break;
    case 5: (void)rtk_teleport(at->world, at->subject, place); break;
    case 6: (void)rtk_set_position(at->world, at->subject, place); break;
    default: (void)rtk_set_velocity(at->world, at->subject, place);
    }
}

static void change_view(const meddling *at) {
    if (chance(at->random, 0.8)) {
        (void)rtk_set_view(at->world, at->subject, (rtk_view)pick(at->random, RTK_VIEW_SNAP + 1));
        return;
    }
    const uint32_t synced = pick(at->random, 4);
    (void)rtk_set_sync(at->world, at->subject, synced & 1, synced & 2);
}

static void change_owner(const meddling *at) {
    rtk_client_id owner = 0;
    uint32_t count = 1;
    for (rtk_iter it = rtk_simulated_players(at->world); rtk_next(&it);)
        if (pick(at->random, ++count) == 0) owner = rtk_owner(at->world, it.entity);
    if (at->game->features & FEATURE_OWNER_STATES)
        (void)rtk_set_owner_simulates(at->world, at->subject, chance(at->random, 0.6));
    if (rtk_avatar(at->world, rtk_owner(at->world, at->subject)) == at->subject) return;
    (void)rtk_set_owner(at->world, at->subject, owner);
    if (chance(at->random, 0.2)) (void)rtk_set_avatar(at->world, at->subject);
}

static void change_room(const meddling *at) { (void)rtk_set_room(at->world, at->subject, pick(at->random, 3)); }

void meddle_with_world(const game *self, rtk_world *world, uint64_t *random) {
    static const struct {
        uint32_t feature;
        void (*act)(const meddling *at);
    } ACTS[] = {{FEATURE_SPAWNS, spawn_or_despawn}, {FEATURE_FIELDS, change_fields}, {FEATURE_PARENTS, change_parent},
                {FEATURE_JOINTS, change_joint},     {FEATURE_BODIES, change_body},   {FEATURE_VIEWS, change_view},
                {FEATURE_OWNERS, change_owner},     {FEATURE_ROOMS, change_room}};
    meddling at = {self, world, random, any_entity(world, random), 0};
    /* Several changes to one entity in one tick are the hard case. */
    for (uint32_t left = 1 + pick(random, 5); left > 0; left--) {
        const uint32_t act = pick(random, COUNT_OF(ACTS));
        at.other = any_entity(world, random);
        if (self->features & ACTS[act].feature) ACTS[act].act(&at);
        changes_make(self, world, at.subject, *random);
    }
    if (self->features & (FEATURE_CHARACTERS | FEATURE_VEHICLES) && chance(random, 0.5))
        riders_meddle(world, at.subject, at.other, random);
}

static void meddle_with_players(seat *player, double frame_seconds) {
    const uint32_t features = player->game->features;
    uint64_t *random = &player->random;
    if (features & FEATURE_SCENES && chance(random, 0.25 * frame_seconds))
        (void)rtk_load_scene(player->peer, player->game->scenes[pick(random, 2)]);
    rtk_client_id ids[16];
    const uint32_t count = rtk_clients(player->peer, ids, COUNT_OF(ids));
    if (count == 0 || count > COUNT_OF(ids)) return;
    const rtk_client_id id = ids[pick(random, count)];
    if (features & FEATURE_ROOMS && chance(random, 2 * frame_seconds))
        (void)rtk_set_client_room(player->peer, id, pick(random, 3));
    if (features & FEATURE_HIDDEN && chance(random, 1.5 * frame_seconds)) {
        player->rule_salt++;
        (void)rtk_refresh_interest(player->peer, 0, 0);
    }
    if (features & FEATURE_RADIUS && chance(random, 0.5 * frame_seconds))
        (void)rtk_set_client_focus(player->peer, id, any_entity(rtk_peer_world(player->peer), random));
    if (features & FEATURE_CHURN && chance(random, 0.1 * frame_seconds)) (void)rtk_kick(player->peer, id, "kicked");
}

static void spawn_debris(seat *player) {
    rtk_world *world = rtk_peer_world(player->peer);
    if (chance(&player->random, 0.6)) (void)rtk_despawn(world, rtk_find(world, "Debris"));
    rtk_entity_def def = game_crate(player->game, &player->random);
    def.name = "Debris";
    def.networked = false;
    if (chance(&player->random, 0.2)) def.parent = any_entity(world, &player->random);
    if (!rtk_find(world, "Debris") || chance(&player->random, 0.3)) (void)rtk_spawn(world, &def, NULL);
}

void meddle_between_frames(seat *player, double frame_seconds) {
    rtk_world *world = rtk_peer_world(player->peer);
    if (!rtk_is_authority(world)) {
        if (player->game->features & FEATURE_LOCALS && chance(&player->random, frame_seconds)) spawn_debris(player);
        return;
    }
    if (chance(&player->random, 3 * frame_seconds)) meddle_with_world(player->game, world, &player->random);
    meddle_with_players(player, frame_seconds);
}

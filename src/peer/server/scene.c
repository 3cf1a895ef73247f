/* Changes a server's scene, and starts its replication afresh. */
#include "world/scene.h"
#include "peer/guards.h"
#include "peer/server/server.h"
#include "replicate/wire.h"

rtk_result server_start_replicating(server *self, rtk_error *error) {
    const rtk_peer_def *def = &self->peer->def;
    const replicate_def settings = {.position_step = def->position_step,
                                    .rotation_error_deg = def->rotation_error_deg,
                                    .gravity = def->gravity,
                                    .send_rate = def->send_rate,
                                    .interest_radius = def->interest_radius,
                                    .interest_margin = def->interest_margin,
                                    .can_see = def->can_see ? guarded_can_see : NULL,
                                    .user = def->user};
    if (!def->transport) return RTK_OK;
    if (replicator_create(self->peer->world, &settings, &self->replicator, error) == RTK_OK && server_start_turns(self))
        return RTK_OK;
    server_stop_replicating(self);
    return error_no_memory(error, "replication");
}

void server_stop_replicating(server *self) {
    if (!self->replicator) return;
    server_stop_turns(self);
    replicator_destroy(self->replicator);
    self->replicator = NULL;
}

/* One that no ordinal has now, so that a ref which is still in flight can't name an entity of the new scene. */
static uint32_t next_scene_generation(const rtk_world *world) {
    bool is_held[REF_MAX_GENERATION + 1] = {false};
    for (uint32_t i = 0; i < world->refs[RANGE_NETWORK].count; i++)
        is_held[world->refs[RANGE_NETWORK].items[i].generation] = true;
    for (uint32_t next = ref_next_generation(world->scene_generation); next != world->scene_generation;
         next = ref_next_generation(next))
        if (!is_held[next]) return next;
    return ref_next_generation(world->scene_generation);
}

void server_hold_scenes(server *self) {
    rtk_peer *peer = self->peer;
    const rtk_scene *const used[HELD_SCENES] = {peer->def.scene, peer->world->scene, self->first_scene,
                                                self->next_scene};
    holdings_set_scenes(&peer->held, used);
}

void server_load_next_scene(server *self) {
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    self->snapshot_due = false;
    server_stop_replicating(self);
    peer->effects.list.count = 0;
    for (uint32_t i = 0; i < self->players.count; i++) self->players.items[i]->snapshot_sender = NULL;
    peer->def.scene = self->next_scene;
    server_hold_scenes(self);
    rtk_result result = world_load_scene(world, self->next_scene, next_scene_generation(world), REPLACE_ALL);
    server_hold_scenes(self);
    if (result != RTK_NO_MEMORY && server_start_replicating(self, &world->error) != RTK_OK) result = RTK_NO_MEMORY;
    if (result != RTK_OK) peer->world->failure = world->error;
    /* Nobody is told of half a scene: the load is tried again until there is memory for it. */
    self->loads_scene = result == RTK_NO_MEMORY;
    if (self->loads_scene) return;
    self->scene_epoch = (uint8_t)((self->scene_epoch + 1) % SCENE_EPOCHS);
    bodies_sync(peer->bodies);
    solver_history_forget(peer->bodies);
    solver_history_restore(peer->bodies, world->tick);

    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        if (each->leaving) continue;
        if (each->link && !server_show_scene(self, each)) server_drop(each, "the server couldn't send its new scene");
        server_spawn_avatar(self, each);
    }
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_SCENE_LOADED, .tick = world->tick});
}

rtk_result rtk_load_scene(rtk_peer *peer, const rtk_scene *scene) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_load_scene") != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_error *error = &peer->world->error;
    if (!peer->server) return error_set(error, RTK_NOT_ALLOWED, "only the server can load a scene");
    if (scene && scene->schema != peer->def.schema)
        return error_set(error, RTK_INVALID, "the scene was made with another schema than the peer's");
    if (peer->def.player && !scene_prefab(scene, peer->def.player))
        return error_set(error, RTK_NOT_FOUND, "player is %s, but the scene has no such prefab", peer->def.player);
    const rtk_result result = scene_check(scene, peer->def.max_entities, error);
    if (result != RTK_OK) return result;
    peer->server->next_scene = scene;
    peer->server->loads_scene = true;
    server_hold_scenes(peer->server);
    return RTK_OK;
}

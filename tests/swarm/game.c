/* The swarm's schema, scenes and step. */
#include "swarm/game.h"

#include <string.h>

#include "base/memory.h"
#include "base/vector.h"
#include "swarm/changes.h"
#include "swarm/secrets.h"
#include "swarm/trains.h"

static rtk_result declare(game *self) {
    rtk_result result = rtk_schema_add_input(self->schema, sizeof(controls), NULL);
    if (result == RTK_OK) result = rtk_schema_add_component(self->schema, "Badge", sizeof(badge), &self->badge, NULL);
    if (result == RTK_OK) result = rtk_schema_add_component(self->schema, "Note", sizeof(note), &self->note, NULL);
    if (result == RTK_OK) result = rtk_schema_add_component(self->schema, "Fuse", sizeof(fuse), &self->fuse, NULL);
    const struct {
        rtk_component component;
        rtk_field_type type;
        const char *name;
        size_t offset;
        float precision;
        rtk_send send;
    } fields[] = {{RTK_INPUT, RTK_FIELD_VEC2, "move", offsetof(controls, move), 1.0f / 64, RTK_SEND_ALWAYS},
                  {RTK_INPUT, RTK_FIELD_BUTTON, "fire", offsetof(controls, fire), 0, RTK_SEND_ALWAYS},
                  {RTK_INPUT, RTK_FIELD_BUTTON, "grab", offsetof(controls, grab), 0, RTK_SEND_ALWAYS},
                  {self->badge, RTK_FIELD_INT, "mark", offsetof(badge, mark), 0, RTK_SEND_ONCE},
                  {self->badge, RTK_FIELD_INT, "secret", offsetof(badge, secret), 0, RTK_SEND_OWNER},
                  {self->badge, RTK_FIELD_INT, "score", offsetof(badge, score), 0, RTK_SEND_ALWAYS},
                  {self->badge, RTK_FIELD_FLOAT, "heat", offsetof(badge, heat), 0, RTK_SEND_ALWAYS},
                  {self->badge, RTK_FIELD_TIMER, "cooldown", offsetof(badge, cooldown), 0, RTK_SEND_ALWAYS},
                  {self->badge, RTK_FIELD_ENTITY, "target", offsetof(badge, target), 0, RTK_SEND_ALWAYS},
                  {self->note, RTK_FIELD_STRING, "text", offsetof(note, text), 0, RTK_SEND_ALWAYS},
                  {self->note, RTK_FIELD_VEC3, "spot", offsetof(note, spot), 0.01f, RTK_SEND_ALWAYS},
                  {self->note, RTK_FIELD_QUAT, "turn", offsetof(note, turn), 0.001f, RTK_SEND_ALWAYS},
                  {self->note, RTK_FIELD_BOOL, "flag", offsetof(note, flag), 0, RTK_SEND_ALWAYS},
                  {self->fuse, RTK_FIELD_TIMER, "seconds", offsetof(fuse, seconds), 0, RTK_SEND_ALWAYS}};
    for (size_t i = 0; i < COUNT_OF(fields) && result == RTK_OK; i++) {
        rtk_field_def def;
        rtk_field_def_init(&def, sizeof def, fields[i].name, fields[i].type, fields[i].offset);
        def.precision = fields[i].precision;
        def.send = fields[i].send;
        def.capacity = sizeof((note){.flag = false}).text;
        result = rtk_schema_add_field(self->schema, fields[i].component, &def, NULL);
    }
    return result;
}

static rtk_result furnish(const game *self, rtk_scene *scene, uint32_t crates, uint64_t random) {
    badge worn = {.mark = -1, .secret = 7};
    const rtk_component_value wears = {self->badge, &worn};
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = "Floor";
    def.position.y = -0.5f;
    def.body = RTK_BODY_STATIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {400, 1, 400}};
    rtk_result result = rtk_scene_add(scene, &def, NULL);

    def.name = NULL;
    def.position.y = 0.5f;
    def.body = self->features & FEATURE_JOLT ? RTK_BODY_DYNAMIC : RTK_BODY_NONE;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    def.mass = 5;
    riders_equip(self, &def, 0.9, &random);
    def.owner_simulates = self->features & FEATURE_OWNER_STATES;
    def.components = &wears;
    def.component_count = 1;
    if (result == RTK_OK) result = rtk_scene_add_prefab(scene, "Player", &def, NULL);

    rtk_joint_def chain;
    rtk_joint_def_init(&chain, sizeof chain);
    chain.kind = RTK_JOINT_DISTANCE;
    chain.b = rtk_scene_entity(1);
    for (uint32_t i = 0; i < crates && result == RTK_OK; i++) {
        def = game_crate(self, &random);
        worn = (badge){.mark = (int32_t)i + 1, .secret = 7, .target = rtk_scene_entity(1 + pick(&random, crates))};
        def.components = &wears;
        def.component_count = 1;
        if (i == 1 && self->features & FEATURE_JOINTS) def.joint = &chain;
        if (i == 2 && !def.water && self->features & FEATURE_PARENTS) def.parent = rtk_scene_entity(1);
        def.placeless = i == 3 && def.body == RTK_BODY_NONE;
        result = rtk_scene_add(scene, &def, NULL);
    }
    return result;
}

rtk_result game_create(game *self, uint32_t features, uint32_t crates, const rtk_allocator *allocator) {
    *self = (game){.features = features};
    riders_init(self);
    rtk_result result = rtk_schema_create(allocator, &self->schema, NULL);
    if (result == RTK_OK) result = declare(self);
    if (result == RTK_OK && features & FEATURE_LISTS) result = lists_declare(self->schema);
    for (uint32_t i = 0; i < 2 && result == RTK_OK; i++) {
        result = rtk_scene_create(self->schema, &self->scenes[i], NULL);
        if (result == RTK_OK) result = furnish(self, self->scenes[i], crates / (i + 1), hash_mix(features, i));
        if (result == RTK_OK) result = trains_furnish(self, self->scenes[i], hash_mix(features, i));
    }
    return result;
}

void game_destroy(game *self) {
    rtk_scene_destroy(self->scenes[0]);
    rtk_scene_destroy(self->scenes[1]);
    rtk_schema_destroy(self->schema);
}

static void shoot(const game *self, rtk_world *world, rtk_entity shooter) {
    uint64_t random = rtk_random(world, shooter);
    const badge worn = {.mark = (int32_t)pick(&random, INT32_MAX), .target = shooter};
    const fuse lit = {between(&random, 0.01f, 1)};
    const rtk_component_value components[] = {{self->badge, &worn}, {self->fuse, &lit}};
    rtk_entity_def def = game_crate(self, &random);
    def.name = "Shot";
    def.position = vec3_add(rtk_get_motion(world, shooter).position, vec3(0, 1, 0));
    def.velocity = vec3(between(&random, -4, 4), 1, 0);
    def.owner = chance(&random, 0.3) ? rtk_owner(world, shooter) : 0;
    def.components = components;
    def.component_count = COUNT_OF(components);
    if (!trains_shoot(self, world, &def, &random)) (void)rtk_spawn(world, &def, NULL);
}

/* Toward the middle, where the crates are. */
static void take_aim(const seat *player, rtk_world *world, rtk_entity shooter) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.3f};
    query.origin = rtk_get_motion(world, shooter).position;
    query.translation = vec3(-3 * query.origin.x, 0, -3 * query.origin.z);
    query.ignore = shooter;
    rtk_hit hit;
    if (rtk_cast_as_seen(world, shooter, &query, &hit) == RTK_OK && rtk_is_authority(world))
        secrets_check_hit(player, rtk_owner(world, shooter), hit.collider);
}

/* Picks the target up or ties it on, or lets it go. */
static void grab(const game *self, rtk_world *world, rtk_entity player, rtk_entity target) {
    rtk_joint_def rope;
    if (self->features & FEATURE_PARENTS && rtk_random(world, player) % 2) {
        (void)rtk_set_parent(world, target, rtk_parent(world, target) ? 0 : player);
    } else if (self->features & FEATURE_JOINTS) {
        const bool is_tied = rtk_get_joint(world, player, &rope, sizeof rope) == RTK_OK;
        rtk_joint_def_init(&rope, sizeof rope);
        rope.kind = RTK_JOINT_DISTANCE;
        rope.b = target;
        rope.spring = (rtk_joint_spring){3, 1};
        rope.break_force = 150;
        (void)rtk_set_joint(world, player, is_tied ? NULL : &rope);
    }
}

static void drive(seat *player, rtk_world *world, rtk_entity driven, float dt) {
    const game *self = player->game;
    const controls input = *(const controls *)rtk_input_of(world, driven);
    const rtk_motion motion = rtk_get_motion(world, driven);
    /* A pull toward the middle keeps the players among the crates. */
    const rtk_vec3 wanted =
        vec3(4 * input.move.x - motion.position.x / 2, motion.velocity.y, 4 * input.move.y - motion.position.z / 2);
    if (!(self->features & FEATURE_JOLT))
        (void)rtk_set_velocity(world, driven, wanted);
    else if (!riders_drive(world, driven, &input, wanted))
        (void)rtk_body_add_force(world, driven, vec3_scale(vec3_sub(wanted, motion.velocity), 4));

    badge worn;
    if (rtk_get(world, driven, self->badge, &worn) != RTK_OK) return;
    const bool fires = self->forgets_latch ? input.fire && !player->latch : rtk_pressed(world, driven, "fire");
    player->latch = input.fire;
    /* A shot and its parts don't shoot, or they would multiply without end. */
    if (fires && worn.cooldown == 0 && !rtk_has(world, rtk_whole(world, driven), self->fuse)) {
        worn.cooldown = 0.1f;
        worn.heat += dt + 1;
        worn.secret++;
        if (self->features & FEATURE_LISTS) lists_use(world, driven, worn.target, rtk_random(world, driven));
        if (self->features & FEATURE_CHANGES) changes_make(self, world, driven, rtk_random(world, driven));
        if (self->features & FEATURE_HIDDEN) take_aim(player, world, driven);
        if (self->features & FEATURE_SHOTS) shoot(self, world, driven);
        if (self->features & FEATURE_EFFECTS) (void)rtk_effect(world, "bang", driven, motion.position, 1);
    }
    (void)rtk_set(world, driven, self->badge, &worn);
    if (rtk_pressed(world, driven, "grab") && rtk_exists(world, worn.target)) grab(self, world, driven, worn.target);
}

static void step(rtk_world *world, float dt, void *user) {
    seat *player = user;
    const game *self = player->game;
    uint64_t random = rtk_random(world, 0);
    if (rtk_is_authority(world) && chance(&random, 3 * (double)dt)) meddle_with_world(self, world, &random);
    for (rtk_iter it = rtk_simulated_with(world, self->badge); rtk_next(&it);) {
        if (rtk_owner(world, it.entity)) {
            drive(player, world, it.entity, dt);
        } else if (self->features & (FEATURE_CHARACTERS | FEATURE_VEHICLES)) {
            const controls supplied = *(const controls *)rtk_input_of(world, it.entity);
            if (supplied.move.x != 0)
                riders_drive(world, it.entity, &supplied, vec3(supplied.move.x, 0, supplied.move.y));
        }
    }
    for (rtk_iter it = rtk_simulated_with(world, self->fuse); rtk_next(&it);) {
        fuse lit;
        if (rtk_get(world, it.entity, self->fuse, &lit) != RTK_OK || lit.seconds > 0) continue;
        if (self->features & FEATURE_EFFECTS) (void)rtk_effect(world, "pop", it.entity, vec3_zero(), 1);
        (void)rtk_despawn(world, it.entity);
    }
}

static void after_physics(rtk_world *world, float dt, void *user) {
    (void)dt;
    const game *self = ((seat *)user)->game;
    const rtk_contact *contacts;
    for (uint32_t i = 0, count = rtk_contacts(world, &contacts); i < count; i++) {
        const rtk_contact touch = contacts[i];
        badge worn;
        if (touch.phase != RTK_CONTACT_BEGIN || rtk_get(world, touch.b, self->badge, &worn) != RTK_OK ||
            !rtk_has(world, touch.a, self->badge))
            continue;
        worn.score++;
        worn.target = touch.a;
        (void)rtk_set(world, touch.b, self->badge, &worn);
        if (self->features & FEATURE_EFFECTS) (void)rtk_effect(world, "thud", touch.b, touch.point, touch.speed);
    }
}

static void count_created(rtk_world *world, rtk_entity entity, void *user) {
    ((seat *)user)->entity_balance += rtk_exists(world, entity);
}

static void count_destroyed(rtk_world *world, rtk_entity entity, void *user) {
    ((seat *)user)->entity_balance -= rtk_exists(world, entity);
}

void game_bind(seat *player, rtk_peer_def *def) {
    static const rtk_entity_hooks HOOKS = {
        .size = sizeof HOOKS, .created = count_created, .destroyed = count_destroyed};
    def->user = player;
    def->hooks = &HOOKS;
    if (def->adopts) return;
    def->schema = player->game->schema;
    def->scene = player->game->scenes[0];
    def->player = "Player";
    if (player->game->features & FEATURE_HIDDEN) def->can_see = secrets_rule;
    def->step = step;
    def->after_physics = after_physics;
}

void game_steer(seat *player) {
    const rtk_peer_def *def = rtk_peer_settings(player->peer);
    if (def->role == RTK_SERVER || def->adopts) return;
    controls *input = &player->input;
    if (chance(&player->random, 0.05)) input->move.x = between(&player->random, -1, 1);
    if (chance(&player->random, 0.05)) input->move.y = between(&player->random, -1, 1);
    input->fire ^= chance(&player->random, 0.1);
    input->grab ^= chance(&player->random, 0.03);
    (void)rtk_set_input(player->peer, 0, input);
}

/* Runs the scripts' rules in each tick: on the server, in prediction and in replays.
 *
 * Scripts see the state in plain variables and transforms. So those of every node with rules are loaded before the
 * first script of a phase runs, and its variables are stored after the last. */
#include "rules.h"

#include "input.h"
#include "nodes.h"
#include "roster.h"
#include "variables.h"

typedef struct phase {
    session *game;
    bool is_loaded;
} phase;

static void for_each_scripted(session *game, void (*visit)(node *self)) {
    for (rtk_iter it = rtk_entities_with(game->world, game->scripted); rtk_next(&it);) {
        node *self = roster_find(game, it.entity);
        if (!self || !self->fit.layout) continue;
        const size_t mark = temporaries_mark();
        visit(self);
        temporaries_release(mark);
    }
}

static void load(node *self) {
    input_load(self);
    variables_load(self, false);
    node_pose_simulated(self);
}

static void begin(phase *now) {
    if (now->is_loaded) return;
    now->is_loaded = true;
    for_each_scripted(now->game, load);
}

static void run(phase *now, node *self, bool after_physics, float dt) {
    const layout *rules = self ? self->fit.layout : NULL;
    if (!rules || !(after_physics ? rules->ticks_after_physics : rules->ticks)) return;
    begin(now);
    const size_t mark = temporaries_mark();
    rtk_set_actor(now->game->world, self->kind == NODE_MATCH ? 0 : self->entity);
    /* A script's error ends its call, and Godot reports it. */
    CALL(of_node(self), after_physics ? "_after_physics" : "_tick", of_float((double)dt));
    temporaries_release(mark);
}

static void run_all(phase *now, bool after_physics, float dt) {
    session *game = now->game;
    run(now, game->match, after_physics, dt);
    for (rtk_iter it = rtk_simulated_with(game->world, game->scripted); rtk_next(&it);) {
        node *self = roster_find(game, it.entity);
        if (self != game->match) run(now, self, after_physics, dt);
    }
    if (now->is_loaded) for_each_scripted(game, variables_store);
}

void rules_step(rtk_world *world, float dt, void *user) {
    (void)world;
    nodes_admit(user);
    run_all(&(phase){.game = user}, false, dt);
}

/* Most bodies have no listener, and should cost no more than this. */
static bool is_heard(const node *self, const void *has_connections, variant signal) {
    return self && to_bool(call_named(of_node(self), has_connections, &signal, 1));
}

static void tell_contacts(phase *now) {
    session *game = now->game;
    const void *has_connections = raw_name("has_connections");
    const variant entered = of_name("body_entered"), exited = of_name("body_exited");
    const rtk_contact *contacts = NULL;
    const uint32_t count = rtk_contacts(game->world, &contacts);
    for (const rtk_contact *each = contacts; each < contacts + count; each++) {
        if (each->phase == RTK_CONTACT_STAY) continue;
        const variant signal = each->phase == RTK_CONTACT_BEGIN ? entered : exited;
        for (int side = 0; side < 2; side++) {
            node *self = roster_find(game, side ? each->b : each->a);
            const rtk_entity other = side ? each->a : each->b;
            const node *other_node = roster_find(game, other);
            /* As in Godot, a body doesn't feel an area. */
            if (other_node && other_node->kind >= NODE_AREA && self && self->kind < NODE_AREA) continue;
            if (!is_heard(self, has_connections, signal)) continue;
            begin(now);
            node_pose_simulated(self);
            const variant body = node_for_script(game, other);
            rtk_set_actor(game->world, rtk_contact_actor(game->world, each));
            if (to_object(body)) CALL(of_node(self), "emit_signal", signal, body);
        }
    }
}

void rules_after_physics(rtk_world *world, float dt, void *user) {
    const size_t mark = temporaries_mark();
    phase now = {.game = user};
    const rtk_broken_joint *broken = NULL;
    for (uint32_t i = 0, count = rtk_broken_joints(world, &broken); i < count; i++) {
        begin(&now);
        rtk_set_actor(world, broken[i].holder);
        EMIT(of_node(roster_find(now.game, broken[i].holder)), "broke", of_float((double)broken[i].force));
    }
    tell_contacts(&now);
    run_all(&now, true, dt);
    temporaries_release(mark);
}

static bool is_decided_here(const node *self) { return rtk_is_authority(world_of(self)) || !self->def.networked; }

static void capture(node *self) {
    if (is_decided_here(self)) variables_store(self);
}

static void present(node *self) { variables_load(self, !is_decided_here(self)); }

void rules_capture(session *game) { for_each_scripted(game, capture); }
void rules_present(session *game) { for_each_scripted(game, present); }

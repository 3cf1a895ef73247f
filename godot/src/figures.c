/* A link's figures, for scripts and for the monitors of Godot's debugger. */
#include "figures.h"

#include <math.h>
#include <string.h>

typedef struct figure {
    const char *name;
    rtk_option row;
    bool is_peers; /* Of rtk_peer_stats. */
    bool adds_up;  /* Over a server's clients. Of the others it has the worst. */
} figure;

#define LINK(name, member, kind, adds)                                                                                 \
    { name, {RTK_OPTION(rtk_client_stats, member, kind)}, false, adds }
#define PEER(member, kind)                                                                                             \
    { #member, {RTK_OPTION(rtk_peer_stats, member, kind) }, true, false }

static const figure FIGURES[] = {
    LINK("rtt_ms", recent_rtt_ms, FLOAT, false),
    LINK("jitter_ms", recent_jitter_ms, FLOAT, false),
    LINK("loss_pct", recent_loss_pct, FLOAT, false),
    LINK("down_kbps", recent_down_kbps, FLOAT, true),
    LINK("up_kbps", recent_up_kbps, FLOAT, true),
    LINK("lead_ms", recent_lead_ms, FLOAT, false),
    LINK("interpolation_ms", interpolation_ms, FLOAT, false),
    LINK("predicted", predicted, UINT, false),
    LINK("late_inputs", late_inputs, UINT64, true),
    LINK("rollbacks", rollbacks, UINT64, true),
    LINK("correction_max_m", correction_max_m, FLOAT, false),
    PEER(clients, UINT),
    PEER(entities, UINT),
    PEER(awake, UINT),
    PEER(replayed_ticks, UINT64),
};
enum { FIGURE_COUNT = sizeof FIGURES / sizeof *FIGURES };

static double measure(const session *game, const figure *wanted, int64_t player) {
    if (wanted->is_peers) {
        rtk_peer_stats stats;
        rtk_get_peer_stats(game->peer, &stats, sizeof stats);
        return rtk_option_get(&wanted->row, &stats, 0);
    }
    double result = 0;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(game->peer, i, &stats, sizeof stats); i++) {
        if (!stats.connected || (player && stats.id != player)) continue;
        const double value = rtk_option_get(&wanted->row, &stats, 0);
        result = wanted->adds_up ? result + value : fmax(result, value);
    }
    return result;
}

variant figures_get(node *self, const variant *in) {
    const variant all = new_dictionary();
    for (const figure *each = FIGURES; world_of(self) && each < FIGURES + FIGURE_COUNT; each++)
        set(all, each->name, of_float(measure(self->session, each, to_int(in[0]))));
    return all;
}

variant figures_get_one(node *self, const variant *in) {
    const char *name = to_text(in[0]);
    for (const figure *each = FIGURES; world_of(self) && each < FIGURES + FIGURE_COUNT; each++)
        if (strcmp(each->name, name) == 0) return of_float(measure(self->session, each, 0));
    return of_float(0);
}

static variant monitor_id(const figure *each) { return of_name(format("Retick/%s", each->name)); }

void figures_add_monitors(session *game) {
    const variant monitors = singleton("Performance");
    game->has_monitors = !to_bool(CALL(monitors, "has_custom_monitor", monitor_id(FIGURES)));
    for (const figure *each = FIGURES; game->has_monitors && each < FIGURES + FIGURE_COUNT; each++) {
        const variant arguments = new_array();
        CALL(arguments, "append", of_name(each->name));
        CALL(monitors, "add_custom_monitor", monitor_id(each), callable(of_node(game->match), "get_stat"), arguments);
    }
}

void figures_remove_monitors(session *game) {
    for (const figure *each = FIGURES; game->has_monitors && each < FIGURES + FIGURE_COUNT; each++)
        CALL(singleton("Performance"), "remove_custom_monitor", monitor_id(each));
    game->has_monitors = false;
}

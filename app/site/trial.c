/* Finds out whether a browser could start a site's game, by starting it as a browser does. */
#include "site/trial.h"

#include "text.h"

#include <retick/jolt.h>
#include <retick/lua.h>
#include <retick/sim.h>

#include <string.h>

typedef struct trial {
    const site *made;
    const project *game;
    mesh_cache *meshes;
    height_cache *heights;
    rtk_error *error;
    bool has_failed;
} trial;

static const site_file *find_file(const trial *self, const char *name, rtk_error *error) {
    const site_file *found = site_find_game_file(self->made, name);
    if (!found) error_write(error, RTK_NOT_FOUND, "%s: there is no such file in the game's site", name);
    return found;
}

static rtk_result read_file(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error) {
    const site_file *found = find_file(user, name, error);
    if (!found) return RTK_NOT_FOUND;
    *bytes = found->plain.data;
    *size = found->plain.size;
    return RTK_OK;
}

static rtk_result load_mesh(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error) {
    trial *self = user;
    if (!find_file(self, name, error)) return RTK_NOT_FOUND;
    return mesh_cache_load(&self->meshes, &self->game->files, name, mesh, error);
}

static rtk_result load_heights(void *user, const char *name, const rtk_height_field **field, rtk_error *error) {
    trial *self = user;
    if (!find_file(self, name, error)) return RTK_NOT_FOUND;
    return height_cache_load(&self->heights, &self->game->files, name, field, error);
}

static rtk_result pretend_to_connect(void *user, const rtk_script_server *server, rtk_error *error) {
    (void)user, (void)server, (void)error;
    return RTK_OK;
}

static rtk_result refuse_to_host(void *user, const rtk_script_server *server, rtk_error *error) {
    (void)user, (void)server;
    return error_set(error, RTK_UNSUPPORTED, "a browser can't host; call it under pcall, or when the player asks");
}

static void pretend_to_quit(void *user) { (void)user; }

static void note_line(void *user, rtk_log_level level, const char *line) {
    trial *self = user;
    if (level != RTK_LOG_ERROR || self->has_failed) return;
    self->has_failed = true;
    fail(self->error, "browsers can't run the game: %s", line);
}

static void try_scripts(trial *self, rtk_script *script, rtk_peer *peer) {
    rtk_error cause;
    if (rtk_script_attach(script, peer, &cause) != RTK_OK) note_line(self, RTK_LOG_ERROR, cause.message);
    for (size_t i = 0; i < self->made->count && !self->has_failed; i++) {
        const site_file *file = &self->made->files[i];
        /* It logs the error. */
        if (site_is_script(file) && !file->is_retired)
            (void)rtk_script_check_file(script, file->path + strlen(SITE_GAME_FILES), NULL);
    }
}

static bool start_client(trial *self) {
    const settings *chosen = &self->game->settings;
    const rtk_logger logger = {note_line, self};
    rtk_script_def def = chosen->script;
    def.user = self;
    def.logger = &logger;
    def.max_bytes = (size_t)chosen->max_script_bytes;
    def.read_file = read_file;
    def.load_mesh = load_mesh;
    def.load_heights = load_heights;
    def.connect = pretend_to_connect;
    def.host = refuse_to_host;
    def.quit = pretend_to_quit;

    rtk_script *script = NULL;
    rtk_physics *physics = NULL;
    rtk_peer *peer = NULL;
    rtk_sim *sim = NULL;
    rtk_sim_def network;
    rtk_sim_def_init(&network, sizeof network);
    bool is_fine = rtk_sim_create(&network, &sim, self->error) == RTK_OK &&
                   rtk_script_create(&def, &script, self->error) == RTK_OK &&
                   rtk_jolt_create(&chosen->physics, &physics, self->error) == RTK_OK;
    if (is_fine) {
        rtk_peer_def client = chosen->peer;
        client.role = RTK_CLIENT;
        client.forecast = &chosen->forecast;
        client.schema = self->game->schema;
        client.scene = self->game->scene;
        client.physics = physics;
        rtk_script_bind(script, &client);
        is_fine = rtk_sim_add(sim, 1, &client, 0, &peer, self->error) == RTK_OK;
    }
    if (is_fine) try_scripts(self, script, peer);
    rtk_sim_destroy(sim);
    rtk_physics_destroy(physics);
    rtk_script_destroy(script);
    return is_fine && !self->has_failed;
}

bool site_try_game(const site *self, const project *game, rtk_error *error) {
    trial state = {.made = self, .game = game, .error = error};
    const bool is_fine = start_client(&state);
    mesh_cache_destroy(state.meshes);
    height_cache_destroy(state.heights);
    return is_fine;
}

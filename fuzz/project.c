/* Fuzzes what a user writes. The first byte says what the rest is: project.toml, scene.toml, a command line with an
 * argument on each line, a key file, or a glTF or OBJ model. A game that loads is then served for a few ticks. */
#include "admission/key_file.h"
#include "model/model.h"
#include "stage.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32, LARGEST_SERVED = 1 << 16, SERVED_TICKS = 3 };

/* It stands in for the game's file of that name. */
static struct {
    const char *name;
    char *text; /* Ends with an extra zero. */
    size_t size;
} input;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
__typeof__(folder_read) __real_folder_read, __wrap_folder_read;

rtk_result __wrap_folder_read(const folder *self, const char *name, file_bytes *file, rtk_error *error) {
    if (!input.name || strcmp(name, input.name) != 0) return __real_folder_read(self, name, file, error);
    *file = (file_bytes){malloc(input.size + 1), input.size};
    require(file->data != NULL);
    memcpy(file->data, input.text, input.size + 1);
    return RTK_OK;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void require_explained(bool succeeded, const rtk_error *error) {
    require(succeeded || (error->code != RTK_OK && error->message[0]));
}

/* The highest limits are legal, but their memory would be all that a run tests. */
static bool is_small(const settings *chosen) {
    return chosen->peer.max_entities <= LARGEST_SERVED && chosen->peer.max_events <= LARGEST_SERVED &&
           chosen->physics.max_contacts <= LARGEST_SERVED;
}

static void serve(project *game, const options *flags) {
    static stage play;
    rtk_error error = {0};
    stage_open(&play);
    session *server = stage_add(&play, game, flags);
    const bool started = session_start(server, RTK_SERVER, &error) == RTK_OK;
    require_explained(started, &error);
    if (started) rtk_sim_run(play.sim, SERVED_TICKS * (double)rtk_tick_seconds(rtk_peer_world(server->peer)));
    stage_close(&play);
}

static void try_project(options flags) {
    flags.path = FUZZ_GAME;
    project game;
    rtk_error error = {0};
    const bool opened = project_open(&game, &flags, &error);
    require_explained(opened, &error);
    setting_line line;
    for (size_t i = 0; opened && settings_describe(&game.settings, i, &line);) i++;
    if (opened && input.name && is_small(&game.settings)) serve(&game, &flags);
    project_close(&game);
}

/* The flags are laid over the game's settings, but nothing that they name is opened. */
static void try_command_line(void) {
    char *arguments[MAX_ARGUMENTS] = {"retick"};
    int count = 1;
    for (char *rest = input.text; rest && count < MAX_ARGUMENTS;) arguments[count++] = strsep(&rest, "\n");
    options flags;
    rtk_error error = {0};
    const bool parsed = options_parse(&flags, count, arguments, &error);
    require_explained(parsed, &error);
    if (!parsed) return;
    rtk_key key;
    if (flags.server_key) require_explained(key_parse_public("the flag", flags.server_key, &key, &error), &error);
    try_project(flags);
}

static void try_key_file(void) {
    const int file = memfd_create("key", 0);
    require(file >= 0 && fchmod(file, S_IRUSR) == 0 && write(file, input.text, input.size) == (ssize_t)input.size);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    for (rtk_key_kind kind = RTK_KEY_SERVER; kind <= RTK_KEY_ISSUER; kind++) {
        rtk_key secret;
        rtk_error error = {0};
        require_explained(key_file_read(path, kind, &secret, &error), &error);
    }
    close(file);
}

static void require_usable(const model *loaded, size_t index) {
    const model_part part = model_part_at(loaded, index);
    require(part.index_count > 0 && part.index_count % 3 == 0);
    for (uint32_t i = 0; i < part.index_count; i++) require(part.indices[i] < part.vertex_count);
    file_bytes image = {0};
    rtk_error error = {0};
    if (part.image) require_explained(model_read_image(loaded, index, &image, &error), &error);
    free(image.data);
}

/* As the window reads it, then as a shape. */
static void try_model(const char *name) {
    input.name = name;
    folder files;
    rtk_error error = {0};
    require(folder_open(&files, FUZZ_GAME, &error));
    files.max_file_bytes = LARGEST_SERVED;
    model *loaded = model_read(&files, name, &error);
    require_explained(loaded != NULL, &error);
    for (size_t i = 0; loaded && i < model_part_count(loaded); i++) require_usable(loaded, i);
    mesh_cache *cache = NULL;
    const rtk_mesh *mesh;
    if (loaded) require(mesh_cache_load(&cache, &files, name, &mesh, &error) == RTK_OK);
    mesh_cache_destroy(cache);
    model_destroy(loaded);
    folder_close(&files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    input.size = size - 1;
    input.text = calloc(size, 1);
    require(input.text != NULL);
    memcpy(input.text, data + 1, input.size);
    input.name = data[0] == 'P' ? "project.toml" : data[0] == 'S' ? "scene.toml" : NULL;
    if (input.name) try_project((options){.command = COMMAND_SIM});
    if (data[0] == 'C') try_command_line();
    if (data[0] == 'K') try_key_file();
    if (data[0] == 'G') try_model("fuzzed.gltf");
    if (data[0] == 'O') try_model("fuzzed.obj");
    free(input.text);
    return 0;
}

/* A game, as read from its folder. */
#include "project/project.h"

#include "base/nearest.h"
#include "project/scene.h"
#include "project/schema.h"

#include <stdlib.h>
#include <string.h>

struct loaded_scene {
    loaded_scene *next;
    rtk_scene *scene;
    char name[];
};

static toml_document *read_document(const project *self, const char *name, rtk_error *error) {
    file_bytes file;
    if (folder_read(&self->files, name, &file, error) != RTK_OK) return NULL;
    toml_document *document = toml_parse(file.data, file.size, name, error);
    free(file.data);
    return document;
}

/* Every scene must have the player's prefab. `root` is null for a scene file that doesn't exist. */
static bool check_player(const project *self, const char *scene_name, const rtk_value *root, rtk_error *error) {
    const rtk_value *player = rtk_value_find(rtk_value_find(toml_root(self->document), "project"), "player");
    const rtk_value *prefabs = rtk_value_find(root, "prefab");
    if (!player || rtk_value_find(prefabs, player->string)) return true;

    name_search search = {.wanted = player->string};
    for (uint32_t i = 0; prefabs && i < prefabs->count; i++) name_search_offer(&search, prefabs->items[i].key);
    const place at = {"project.toml", "[project] ", error};
    if (!search.nearest)
        return place_fail(&at, player, "player is \"%.80s\", which is no prefab; add [prefab.%.80s] to %s",
                          player->string, player->string, scene_name);
    return place_fail(&at, player, "player is \"%.80s\", which is no prefab of %s; did you mean \"%s\"?",
                      player->string, scene_name, search.nearest);
}

static bool fill_scene(project *self, loaded_scene *entry, const rtk_value *root, rtk_error *error) {
    const scene_sources sources = {
        self->schema,         &self->files, &self->meshes, &self->heights, self->settings.peer.max_entities,
        &self->placed_prefabs};
    const place file = {entry->name, "", error};
    return rtk_scene_create(self->schema, &entry->scene, error) == RTK_OK &&
           scene_read_toml(entry->scene, &sources, &file, root) && check_player(self, entry->name, root, error);
}

static const loaded_scene *load_scene(project *self, const char *name, rtk_error *error) {
    toml_document *document = read_document(self, name, error);
    if (!document) return NULL;
    const size_t name_size = strlen(name) + 1;
    loaded_scene *entry = calloc(1, sizeof *entry + name_size);
    if (entry) memcpy(entry->name, name, name_size);
    const bool filled = entry ? fill_scene(self, entry, toml_root(document), error) : fail_for_memory(error);
    toml_destroy(document);
    if (!entry || !filled) {
        if (entry && entry->scene) rtk_scene_destroy(entry->scene);
        free(entry);
        /* A mesh that is missing must not read as a scene file that is. */
        if (error->code == RTK_NOT_FOUND) error->code = RTK_INVALID;
        return NULL;
    }
    entry->next = self->scenes;
    self->scenes = entry;
    return entry;
}

rtk_result project_scene(project *self, const char *name, const rtk_scene **scene, rtk_error *error) {
    const loaded_scene *entry = self->scenes;
    while (entry && strcmp(entry->name, name) != 0) entry = entry->next;
    if (!entry) entry = load_scene(self, name, error);
    if (!entry) return error->code;
    *scene = entry->scene;
    return RTK_OK;
}

const char *project_entity_name(const project *self, const rtk_world *world, rtk_entity entity) {
    const uint64_t number = rtk_user_data(world, entity);
    const bool is_placed = number > 0 && number <= self->placed_prefabs.names.count;
    return is_placed ? self->placed_prefabs.names.items[number - 1].name : rtk_name(world, entity);
}

bool project_open(project *self, const options *flags, rtk_error *error) {
    *self = (project){0};
    if (!folder_open(&self->files, flags->path, error)) return false;
    self->document = read_document(self, "project.toml", error);
    if (!self->document && error->code == RTK_NOT_FOUND)
        return fail(error, "%s has no project.toml; give a project's folder, or start one with `retick new DIR`",
                    self->files.root);
    if (!self->document) return false;

    const place file = {"project.toml", "", error};
    const rtk_value *root = toml_root(self->document);
    if (!settings_read(&self->settings, &file, root) || !settings_override(&self->settings, flags, error)) return false;
    self->files.max_file_bytes = (size_t)self->settings.max_file_bytes;
    if (rtk_schema_create(NULL, &self->schema, error) != RTK_OK || !schema_read_toml(self->schema, &file, root))
        return false;

    const rtk_result result = project_scene(self, "scene.toml", &self->scene, error);
    return result == RTK_NOT_FOUND ? check_player(self, "scene.toml", NULL, error) : result == RTK_OK;
}

void project_close(project *self) {
    while (self->scenes) {
        loaded_scene *entry = self->scenes;
        self->scenes = entry->next;
        rtk_scene_destroy(entry->scene);
        free(entry);
    }
    if (self->schema) rtk_schema_destroy(self->schema);
    mesh_cache_destroy(self->meshes);
    height_cache_destroy(self->heights);
    name_index_free(&self->placed_prefabs);
    toml_destroy(self->document);
    folder_close(&self->files);
}

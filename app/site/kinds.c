/* Chooses what a site holds of a project. A file must have the name of a kind that clients read, and its content. */
#include "site/kinds.h"

#include "cooked/model.h"
#include "cooked/tree.h"
#include "log.h"
#include "model/model.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

static bool has_at(const file_bytes *file, size_t at, const char *mark) {
    return file->size >= at + strlen(mark) && memcmp(file->data + at, mark, strlen(mark)) == 0;
}

static bool is_image(const file_bytes *file) {
    return has_at(file, 0, "\x89PNG\r\n\x1a\n") || has_at(file, 0, "\xff\xd8\xff") ||
           (has_at(file, 0, "RIFF") && has_at(file, 8, "WEBP"));
}

static bool is_sound(const file_bytes *file) { return has_at(file, 0, "OggS") || has_at(file, 8, "WAVE"); }

static bool is_text(const file_bytes *file) { return !memchr(file->data, 0, file->size); }

static rtk_result read_if(bool (*fits)(const file_bytes *), const char *wanted, const folder *files, const char *name,
                          file_bytes *content, rtk_error *error) {
    const rtk_result result = folder_read(files, name, content, error);
    if (result != RTK_OK || fits(content)) return result;
    free(content->data);
    return error_set(error, RTK_INVALID, "%s: it isn't %s", name, wanted);
}

static rtk_result prepare_script(const project *game, const folder *files, const char *name, file_bytes *content,
                                 rtk_error *error) {
    (void)game;
    return read_if(is_text, "text in UTF-8", files, name, content, error);
}

static rtk_result prepare_image(const project *game, const folder *files, const char *name, file_bytes *content,
                                rtk_error *error) {
    (void)game;
    return read_if(is_image, "a PNG, JPEG or WebP image", files, name, content, error);
}

static rtk_result prepare_sound(const project *game, const folder *files, const char *name, file_bytes *content,
                                rtk_error *error) {
    (void)game;
    return read_if(is_sound, "a WAV or Ogg sound", files, name, content, error);
}

/* Frees the writer. */
static rtk_result take_written(byte_writer *out, const char *name, file_bytes *content, rtk_error *error) {
    *content = (file_bytes){out->failed ? NULL : calloc((size_t)out->size + 1, 1), out->size};
    if (content->data) memcpy(content->data, out->data, out->size);
    writer_free(out);
    return content->data ? RTK_OK : error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
}

/* Of [project] and [network], a key stays on the server unless it is named here or must match. So addresses, paths and
 * the seed do, and so will a key that is added later. A client hears the rest of what it needs when it joins. */
static bool client_needs(const char *section, const char *key) {
    static const char *const SECTIONS[] = {"physics", "prediction", "forecast", "easing", "input", "component"};
    static const char *const KEYS[] = {"name", "player", "game_id", "timeout_seconds", "rejoin_seconds"};
    if (is_among(section, SECTIONS, COUNT_OF(SECTIONS)) || is_among(key, KEYS, COUNT_OF(KEYS))) return true;
    if (strcmp(section, "limits") == 0) return strcmp(key, "max_messages_per_second") != 0;
    const rtk_option *row = rtk_option_find(rtk_def_table(RTK_DEF_PEER)->rows, key);
    return row && (row->flags & RTK_OPTION_MUST_MATCH);
}

/* A copy of the table's items in which `item` takes the place of any with its key. The caller frees them. */
static rtk_value with_item(const rtk_value *table, const char *key, rtk_value item) {
    rtk_value *items = calloc(table ? (size_t)table->count + 1 : 1, sizeof *items);
    rtk_value copy = {.type = RTK_VALUE_TABLE, .key = key, .items = items};
    if (!items) return copy;
    for (uint32_t i = 0; table && i < table->count; i++)
        if (strcmp(table->items[i].key, item.key) != 0) items[copy.count++] = table->items[i];
    items[copy.count++] = item;
    return copy;
}

/* With the tick rate in force, which a flag may have changed. */
static rtk_result prepare_settings(const project *game, const folder *files, const char *name, file_bytes *content,
                                   rtk_error *error) {
    (void)files;
    const rtk_value *given = toml_root(game->document);
    const rtk_value rate = {.type = RTK_VALUE_NUMBER, .key = "tick_rate", .number = game->settings.peer.tick_rate};
    const rtk_value network = with_item(rtk_value_find(given, "network"), "network", rate);
    const rtk_value root = with_item(given, NULL, network);
    byte_writer out = writer_growing(&MEMORY_LIBC);
    out.failed = !network.items || !root.items;
    cooked_tree_write(&out, &root, client_needs);
    free((void *)network.items);
    free((void *)root.items);
    return take_written(&out, name, content, error);
}

/* Other tools keep their settings in TOML too, often with passwords. */
static bool is_scene(const rtk_value *root) {
    static const char *const SECTIONS[] = {"entity", "prefab"};
    for (uint32_t i = 0; i < root->count; i++)
        if (!is_among(root->items[i].key, SECTIONS, COUNT_OF(SECTIONS))) return false;
    return true;
}

static rtk_result prepare_scene(const project *game, const folder *files, const char *name, file_bytes *content,
                                rtk_error *error) {
    (void)game;
    file_bytes text;
    rtk_result result = folder_read(files, name, &text, error);
    if (result != RTK_OK) return result;
    toml_document *document = toml_parse(text.data, text.size, name, error);
    free(text.data);
    /* The parser's message quotes a line, of what may be no scene. */
    if (!document) return error_set(error, error->code, "%s: it can't be read as TOML", name);
    result = RTK_NOT_FOUND;
    if (is_scene(toml_root(document))) {
        byte_writer out = writer_growing(&MEMORY_LIBC);
        cooked_tree_write(&out, toml_root(document), NULL);
        result = take_written(&out, name, content, error);
    }
    toml_destroy(document);
    return result;
}

/* Its name loses its folders, which may be those of the artist's machine. */
static cooked_part cook_part(const model *source, size_t index, const char *name) {
    cooked_part made = {.part = model_part_at(source, index)};
    if (!made.part.image) return made;
    for (const char *at = made.part.image; at[0] && at[1]; at++)
        if (*at == '/' || *at == '\\') made.part.image = at + 1;
    file_bytes image = {0};
    rtk_error error;
    if (model_read_image(source, index, &image, &error) &&
        (is_image(&image) || fail(&error, "it isn't a PNG, JPEG or WebP image"))) {
        made.image = image.data;
        made.image_size = image.size;
        return made;
    }
    free(image.data);
    log_print("", RTK_LOG_WARNING, "the site has %s without its texture \"%.200s\": %s", name, made.part.image,
              error.message);
    return made;
}

static rtk_result cook_model(const model *source, const rtk_mesh *mesh, const char *name, file_bytes *content,
                             rtk_error *error) {
    const uint32_t count = (uint32_t)model_part_count(source);
    const cooked_model cooked = {*mesh, calloc(count, sizeof(cooked_part)), count};
    if (!cooked.parts) return error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
    for (uint32_t i = 0; i < count; i++) cooked.parts[i] = cook_part(source, i, name);
    byte_writer out = writer_growing(&MEMORY_LIBC);
    cooked_model_write(&out, &cooked);
    for (uint32_t i = 0; i < count; i++) free((void *)cooked.parts[i].image);
    free(cooked.parts);
    return take_written(&out, name, content, error);
}

static rtk_result prepare_model(const project *game, const folder *files, const char *name, file_bytes *content,
                                rtk_error *error) {
    (void)game;
    mesh_cache *meshes = NULL;
    const rtk_mesh *mesh = NULL;
    model *source = model_read(files, name, error);
    rtk_result result = source ? mesh_cache_load(&meshes, files, name, &mesh, error) : error->code;
    if (source && result == RTK_OK) result = cook_model(source, mesh, name, content, error);
    model_destroy(source);
    mesh_cache_destroy(meshes);
    /* It lacks one of its own files. */
    return result == RTK_NOT_FOUND ? RTK_INVALID : result;
}

const file_kind *file_kind_of(const char *name) {
    static const file_kind SETTINGS = {"settings", prepare_settings}, SCENE = {"scene", prepare_scene},
                           SCRIPT = {"script", prepare_script}, MODEL = {"model", prepare_model},
                           IMAGE = {"image", prepare_image}, SOUND = {"sound", prepare_sound};
    static const struct {
        const char *ending;
        const file_kind *kind;
    } ENDINGS[] = {{".toml", &SCENE}, {".glb", &MODEL},  {".gltf", &MODEL}, {".obj", &MODEL}, {".png", &IMAGE},
                   {".jpg", &IMAGE},  {".jpeg", &IMAGE}, {".webp", &IMAGE}, {".wav", &SOUND}, {".ogg", &SOUND}};
    if (strcmp(name, "project.toml") == 0) return &SETTINGS;
    const char *first_dot = strchr(name, '.'), *last_dot = strrchr(name, '.');
    if (!last_dot) return NULL;
    /* `require` can't name a file with another dot in its path, such as retick.d.lua. */
    if (strcmp(first_dot, ".lua") == 0) return &SCRIPT;
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (strcasecmp(last_dot, ENDINGS[i].ending) == 0) return ENDINGS[i].kind;
    return NULL;
}

bool file_looks_like_media(const char *name) {
    static const char *const ENDINGS[] = {".aac",  ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".opus",
                                          ".avif", ".bmp", ".gif",  ".tga",  ".dae", ".fbx", ".ply", ".stl"};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(ENDINGS); i++)
        if (strcasecmp(ending, ENDINGS[i]) == 0) return true;
    return false;
}

/* Makes a scene from a scene file's [[entity]] and [prefab.NAME]. The keys of one entity are retick/keys.h's. */
#include "project/scene.h"

#include "project/audit.h"
#include "project/name_index.h"
#include "project/parts.h"

#include <retick/parts.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct scene_reader {
    rtk_scene *scene;
    const scene_sources *sources;
    const place *file;
    const rtk_value *entities, *prefabs; /* Either may be null. */
    rtk_value *wholes;                   /* The prefabs, without their parts. */
    part_list parts;                     /* Those that the keys being read may name. */
    rtk_entity_reader *keys;
    name_index names;
    ARRAY(bool) networked;   /* By the entities' numbers, as their keys say. */
    const char *shared_name; /* One that several entities share, once it has been used to refer to an entity. */
    const char *nearest;     /* To a name that nothing has, once that has been used. */
    audit checks;
} scene_reader;

/* Copies of one entity, from its position on along +X, +Y and +Z. */
typedef struct grid {
    uint32_t x, y, z;
    rtk_vec3 spacing;
} grid;

static bool read_grid(const place *file, const rtk_value *entity, grid *result) {
    typedef struct grid_keys {
        rtk_vec3 count, spacing;
    } grid_keys;
    static const rtk_option ROWS[] = {{RTK_OPTION(grid_keys, count, VEC3), .low = 1, .high = 1 << 20},
                                      {RTK_OPTION(grid_keys, spacing, SCALE), .low = -1e6, .high = 1e6},
                                      {0}};
    *result = (grid){1, 1, 1, {0, 0, 0}};
    const rtk_value *table = rtk_value_find(entity, "grid");
    grid_keys keys = {0};
    if (!table) return true;
    if (!place_read(file, table, &(rtk_option){.type = RTK_OPTION_TABLE, .rows = ROWS}, &keys)) return false;
    if (table->count < 2)
        return place_fail(file, table, "grid needs both its keys, as in grid = { count = [4, 1, 4], spacing = 1.5 }");
    const rtk_vec3 counts = keys.count;
    if (counts.x != floorf(counts.x) || counts.y != floorf(counts.y) || counts.z != floorf(counts.z))
        return place_fail(file, rtk_value_find(table, "count"), "grid.count has a fraction; use three whole numbers");
    *result = (grid){(uint32_t)counts.x, (uint32_t)counts.y, (uint32_t)counts.z, keys.spacing};
    return true;
}

static void offer_name(scene_reader *self, const char *unknown, const char *known) {
    if (known && rtk_name_is_near(unknown, known))
        self->nearest = rtk_nearest_name(unknown, (const char *[]){known, self->nearest}, self->nearest ? 2 : 1);
}

static const rtk_value *find_prefab(void *user, const char *name) {
    scene_reader *self = user;
    const rtk_value *found = rtk_value_find(self->wholes, name);
    for (uint32_t i = 0; !found && self->prefabs && i < self->prefabs->count; i++)
        offer_name(self, name, self->prefabs->items[i].key);
    return found;
}

static const char *name_of(const rtk_value *entity) {
    const rtk_value *name = rtk_value_find(entity, "name");
    return name && name->type == RTK_VALUE_STRING ? name->string : NULL;
}

static bool index_name(scene_reader *self, const char *name, uint64_t index, bool has_copies) {
    return name_index_add(&self->names, name, (uint32_t)index, has_copies) || fail_for_memory(self->file->error);
}

/* The rest of the scene knows a part as "Bridge.Plank". */
static bool index_with_parts(scene_reader *self, const char *name, const part_list *parts, uint64_t index,
                             bool has_copies) {
    for (uint32_t number = 1; number <= parts_count(parts); number++) {
        char path[2 * RTK_MAX_NAME + 2] = "";
        text_append(path, sizeof path, "%s.%s", name, parts_name(parts, number));
        /* A name that is too long, and so may be cut within a letter, is refused when its entity is read. */
        const bool fits = strlen(name) <= RTK_MAX_NAME && strlen(parts_name(parts, number)) <= RTK_MAX_NAME;
        if (fits && !index_name(self, path, index + number, has_copies)) return false;
    }
    return index_name(self, name, index, has_copies);
}

static bool says_networked(const scene_reader *self, const rtk_value *entity) {
    const rtk_value *given = rtk_value_find(entity, "networked");
    if (!given) given = rtk_value_find(parts_of_entity(self->prefabs, entity).prefab, "networked");
    if (!given) given = rtk_value_find(parts_of_entity(self->prefabs, entity).base, "networked");
    return given && given->type == RTK_VALUE_BOOL && given->boolean;
}

/* Numbers the entities before any is read, so that one can refer to a later one. */
static bool index_entities(scene_reader *self) {
    uint64_t index = 0;
    for (uint32_t i = 0; self->entities && i < self->entities->count; i++) {
        const rtk_value *entity = &self->entities->items[i];
        if (entity->type != RTK_VALUE_TABLE)
            return place_fail(self->file, entity, "an entity must be a table; start each with a line [[entity]]");
        grid copies;
        if (!parts_check_spelling(self->file, entity, "grid") || !read_grid(self->file, entity, &copies)) return false;
        const part_list parts = parts_of_entity(self->prefabs, entity);
        const uint64_t count = (uint64_t)copies.x * copies.y * copies.z, members = 1 + (uint64_t)parts_count(&parts);
        if (count > self->sources->max_entities || index + count * members > self->sources->max_entities)
            return place_fail(self->file, entity,
                              "the scene passes %u entities here; use fewer, or raise [limits] max_entities",
                              self->sources->max_entities);
        const char *name = name_of(entity);
        if (name && !index_with_parts(self, name, &parts, index, count > 1)) return false;
        index += count * members;
        if (!array_reserve(&MEMORY_LIBC, &self->networked, (size_t)index)) return fail_for_memory(self->file->error);
        const bool networked = says_networked(self, entity);
        while (self->networked.count < index) self->networked.items[self->networked.count++] = networked;
    }
    name_index_sort(&self->names);
    return true;
}

static rtk_entity find_entity(void *user, const char *name) {
    scene_reader *self = user;
    if (parts_find(&self->parts, name)) return parts_find(&self->parts, name);
    const indexed_name *index = name_index_find(&self->names, name);
    for (uint32_t number = 1; !index && number <= parts_count(&self->parts); number++)
        offer_name(self, name, parts_name(&self->parts, number));
    for (uint32_t i = 0; !index && self->entities && i < self->entities->count; i++)
        offer_name(self, name, name_of(&self->entities->items[i]));
    if (!index) return 0;
    if (!index->is_shared) return rtk_scene_entity(index->number);
    self->shared_name = name;
    return 0;
}

static rtk_result load_mesh(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error) {
    const scene_sources *sources = ((scene_reader *)user)->sources;
    return mesh_cache_load(sources->meshes, sources->files, name, mesh, error);
}

static rtk_result load_heights(void *user, const char *name, const rtk_height_field **field, rtk_error *error) {
    const scene_sources *sources = ((scene_reader *)user)->sources;
    return height_cache_load(sources->heights, sources->files, name, field, error);
}

static void *take_room(void *user, size_t bytes) {
    return height_cache_room(((scene_reader *)user)->sources->heights, bytes);
}

/* Only a window draws a model, but a typo should show in a run without one too. */
static bool check_model(scene_reader *self, const rtk_value *keys, const char *what) {
    const rtk_value *model = rtk_value_find(keys, "model");
    const rtk_mesh *mesh;
    rtk_error cause;
    if (!model || model->type != RTK_VALUE_STRING || !model->string[0] ||
        load_mesh(self, model->string, &mesh, &cause) == RTK_OK)
        return true;
    return place_fail(self->file, model, "%s: model %s", what, cause.message);
}

static bool read_keys(scene_reader *self, const rtk_value *keys, const char *what, rtk_entity_def *def) {
    rtk_entity_def_init(def, sizeof *def);
    if (rtk_read_entity(self->keys, keys, what, def, self->file->error) == RTK_OK) return check_model(self, keys, what);
    rtk_error *error = self->file->error;
    if (self->nearest) text_append(error->message, sizeof error->message, "; did you mean \"%.80s\"?", self->nearest);
    if (!self->shared_name) return false;
    return place_fail(self->file, keys, "%s refers to \"%s\", which names several entities; rename the one meant", what,
                      self->shared_name);
}

static bool add_copies(scene_reader *self, const rtk_value *keys, rtk_entity_def def, const grid *copies) {
    const rtk_vec3 first = def.position;
    rtk_joint_def no_joint;
    rtk_joint_def_init(&no_joint, sizeof no_joint);
    no_joint.kind = RTK_JOINT_NONE;
    /* The def holds the prefab's keys already, and needs only its parts. */
    if (parts_count(&self->parts) > 0) def.prefab = self->parts.prefab->key;
    for (uint32_t i = 0; i < copies->x * copies->y * copies->z; i++) {
        const uint32_t x = i % copies->x, z = i / copies->x % copies->z, y = i / copies->x / copies->z;
        def.position = (rtk_vec3){first.x + (float)x * copies->spacing.x, first.y + (float)y * copies->spacing.y,
                                  first.z + (float)z * copies->spacing.z};
        rtk_error cause;
        rtk_entity_def placed = def;
        if (def.prefab && !def.joint) placed.joint = &no_joint;
        if (rtk_scene_add(self->scene, &placed, &cause) != RTK_OK)
            return place_fail(self->file, keys, "%s", cause.message);
        if (!audit_entity(&self->checks, keys, &def) || !audit_placed_parts(&self->checks, self->parts.prefab))
            return false;
    }
    return true;
}

static bool is_networked(const scene_reader *self, rtk_entity end) {
    const uint64_t index = end - rtk_scene_entity(0);
    return end && index < self->networked.count && self->networked.items[index];
}

/* A joint that may change or break, and that holds a networked body, must be the same on every peer. */
static bool must_share_joint(const scene_reader *self, const rtk_entity_def *def) {
    const rtk_joint_def *joint = def->joint;
    return joint && def->body != RTK_BODY_DYNAMIC &&
           (joint->has_motor || joint->spring.frequency > 0 || joint->break_force > 0) &&
           (is_networked(self, joint->a) || is_networked(self, joint->b));
}

/* Gives what the entity's keys leave open. */
static bool complete(scene_reader *self, const rtk_value *entity, rtk_entity_def *def) {
    if (!rtk_value_find(entity, "networked") && must_share_joint(self, def)) def->networked = true;
    if (!self->parts.prefab || (def->name && def->name[0])) return true;
    name_index *prefabs = self->sources->placed_prefabs;
    if (!name_index_add(prefabs, self->parts.prefab->key, 0, false)) return fail_for_memory(self->file->error);
    def->user_data = prefabs->names.count;
    return true;
}

static bool add_entity(scene_reader *self, const rtk_value *entity) {
    grid copies;
    if (!read_grid(self->file, entity, &copies)) return false;
    char what[AUDIT_LABEL_BYTES];
    audit_label(what, entity, false);
    if (rtk_value_find(entity, "part"))
        return place_fail(self->file, entity, "%s: only a prefab has parts; make it one, and place that", what);
    self->parts = parts_of_entity(self->prefabs, entity);

    rtk_value *items = calloc(entity->count + 1, sizeof *items);
    if (!items) return fail_for_memory(self->file->error);
    rtk_value without_grid = {.type = RTK_VALUE_TABLE, .line = entity->line, .items = items};
    for (uint32_t i = 0; i < entity->count; i++)
        if (strcmp(entity->items[i].key, "grid") != 0) items[without_grid.count++] = entity->items[i];
    rtk_entity_def def;
    const bool added = read_keys(self, &without_grid, what, &def) && complete(self, entity, &def) &&
                       add_copies(self, entity, def, &copies);
    free(items);
    return added;
}

static bool read_whole(scene_reader *self, const rtk_value *prefab, rtk_entity_def *def) {
    char what[AUDIT_LABEL_BYTES];
    audit_label(what, prefab, true);
    self->parts = parts_of_prefab(self->prefabs, prefab);
    return read_keys(self, rtk_value_find(self->wholes, prefab->key), what, def);
}

static bool add_prefab(scene_reader *self, const rtk_value *prefab) {
    rtk_entity_def def;
    rtk_error cause;
    if (!read_whole(self, prefab, &def)) return false;
    return rtk_scene_add_prefab(self->scene, prefab->key, &def, &cause) == RTK_OK ||
           place_fail(self->file, prefab, "%s", cause.message);
}

/* Once every prefab is there, since a part may be made from a later one. */
static bool add_parts(scene_reader *self, const rtk_value *prefab) {
    rtk_entity_def def;
    if (!read_whole(self, prefab, &def) || !audit_prefab(&self->checks, prefab, &def)) return false;
    for (uint32_t number = 1; number <= parts_count(&self->parts); number++) {
        const rtk_value *keys = parts_keys(&self->parts, number);
        char what[AUDIT_LABEL_BYTES];
        audit_part_label(what, prefab, keys);
        rtk_error cause;
        if (!read_keys(self, keys, what, &def)) return false;
        if (rtk_scene_add_part(self->scene, prefab->key, &def, &cause) != RTK_OK)
            return place_fail(self->file, keys, "%s", cause.message);
        if (!audit_part(&self->checks, keys, &def)) return false;
    }
    return true;
}

static bool add_all(scene_reader *self) {
    if (!index_entities(self)) return false;
    for (uint32_t i = 0; self->prefabs && i < self->prefabs->count; i++)
        if (!add_prefab(self, &self->prefabs->items[i])) return false;
    for (uint32_t i = 0; self->prefabs && i < self->prefabs->count; i++)
        if (!add_parts(self, &self->prefabs->items[i])) return false;
    for (uint32_t i = 0; self->entities && i < self->entities->count; i++)
        if (!add_entity(self, &self->entities->items[i])) return false;
    return audit_finish(&self->checks);
}

bool scene_read_toml(rtk_scene *scene, const scene_sources *sources, const place *file, const rtk_value *root) {
    static const char *const SECTIONS[] = {"entity", "prefab"};
    if (!value_has_only(file, root, SECTIONS, COUNT_OF(SECTIONS))) return false;
    scene_reader self = {.scene = scene,
                         .sources = sources,
                         .file = file,
                         .entities = rtk_value_find(root, "entity"),
                         .prefabs = rtk_value_find(root, "prefab"),
                         .checks.file = file};
    if (self.entities && self.entities->type != RTK_VALUE_LIST)
        return place_refuse(file, self.entities, "double brackets: start each entity with a line [[entity]]");
    if (self.prefabs && self.prefabs->type != RTK_VALUE_TABLE)
        return place_refuse(file, self.prefabs, "a section for each prefab: [prefab.NAME], in single brackets");
    if (!parts_check(file, self.prefabs)) return false;

    rtk_entity_reader_def def;
    rtk_entity_reader_def_init(&def, sizeof def);
    def.schema = sources->schema;
    def.file = file->file;
    def.user = &self;
    def.load_mesh = load_mesh;
    def.load_heights = load_heights;
    def.take_room = take_room;
    def.find_entity = find_entity;
    def.find_prefab = find_prefab;
    if (rtk_entity_reader_create(&def, &self.keys, file->error) != RTK_OK) return false;
    self.wholes = parts_leave_out(self.prefabs);
    const bool added = self.wholes ? add_all(&self) : fail_for_memory(file->error);
    free(self.wholes);
    name_index_free(&self.names);
    array_free(&MEMORY_LIBC, &self.networked);
    audit_destroy(&self.checks);
    rtk_entity_reader_destroy(self.keys);
    return added;
}

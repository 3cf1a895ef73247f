/* Declares the game's state and entities to Retick. */
#include "content.hpp"

#include "require.hpp"

namespace {

void declare_fields(Content &content) {
    rtk_schema *schema = content.schema.get();
    rtk_error error;
    rtk_field_def move, fire, charge;
    rtk_field_def_init(&move, sizeof move, "move", RTK_FIELD_VEC2, offsetof(Pad, move));
    move.min = -1;
    move.max = 1;
    rtk_field_def_init(&fire, sizeof fire, "fire", RTK_FIELD_BUTTON, offsetof(Pad, fire));
    rtk_field_def_init(&charge, sizeof charge, "charge", RTK_FIELD_FLOAT, offsetof(Battery, charge));
    require(rtk_schema_add_input(schema, sizeof(Pad), &error), error);
    require(rtk_schema_add_field(schema, RTK_INPUT, &move, &error), error);
    require(rtk_schema_add_field(schema, RTK_INPUT, &fire, &error), error);
    require(rtk_schema_add_component(schema, "Battery", sizeof(Battery), &content.battery, &error), error);
    require(rtk_schema_add_field(schema, content.battery, &charge, &error), error);
}

rtk_entity_def ball(const char *name, float radius, float mass) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.body = RTK_BODY_DYNAMIC;
    def.shape.kind = RTK_SHAPE_SPHERE;
    def.shape.radius = radius;
    def.mass = mass;
    def.linear_damping = 0.8F;
    def.position = {0, 2, 0};
    def.networked = true;
    return def;
}

void fill_scene(Content &content) {
    rtk_error error;
    for (int i = 0; i < 6; i++) {
        rtk_entity_def crate = ball("Crate", 0, 2);
        crate.shape.kind = RTK_SHAPE_BOX;
        crate.shape.size = {0.8F, 0.8F, 0.8F};
        crate.position = {static_cast<float>(6 * rtk_cos(i)), 2, static_cast<float>(6 * rtk_sin(i))};
        require(rtk_scene_add(content.scene.get(), &crate, &error), error);
    }
    const Battery full = {1};
    const rtk_component_value battery = {content.battery, &full};
    for (rtk_entity_def prefab : {ball("Rover", 0.5F, 20), ball("Flare", 0.1F, 0.2F)}) {
        prefab.components = &battery;
        prefab.component_count = 1;
        require(rtk_scene_add_prefab(content.scene.get(), prefab.name, &prefab, &error), error);
    }
}

} // namespace

Content::Content() {
    rtk_error error;
    rtk_schema *new_schema = nullptr;
    require(rtk_schema_create(nullptr, &new_schema, &error), error);
    schema.reset(new_schema);
    declare_fields(*this);
    rtk_scene *new_scene = nullptr;
    require(rtk_scene_create(new_schema, &new_scene, &error), error);
    scene.reset(new_scene);
    fill_scene(*this);
}

/* What all peers share: the schema and the scene. The terrain is the engine's own, and isn't in it. */
#ifndef OWN_ENGINE_CONTENT_HPP
#define OWN_ENGINE_CONTENT_HPP

#include <retick/retick.h>

#include <memory>

struct Pad {
    rtk_vec2 move;
    bool fire;
};

/// A rover's charges, and pays for flares. A flare's runs down.
struct Battery {
    float charge;
};

struct Content {
    Content();

    std::unique_ptr<rtk_schema, decltype(&rtk_schema_destroy)> schema{nullptr, rtk_schema_destroy};
    std::unique_ptr<rtk_scene, decltype(&rtk_scene_destroy)> scene{nullptr, rtk_scene_destroy};
    rtk_component battery = 0;
};

#endif

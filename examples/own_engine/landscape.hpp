/* The engine's own Jolt world: a height field, with its own layers, threads and contact listener. */
#ifndef OWN_ENGINE_LANDSCAPE_HPP
#define OWN_ENGINE_LANDSCAPE_HPP

#include <retick/physics.h>

#include <memory>

class Landscape {
  public:
    Landscape();
    ~Landscape();
    Landscape(const Landscape &) = delete;
    Landscape &operator=(const Landscape &) = delete;

    /// Retick's way into this world, for one peer.
    rtk_physics *physics() const;
    /// How often something has hit the ground, where a game would raise dust. Replays don't add to it.
    uint32_t landings() const;
    static float height_at(float x, float z);

  private:
    struct World;
    std::unique_ptr<World> world_;
};

#endif

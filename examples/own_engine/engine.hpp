/* One running copy of the game: rovers that roll over hills and fire flares. */
#ifndef OWN_ENGINE_ENGINE_HPP
#define OWN_ENGINE_ENGINE_HPP

#include "actors.hpp"
#include "landscape.hpp"

/// It serves one peer, and must outlive it.
class Engine {
  public:
    explicit Engine(const Content &content) : content_(content), actors_(content.battery) {}

    rtk_peer_def peer_def(rtk_role role);
    /// The body of the engine's main loop.
    void frame(rtk_peer *peer, double now);

    const Actors &actors() const { return actors_; }
    const Landscape &landscape() const { return landscape_; }
    /// Without those of replays.
    uint32_t flares_fired() const { return flares_fired_; }

  private:
    void step(rtk_world *world, float dt);
    void drive(rtk_world *world, rtk_entity rover, float dt);

    const Content &content_;
    Landscape landscape_;
    Actors actors_;
    uint32_t flares_fired_ = 0;
};

#endif

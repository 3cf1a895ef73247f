/* The engine's own store of entities. Retick's hooks keep it in step, through rollbacks too. */
#ifndef OWN_ENGINE_ACTORS_HPP
#define OWN_ENGINE_ACTORS_HPP

#include "content.hpp"

#include <deque>
#include <vector>

struct Actor {
    rtk_entity entity = 0; ///< Null in a free slot.
    Battery battery{};     ///< The game reads and writes this copy.
    rtk_transform drawn{}; ///< For the renderer, as is the next.
    bool visible = false;
};

class Actors {
  public:
    explicit Actors(rtk_component battery) : battery_(battery) {}

    /// An entity's user data is its slot.
    Actor &of(const rtk_world *world, rtk_entity entity) { return slots_[rtk_user_data(world, entity)]; }
    const std::deque<Actor> &slots() const { return slots_; }

    void add(rtk_world *world, rtk_entity entity);
    void remove(rtk_world *world, rtk_entity entity);
    void save(rtk_world *world);
    void restore(rtk_world *world, rtk_entity entity);
    void read_drawn(rtk_peer *peer);

  private:
    rtk_component battery_;
    std::deque<Actor> slots_; ///< It grows without moving an actor that the game is holding.
    std::vector<rtk_entity> drawn_entities_;
    std::vector<rtk_transform> drawn_transforms_;
};

#endif

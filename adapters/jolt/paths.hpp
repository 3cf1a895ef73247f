/* The paths that bodies took in a step, and where two of them first meet. */
#ifndef RETICK_JOLT_PATHS_HPP
#define RETICK_JOLT_PATHS_HPP

#include "world.hpp"

#include <optional>

namespace retick::jolt {

/// A collector of one of Jolt's kinds that calls `visit` with every hit, so their order can't hide any.
template <typename Base, typename Visit> auto each_hit(Visit visit) {
    class Collector final : public Base {
      public:
        explicit Collector(Visit given) : visit_(given) {}
        void AddHit(const typename Base::ResultType &hit) override { visit_(hit); }

      private:
        Visit visit_;
    };
    return Collector(visit);
}

/// A straight line of the centre of mass, and a steady turn, that end at the body's present pose.
struct Path {
    Path(const World &world, const JPH::Body &moved, float dt);
    /// The farthest that the turn takes the body's surface from where it would be without it.
    float swing_metres() const;
    /// Covers the body all the way.
    JPH::AABox bounds() const;

    const JPH::Body &body;
    JPH::Quat first_rotation; ///< The solver also turns a body to push it out of another, which `turn` leaves out.
    JPH::Vec3 shift = JPH::Vec3::sZero();
    JPH::Vec3 turn = JPH::Vec3::sZero(); ///< The axis times the angle.
};

bool is_ball(const JPH::Body &body);
/// From the centre of mass to the furthest corner of its own bounds.
float outer_radius(const JPH::Body &body);
/// A quick test that is true of every awake body that the step took further than is safe, or that may seep.
bool may_need_sweep(const JPH::Body &body, const BodyInfo &info, float dt);
/// How deep a step may take the body into another and leave the rest to the solver.
float safe_depth(const JPH::Body &body);
/// Whether it might pass through its ground at any speed: a weight presses it in, or it is so small that rounding can
/// lose its contact.
bool may_seep(const World &world, const JPH::Body &body);

struct Impact {
    float fraction;       ///< Of the step.
    JPH::Vec3 correction; ///< From the body's present place to where it should end the step.
};

/// Where `mover` must stop, if its path goes into `obstacle` by more than is safe.
std::optional<Impact> find_impact(const World &world, const Path &mover, const Path &obstacle);
/// The contact, if the two didn't overlap when the step began but did later. One of them must have no mesh.
std::optional<rtk_body_contact> find_crossing(const World &world, const Path &one, const Path &other, float dt);

} // namespace retick::jolt

#endif

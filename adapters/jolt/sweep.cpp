/* Keeps fast bodies from passing through things. After Jolt's step, a body that went too far into another is put back
 * where they met, with its velocities as they are. The next step resolves that contact like any other.
 *
 * Of two bodies, the one that gives way is the local one, else the lighter, else the faster. So a truck doesn't pause
 * for a pebble, and nothing that only a client has changes a solid body's path. Jolt's own linear cast can't do that,
 * and it passes over sensors and fast kinematic bodies, and catches on seams. */
#include "paths.hpp"
#include "roles.hpp"

#include <tuple>

namespace retick::jolt {
namespace {

/// A body that is carried along, or slides, takes a new path, which is swept in turn.
constexpr int most_corrections = 4;

const BodyInfo *info_of(const World &world, const JPH::Body &body) { return world.info(world.retick_id(body.GetID())); }

bool can_give_way(const World &world, const JPH::Body &body) {
    return body.IsDynamic() && info_of(world, body) != nullptr;
}

/// The greater gives way. It doesn't change during a sweep.
auto rank(const World &world, const JPH::Body &body) {
    const bool yields = can_give_way(world, body);
    return std::make_tuple(yields, yields && info_of(world, body)->role == RTK_ROLE_LOCAL,
                           yields ? body.GetMotionProperties()->GetInverseMass() : 0,
                           body.GetLinearVelocity().LengthSq(), body.GetID().GetIndex());
}

bool can_meet(const World &world, const JPH::Body &a, const JPH::Body &b) {
    return &a != &b && b.IsRigidBody() && a.GetCollisionGroup().CanCollide(b.GetCollisionGroup()) &&
           world.system().GetDefaultLayerFilter(a.GetObjectLayer()).ShouldCollide(b.GetObjectLayer());
}

/// The trees' bounds are loose, and differ from peer to peer, so the bodies' own decide.
template <typename Visit>
void each_body_in(const World &world, const JPH::AABox &bounds, const JPH::Body &seeker, const Visit &visit) {
    const JPH::PhysicsSystem &system = world.system();
    auto collector = each_hit<JPH::CollideShapeBodyCollector>([&](JPH::BodyID id) {
        JPH::Body &body = *system.GetBodyLockInterfaceNoLock().TryGetBody(id);
        if (bounds.Overlaps(body.GetWorldSpaceBounds()) && can_meet(world, seeker, body)) visit(body);
    });
    const JPH::ObjectLayer layer = seeker.GetObjectLayer();
    system.GetBroadPhaseQuery().CollideAABox(bounds, collector, system.GetDefaultBroadPhaseLayerFilter(layer),
                                             system.GetDefaultLayerFilter(layer));
}

void find_fast_bodies(World &world, float dt) {
    world.sweep.fast.clear();
    const auto consider = [&](rtk_body_id id) {
        JPH::Body &body = *world.slots[id].body;
        if (!world.info(id)->continuous || !body.IsActive()) return;
        const Path path(world, body, dt);
        if (path.shift.Length() + path.swing_metres() > safe_depth(body) || may_seep(world, body))
            world.sweep.fast.push_back({path.bounds(), &body});
    };
    if (world.own)
        std::for_each(world.flagged.begin(), world.flagged.end(), consider);
    else
        world.each_awake(consider);
}

void add_pair(World &world, JPH::Body &a, JPH::Body &b) {
    const bool a_yields = rank(world, b) < rank(world, a);
    SweptPair pair = {a_yields ? &a : &b, a_yields ? &b : &a};
    const BodyInfo *yielding = info_of(world, *pair.yielding), *firm = info_of(world, *pair.firm);
    if (ignores(yielding, firm) && !a.IsSensor() && !b.IsSensor()) {
        if (yielding->role == RTK_ROLE_LOCAL && firm->role != RTK_ROLE_LOCAL) return;
        std::swap(pair.yielding, pair.firm);
    }
    if (a.IsSensor() || b.IsSensor())
        world.sweep.sensed.push_back(pair);
    else if (can_give_way(world, *pair.yielding) && !info_of(world, *pair.yielding)->let_through)
        world.sweep.solid.push_back(pair);
}

void sort_pairs(const World &world, std::vector<SweptPair> &pairs) {
    std::sort(pairs.begin(), pairs.end(), [&](const SweptPair &a, const SweptPair &b) {
        if (a.yielding != b.yielding) return rank(world, *a.yielding) < rank(world, *b.yielding);
        return a.firm->GetID() < b.firm->GetID();
    });
    const auto same = [](const SweptPair &a, const SweptPair &b) {
        return a.yielding == b.yielding && a.firm == b.firm;
    };
    pairs.erase(std::unique(pairs.begin(), pairs.end(), same), pairs.end());
}

void find_pairs(World &world) {
    std::vector<FastBody> &fast = world.sweep.fast;
    world.sweep.solid.clear();
    world.sweep.sensed.clear();
    std::sort(fast.begin(), fast.end(),
              [](const FastBody &a, const FastBody &b) { return a.bounds.mMin.GetX() < b.bounds.mMin.GetX(); });
    for (auto one = fast.begin(); one != fast.end(); ++one) {
        each_body_in(world, one->bounds, *one->body, [&](JPH::Body &other) { add_pair(world, *one->body, other); });
        // Two paths can cross with neither body ending near the other's.
        for (auto other = one + 1; other != fast.end() && other->bounds.mMin.GetX() <= one->bounds.mMax.GetX(); ++other)
            if (one->bounds.Overlaps(other->bounds) && can_meet(world, *one->body, *other->body))
                add_pair(world, *one->body, *other->body);
    }
    sort_pairs(world, world.sweep.solid);
    sort_pairs(world, world.sweep.sensed);
}

/// The first impact on one path; of equally early ones, that with the lowest id.
class FirstImpact {
  public:
    FirstImpact(const World &world, const JPH::Body &body, float dt) : world_(world), path_(world, body, dt), dt_(dt) {}

    void consider(const JPH::Body &obstacle) {
        const std::optional<Impact> found = find_impact(world_, path_, Path(world_, obstacle, dt_));
        if (!found || (impact && std::make_pair(impact->fraction, obstacle_->GetID()) <
                                     std::make_pair(found->fraction, obstacle.GetID())))
            return;
        impact = found;
        obstacle_ = &obstacle;
    }
    template <typename Test> void consider_near(const Test &test) {
        each_body_in(world_, path_.bounds(), path_.body, [&](const JPH::Body &other) {
            if (!other.IsSensor() && test(other)) consider(other);
        });
    }

    std::optional<Impact> impact;

  private:
    const World &world_;
    Path path_;
    float dt_;
    const JPH::Body *obstacle_ = nullptr;
};

void move_by(World &world, JPH::Body &body, JPH::Vec3Arg correction) {
    if (!body.IsActive()) world.bodies().ActivateBody(body.GetID());
    body.AddPositionStep(correction);
    body.CalculateWorldSpaceBoundsInternal();
    mark_moved(world, world.retick_id(body.GetID()));
}

/// Takes the body back along its path. A turn moves the parts of a compound too, and a shape that is off its centre
/// of mass, so those go all the way back.
void hold_back(World &world, JPH::Body &body, float fraction, float dt) {
    const Path path(world, body, dt);
    if (body.GetShape()->GetType() != JPH::EShapeType::Compound && &unweighted(*body.GetShape()) == body.GetShape())
        return move_by(world, body, (fraction - 1) * path.shift);
    const JPH::RVec3 centre = body.GetCenterOfMassPosition();
    body.SetPositionAndRotationInternal(centre - path.first_rotation * body.GetShape()->GetCenterOfMass(),
                                        path.first_rotation, false);
    move_by(world, body, -path.shift);
}

/// `first` to `last` are the pairs in which one body gives way.
void correct(World &world, const SweptPair *first, const SweptPair *last, float dt) {
    JPH::Body &body = *first->yielding;
    for (int round = 0; round <= most_corrections; round++) {
        FirstImpact search(world, body, dt);
        // A body that is caught between two others stays on its side of the one that stands still.
        const bool final = round == most_corrections;
        for (const SweptPair *pair = first; pair != last && !final; pair++) search.consider(*pair->firm);
        if (round > 0)
            search.consider_near([](const JPH::Body &other) { return !other.IsDynamic() && !other.IsActive(); });
        if (!search.impact) return;
        if (final) return hold_back(world, body, search.impact->fraction, dt);
        move_by(world, body, search.impact->correction);
    }
}

} // namespace

void sweep_fast_bodies(World &world, float dt) {
    find_fast_bodies(world, dt);
    if (world.sweep.fast.empty()) return;
    place_bodies(world);
    find_pairs(world);
    // In this order, a body's path is final before any other gives way to it.
    const SweptPair *end = world.sweep.solid.data() + world.sweep.solid.size();
    for (const SweptPair *first = world.sweep.solid.data(), *last = first; first != end; first = last) {
        while (last != end && last->yielding == first->yielding) last++;
        correct(world, first, last, dt);
    }
    for (const SweptPair &pair : world.sweep.sensed) {
        const auto crossing = find_crossing(world, {world, *pair.yielding, dt}, {world, *pair.firm, dt}, dt);
        if (!crossing) continue;
        world.contacts.make_room(1);
        world.contacts.items[world.contacts.count++] = *crossing;
    }
    place_bodies(world);
}

} // namespace retick::jolt

/* One backend's state, and the functions that the adapter's files offer one another. */
#ifndef RETICK_JOLT_WORLD_HPP
#define RETICK_JOLT_WORLD_HPP

#include "base/error.h"
#include "base/tasks.h"
#include "convert.hpp"
#include "jobs.hpp"
#include "library.hpp"
#include "recorder.hpp"
#include "shapes.hpp"

#include "retick/jolt.hpp"

namespace retick::jolt {

/// A dynamic body's place in a group of those that touch, during a step. The root has the whole group's figures.
struct Stack {
    rtk_body_id parent = RTK_NO_BODY; ///< The root's is itself. None, outside any group.
    uint32_t bodies = 0, contacts = 0;
    uint64_t thickness_sum = 0; ///< An integer, so that the order of adding can't matter.
    float top = 0, bottom = 0;  ///< Of the bodies' centres, along gravity.
    bool on_solid = false;      ///< Its bodies are local, and touch a solid one.
    bool moving = false;
};

/// A body with more searches the trees in each step.
constexpr uint8_t most_neighbours = 40;

/// What Jolt doesn't hold about a body. What each tick reads of every awake one comes first.
struct alignas(JPH_CACHE_LINE_SIZE) BodyInfo {
    JPH::AABox reach;                       ///< In an own world, what the trees hold in place of its bounds.
    JPH::RVec3 start = JPH::RVec3::sZero(); ///< The centre of mass, as written.
    float inner_radius = 0;
    float turning_radius = 0; ///< From the centre of mass to the furthest corner of its bounds. A ball's is 0.
    float gravity_scale = 1;
    uint8_t idle_checks = 0; ///< How many checks for rest have passed since it last moved.
    uint8_t neighbour_count = 0;
    bool listed = false;  ///< Whether `neighbours` has every body that it could touch.
    bool awake = false;   ///< As written, or as the step began: waking inside a step has no fixed order.
    bool stepped = false; ///< It has been in a step since it was written.
    bool continuous = false;
    std::atomic<bool> woken_by_engine{false};
    std::atomic<bool> let_through{false}; ///< In this step, the engine's listener turned off one of its contacts.
    std::atomic<bool> pressed{false};     ///< It began this step deep in a static or kinematic body.
    rtk_body_state written{};             ///< Only a write puts a body to sleep, so this is a sleeper's state.

    rtk_body_role role = RTK_ROLE_SOLID;
    uint32_t layer = 0, layers = 0, collides_with = 0; ///< `layer` is the lowest of the bits of `layers`.
    uint32_t parting_joints = 0;                       ///< Its joints that turn off collision.
    bool is_static = false, sensor = false, can_be_dynamic = false, uses_meshes = false, has_triangles = false,
         one_way_mask = false;
    bool held = false;      ///< Kept out of the current replay.
    bool disturbed = false; ///< Woken in this step by nothing but local bodies.
    decltype(rtk_body_def::meets) meets = nullptr;
    const void *meets_user = nullptr;
    rtk_vec3 inverse_inertia{};
    Stack stack;
    rtk_body_id neighbours[most_neighbours] = {};
};

/// Keeps them side by side, and out from between Jolt's bodies, since each tick runs through both.
class InfoPool {
  public:
    /// Gives one with its default values.
    BodyInfo *take();
    void give_back(BodyInfo *info) { spare_.push_back(info); }

  private:
    std::vector<std::unique_ptr<BodyInfo[]>> blocks_;
    std::vector<BodyInfo *> spare_; ///< It has room for them all.
};

/// One body id. A free one holds a placeholder, which keeps an engine from taking its index and keeps Jolt's list of
/// free indices, which it searches from the start, empty.
struct Slot {
    JPH::Body *body = nullptr;
    BodyInfo *info = nullptr;                                ///< Null for a placeholder.
    bool misplaced = false, moved = false, restless = false; ///< Whether the id is in that list of `Placement`.
    bool stale = false; ///< Jolt's contact cache may hold entries of an earlier body with this id.
};

inline bool is_in_reach(const Slot &slot) { return slot.info->reach.Contains(slot.body->GetWorldSpaceBounds()); }

/// What workers come upon and leave to the calling thread, in no fixed order. It has room for every id.
class Flagged {
  public:
    void reserve(size_t room) { items_.resize(room); }
    void clear() { count_ = 0; }
    void add(uint32_t item) { items_[count_.fetch_add(1, std::memory_order_relaxed)] = item; }
    uint32_t *begin() { return items_.data(); }
    uint32_t *end() { return items_.data() + count_; }

  private:
    std::vector<uint32_t> items_;
    std::atomic<uint32_t> count_{0};
};

/// Changes that the broad phase gets in batches. Every list has room for every id.
struct Placement {
    std::vector<rtk_body_id> misplaced; ///< New, or due for another tree.
    std::vector<rtk_body_id> moved;
    std::vector<rtk_body_id> restless; ///< In the moving tree.
    std::vector<JPH::BodyID> batch;
    uint32_t steps = 0, batches_since_rebuild = 0;
    size_t added_since_optimising = 0;
    size_t wear = 0; ///< How far moves have widened the trees since they were built.
};

struct Joint {
    uint32_t id;
    rtk_body_id a, b;
    bool collide;
    JPH::Ref<JPH::TwoBodyConstraint> constraint;
    bool breaks = false;
    float zero = 0;          ///< A hinge's angle where Jolt's is 0.
    float force = 0;         ///< The most in the last step, if it breaks.
    rtk_joint_drive drive{}; ///< For the next step. Its size is 0 when there is none.
};

/// The contacts of the last step. Jolt's threads add to them at once.
struct Contacts {
    void make_room(uint32_t more);
    /// From any thread. It counts those that don't fit, too.
    void add(const rtk_body_contact *added, uint32_t many);

    std::unique_ptr<rtk_body_contact[]> items;
    uint32_t capacity = 0;
    std::atomic<uint32_t> count{0};
    uint32_t first_of_part = 0; ///< A long step is taken in parts. This is where the present one's begin.
    std::atomic<bool> local_met_solid{false};
};

/// A world of our own starts with room for this many contacts, and never has less, unless its limit is lower.
constexpr uint32_t least_contact_capacity = 4096;

/// How many contacts the system can hold, and how near the last step came to that.
struct Capacity {
    uint32_t contacts = 0;
    std::atomic<uint32_t> pairs{0}; ///< With overlapping bounds. Each takes as much room as a contact.
    uint32_t demand = 0;            ///< The pairs or the contacts, whichever are more.
    uint32_t quiet_steps = 0, quiet_peak = 0;
    bool list_was_full = false;
    bool can_undo = false; ///< Whether `solver_before` is from the start of the last step.
    Bytes solver_before;
};

struct Stacks {
    std::vector<rtk_body_id> members; ///< Of all groups. It has room for every id.
    JPH::Vec3 down = JPH::Vec3::sZero();
    float gravity = 0;
};

struct FastBody {
    JPH::AABox bounds; ///< Of its whole path.
    JPH::Body *body;
};

struct SweptPair {
    JPH::Body *yielding, *firm;
};

/// Lists that a sweep reuses.
struct Sweep {
    std::vector<FastBody> fast;
    std::vector<SweptPair> solid, sensed;
};

/// Made when water is first met.
struct Submersion {
    JPH::Body *probe = nullptr; ///< In no system. Its mass and inertia are 1.
    ShapeRef cylinder, dome;    ///< Hulls of radius 1. The dome is the upper half of a ball.
};

/// What a replay must give back.
struct Replay {
    bool running = false;
    std::vector<rtk_body_id> held;
    Bytes held_solver, engine_bodies, engine_constraint_states;
    JPH::Constraints engine_constraints;
    JPH::BodyActivationListener *activation_listener = nullptr;
};

struct World;

/// Decides which pairs meet, before any narrow-phase work.
class PairFilter final : public JPH::GroupFilter {
  public:
    explicit PairFilter(World &world) : world_(world) { SetEmbedded(); }
    bool CanCollide(const JPH::CollisionGroup &first, const JPH::CollisionGroup &second) const override;

  private:
    World &world_;
};

/// The parts that an adopted world gets from its engine.
struct OwnParts {
    Jobs jobs;
    std::mutex bounces;           ///< Over hiding a body's gravity.
    std::vector<uint64_t> places; ///< For sorting a heap's contacts. It has room for them all.
    Trees trees;
    std::unique_ptr<JPH::TempAllocator> temp_allocator;
    OwnSystem system;
};

constexpr rtk_workers no_workers = {sizeof(rtk_workers), 1, nullptr, nullptr, nullptr};

struct World {
    rtk_physics table{};
    PairFilter filter{*this};
    MeshCache meshes;
    RecentShapes recent_shapes;
    std::unique_ptr<OwnParts> own; ///< Null when adopted.
    rtk_jolt_adopt_def host{};     ///< Points into `own`, if there is one.
    uint32_t id_capacity = 0;      ///< The ids that the current system has room for.
    rtk_workers workers = no_workers;

    ShapeRef placeholder_shape;
    InfoPool infos;
    std::vector<Slot> slots; ///< By id.
    std::vector<rtk_body_id> stale;
    std::vector<rtk_body_state> states;
    bool stale_id_reused = false;
    Placement placement;
    Flagged flagged;
    std::vector<Joint> joints;          ///< Sorted by id.
    std::vector<uint64_t> parted_pairs; ///< Sorted; once for each joint that turns off collision.
    Contacts contacts;
    Capacity capacity;
    Stacks stacks;
    Sweep sweep;
    Submersion submersion;
    Replay replay;
    Bytes scratch;

    JPH::PhysicsSystem &system() const { return *host.system; }
    JPH::BodyInterface &bodies() const { return host.system->GetBodyInterfaceNoLock(); }
    JPH::BodyID jolt_id(rtk_body_id id) const { return JPH::BodyID(host.first_body + id); }
    /// RTK_NO_BODY for one of the engine's.
    rtk_body_id retick_id(JPH::BodyID id) const {
        const uint32_t offset = id.GetIndex() - host.first_body;
        return offset < slots.size() ? offset : uint32_t{RTK_NO_BODY};
    }
    /// Null unless Retick has such a body.
    BodyInfo *info(rtk_body_id id) const { return id < slots.size() ? slots[id].info : nullptr; }
    /// The engine's bodies count as solid.
    rtk_body_role role(rtk_body_id id) const { return info(id) != nullptr ? info(id)->role : RTK_ROLE_SOLID; }

    /// With the engine's.
    uint32_t awake_count() const { return system().GetNumActiveBodies(JPH::EBodyType::RigidBody); }
    const JPH::BodyID *awake_ids() const { return system().GetActiveBodiesUnsafe(JPH::EBodyType::RigidBody); }
    template <typename Visit> void each_awake(const Visit &visit) const {
        const JPH::BodyID *active = awake_ids();
        const uint32_t count = awake_count();
        for (uint32_t i = 0; i < count; i++)
            if (const rtk_body_id id = retick_id(active[i]); id != RTK_NO_BODY) visit(id);
    }
};

/// Calls `visit` with each index below `count`, on the workers if there are several ranges of `grain`.
template <typename Visit> void share(const World &world, uint32_t count, uint32_t grain, Visit visit) {
    const auto range = [](void *context, uint32_t begin, uint32_t end, uint32_t /*worker*/) {
        for (uint32_t i = begin; i < end; i++) (*static_cast<Visit *>(context))(i);
    };
    tasks_for_ranges(&world.workers, count, grain, range, &visit);
}

inline uint64_t pair_key(rtk_body_id a, rtk_body_id b) { return uint64_t{std::min(a, b)} << 32U | std::max(a, b); }

// slots.cpp
/// Moves every body, joint and cached contact to a new system. The simulation goes on with the same bits.
void reopen_own_system(World &world, uint32_t id_capacity, uint32_t contact_capacity);
/// Makes slots for all ids below `count`. False if the engine has a body at the next one.
bool extend_slots(World &world, uint32_t count);
/// Puts `body`, or a placeholder if it is null, in the slot, and frees what was there.
void fill_slot(World &world, rtk_body_id id, JPH::Body *body);
void release_slots(World &world);

// capacity.cpp
/// Call before each step of an own system. Shrinking drops the list of contacts.
void fit_capacity(World &world, bool may_shrink);
/// Call before restoring that many bytes of saved contacts.
void make_room_for_save(World &world, size_t bytes);

// placement.cpp
void mark_misplaced(World &world, rtk_body_id id);
/// Keeps it in the moving tree.
void mark_restless(World &world, rtk_body_id id);
/// Call when a body's bounds have changed.
void mark_moved(World &world, rtk_body_id id);
/// Brings the broad phase up to date. Call before a step or query.
void place_bodies(World &world);
/// The same, and now and then it moves idle bodies to the resting tree.
void place_for_step(World &world);

// neighbours.cpp
void choose_reach(World &world, rtk_body_id id);
/// Call once the trees have its new reach.
void find_neighbours(World &world, rtk_body_id id);
/// Takes from each moving body the reach and the neighbours that it no longer needs.
void trim_reaches(World &world);

// bodies.cpp
rtk_result create_body(World &world, const rtk_body_def *def, rtk_error *error);
void destroy_body(World &world, rtk_body_id id);
void set_body_mode(World &world, rtk_body_id id, rtk_body_type type, rtk_body_role role);
void write_body(World &world, const rtk_body_state &state);
void write_bodies(World &world, const rtk_body_state *states, uint32_t count);
rtk_motion motion_of(const JPH::Body &body);
uint32_t read_bodies(World &world, const rtk_body_state **states);
void read_mass(World &world, rtk_body_id id, rtk_mass_properties *properties);

// pairs.cpp
/// Puts back to sleep the solid bodies that only local ones woke.
void undo_local_wakes(World &world);

// seams.cpp
/// The two bodies of a hit, the rider first. The hit's points are relative to `base`.
struct Meeting {
    const JPH::Body &rider, &ground;
    JPH::RVec3 base;
    JPH::Vec3 rider_centre;
};
enum class Seam : uint8_t {
    none,     ///< The hit is left as it was.
    levelled, ///< It is turned to the surface's normal.
    ahead     ///< Likewise, but the rider is still over the neighbouring part, so it needs no contact with this one.
};
inline bool may_have_seams(const JPH::Body &body) {
    return !body.IsDynamic() || unweighted(*body.GetShape()).GetType() == JPH::EShapeType::Compound;
}
Seam level_seam(const World &world, const Meeting &meeting, JPH::CollideShapeResult &hit);

// stacks.cpp
/// In a step of an own system: call the first when its contacts are found, and the second after it.
void begin_stacks(World &world, float dt);
void end_stacks(World &world, float dt);

// heaps.cpp
/// In a step of an own system, call it just before Jolt solves the velocities.
void solve_heaps(World &world);

// sweep.cpp
/// In an own world it looks only at the flagged bodies.
void sweep_fast_bodies(World &world, float dt);

// step.cpp
void use_workers(World &world, const rtk_workers *workers);
rtk_result step(World &world, float dt, rtk_vec3 gravity, rtk_error *error);
uint32_t read_contacts(World &world, const rtk_body_contact **contacts);

// queries.cpp
bool cast(World &world, const rtk_body_query *query, rtk_body_hit *hit);
uint32_t overlap(World &world, const rtk_body_query *query, rtk_body_id *ids, uint32_t capacity);

// joints.cpp
Joint *find_joint(World &world, uint32_t id);
rtk_result create_joint(World &world, const rtk_body_joint *def, rtk_error *error);
void destroy_joint(World &world, uint32_t id);

// drives.cpp
void drive_joint(World &world, const rtk_joint_drive *drive);
/// Call as a step begins, and `measure_joints` after each of its parts.
void apply_drive(Joint &joint);
void measure_joints(World &world, float dt);
float read_joint_force(World &world, uint32_t id);

// solver.cpp
using PairTest = bool (*)(const World &world, rtk_body_id a, rtk_body_id b);
/// Drops every cached contact that fails `test`, and those of destroyed bodies.
void keep_cached_contacts(World &world, PairTest test);
void forget_stale_ids(World &world);
/// Call in a step of an own system, when its contacts are found.
void note_demand(World &world);
/// Goes back to the start of that step. It needs `can_undo`.
void undo_solver_step(World &world);
size_t save_solver(World &world, void *buffer, size_t capacity);
uint32_t read_joint_impulses(World &world, uint32_t id, float *impulses);
void write_joint_impulses(World &world, uint32_t id, const float *impulses, uint32_t count);
void restore_solver(World &world, const void *buffer, size_t size);
void begin_replay(World &world, const rtk_body_id *held, uint32_t count);
void end_replay(World &world);

// submersion.cpp
void submerge(World &world, const rtk_shape *shape, rtk_vec3 normal, float height, rtk_submersion *submersion);
void release_submersion(World &world);

// engine.cpp
/// Saves the engine's bodies and constraints, and stops them for a replay.
void freeze_engine(World &world);
void thaw_engine(World &world);

} // namespace retick::jolt

#endif

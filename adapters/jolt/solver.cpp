/* Saves and restores what the solver carries between steps: cached contacts and the joints' impulses.
 * A save is a count of joints, a header and Jolt's bytes for each, and then Jolt's contact cache. */
#include "world.hpp"

namespace retick::jolt {
namespace {

using Parts = JPH::EStateRecorderState;

/// Each job takes its room in Jolt's cache in blocks of about this many contacts, and may leave one nearly empty.
constexpr uint32_t contacts_a_block = 20;

struct JointHeader {
    uint32_t id, kind, a, b, size;
};

/// Ball joints with and without limits are different constraints, whose saved bytes differ.
uint32_t kind_of(const Joint &joint) { return static_cast<uint32_t>(joint.constraint->GetSubType()); }

bool any_pair(const World & /*world*/, rtk_body_id /*a*/, rtk_body_id /*b*/) { return true; }
bool engine_pair(const World & /*world*/, rtk_body_id a, rtk_body_id b) { return a == RTK_NO_BODY && b == RTK_NO_BODY; }
bool retick_pair(const World &world, rtk_body_id a, rtk_body_id b) { return !engine_pair(world, a, b); }
bool is_held(const World &world, rtk_body_id id) { return world.info(id) != nullptr && world.info(id)->held; }
bool held_pair(const World &world, rtk_body_id a, rtk_body_id b) {
    return is_held(world, a) || is_held(world, b) || engine_pair(world, a, b);
}
bool replayed_pair(const World &world, rtk_body_id a, rtk_body_id b) { return !held_pair(world, a, b); }

class ContactFilter final : public JPH::StateRecorderFilter {
  public:
    ContactFilter(const World &world, PairTest test) : world_(world), test_(test) {}

    bool ShouldSaveContact(const JPH::BodyID &a, const JPH::BodyID &b) const override {
        return ShouldRestoreContact(a, b) && !is_stale(a) && !is_stale(b);
    }
    bool ShouldRestoreContact(const JPH::BodyID &a, const JPH::BodyID &b) const override {
        return exists(a) && exists(b) && test_(world_, world_.retick_id(a), world_.retick_id(b));
    }

  private:
    bool exists(JPH::BodyID body) const {
        const rtk_body_id id = world_.retick_id(body);
        return id == RTK_NO_BODY ? !world_.own : world_.info(id) != nullptr;
    }
    bool is_stale(JPH::BodyID body) const {
        const rtk_body_id id = world_.retick_id(body);
        return id != RTK_NO_BODY && world_.slots[id].stale;
    }

    const World &world_;
    PairTest test_;
};

void clear_stale_marks(World &world) {
    for (const rtk_body_id id : world.stale) world.slots[id].stale = false;
    world.stale.clear();
    world.stale_id_reused = false;
}

void write_joints(const World &world, Writer &writer, PairTest test) {
    const auto chosen = [&](const Joint &joint) { return test(world, joint.a, joint.b); };
    writer.Write(static_cast<uint32_t>(std::count_if(world.joints.begin(), world.joints.end(), chosen)));
    for (const Joint &joint : world.joints) {
        if (!chosen(joint)) continue;
        JointHeader header = {joint.id, kind_of(joint), joint.a, joint.b, 0};
        const size_t start = writer.size();
        writer.Write(header);
        joint.constraint->SaveState(writer);
        header.size = static_cast<uint32_t>(writer.size() - start - sizeof header);
        writer.write_at(start, &header, sizeof header);
    }
}

void read_joints(World &world, Reader &reader) {
    uint32_t count = 0;
    reader.Read(count);
    for (uint32_t i = 0; i < count; i++) {
        JointHeader header{};
        reader.Read(header);
        const uint8_t *bytes = reader.take(header.size);
        if (bytes == nullptr) return;
        const Joint *joint = find_joint(world, header.id);
        if (joint == nullptr || kind_of(*joint) != header.kind || joint->a != header.a || joint->b != header.b)
            continue;
        Reader state(bytes, header.size);
        joint->constraint->RestoreState(state);
    }
}

void write_contacts(const World &world, Writer &writer, PairTest test, Parts parts = Parts::Contacts) {
    const ContactFilter filter(world, test);
    world.system().SaveState(writer, parts, &filter);
}

/// Fills the cache from the pairs in `reader` that pass `test`; the parts read before the last one are merged.
void read_contacts_part(World &world, Reader &reader, PairTest test, bool last) {
    const ContactFilter filter(world, test);
    reader.SetIsLastPart(last);
    world.system().RestoreState(reader, &filter);
}

/// Carries the cached pairs that pass `test` over into the cache that is being restored.
void carry_contacts(World &world, PairTest test, bool last) {
    record(world.scratch, [&](Writer &writer) { write_contacts(world, writer, test); });
    Reader reader(world.scratch);
    read_contacts_part(world, reader, any_pair, last);
}

/// Jolt saves a joint as whether it is enabled, then this many impulses, and then what each step sets anew.
uint32_t impulse_count(const Joint &joint) {
    using Kind = JPH::EConstraintSubType;
    switch (joint.constraint->GetSubType()) {
    case Kind::Distance: return 1;
    case Kind::Point: return 3;
    case Kind::Fixed: return 6;
    case Kind::Hinge:
    case Kind::Slider: return 7;
    case Kind::SwingTwist: return 9;
    case Kind::SixDOF: return 18;
    default: return 0;
    }
}

struct SavedJoint {
    explicit SavedJoint(const Joint &joint) {
        Writer writer(bytes, sizeof bytes);
        joint.constraint->SaveState(writer);
    }
    uint8_t *impulses() { return bytes + sizeof(bool); }

    uint8_t bytes[256] = {};
};

bool replay_holds_anything(const World &world) { return !world.own || !world.replay.held.empty(); }

} // namespace

void keep_cached_contacts(World &world, PairTest test) {
    carry_contacts(world, test, true);
    clear_stale_marks(world);
}

/* A step drops the entries of a destroyed body by itself, unless a new body has taken its id. */
void forget_stale_ids(World &world) {
    if (world.stale_id_reused) carry_contacts(world, any_pair, true);
    clear_stale_marks(world);
}

/* Until a step ends, Jolt keeps the cache that it began with. So only a step that might run out of room pays for
 * being able to start again. */
void note_demand(World &world) {
    Capacity &capacity = world.capacity;
    capacity.demand = std::max(capacity.pairs.load(), world.contacts.count - world.contacts.first_of_part);
    const Jobs &jobs = world.own->jobs;
    const uint32_t wasted = jobs.GetMaxConcurrency() > 1 ? jobs.made() * contacts_a_block : 0;
    if (capacity.demand + wasted <= capacity.contacts / 2) return;
    capacity.can_undo = record(capacity.solver_before, [&](Writer &writer) {
        write_joints(world, writer, any_pair);
        write_contacts(world, writer, any_pair, Parts::Global | Parts::Contacts);
    });
}

void undo_solver_step(World &world) {
    Reader reader(world.capacity.solver_before);
    read_joints(world, reader);
    read_contacts_part(world, reader, any_pair, true);
}

size_t save_solver(World &world, void *buffer, size_t capacity) {
    Writer writer(buffer, capacity);
    write_joints(world, writer, any_pair);
    // The global part has the last step's length, without which Jolt doesn't warm start.
    write_contacts(world, writer, retick_pair, Parts::Global | Parts::Contacts);
    return writer.size();
}

uint32_t read_joint_impulses(World &world, uint32_t id, float *impulses) {
    const Joint *joint = find_joint(world, id);
    if (joint == nullptr) return 0;
    std::memcpy(impulses, SavedJoint(*joint).impulses(), impulse_count(*joint) * sizeof(float));
    return impulse_count(*joint);
}

void write_joint_impulses(World &world, uint32_t id, const float *impulses, uint32_t count) {
    const Joint *joint = find_joint(world, id);
    if (joint == nullptr || count != impulse_count(*joint)) return;
    SavedJoint saved(*joint);
    std::memcpy(saved.impulses(), impulses, count * sizeof(float));
    Reader reader(saved.bytes, sizeof saved.bytes);
    joint->constraint->RestoreState(reader);
}

void restore_solver(World &world, const void *buffer, size_t size) {
    for (const Joint &joint : world.joints) joint.constraint->ResetWarmStart();
    if (size == 0) {
        keep_cached_contacts(world, engine_pair);
        return;
    }
    make_room_for_save(world, size);
    Reader reader(buffer, size);
    read_joints(world, reader);
    if (!world.own && !world.replay.running) carry_contacts(world, engine_pair, false);
    read_contacts_part(world, reader, retick_pair, true);
    clear_stale_marks(world);
}

void begin_replay(World &world, const rtk_body_id *held, uint32_t count) {
    Replay &replay = world.replay;
    if (std::exchange(replay.running, true)) return;
    for (uint32_t i = 0; i < count; i++) {
        BodyInfo *info = world.info(held[i]);
        if (info != nullptr && !std::exchange(info->held, true)) replay.held.push_back(held[i]);
    }
    if (!replay_holds_anything(world)) return;
    record(replay.held_solver, [&](Writer &writer) {
        write_joints(world, writer, held_pair);
        write_contacts(world, writer, held_pair, Parts::Global | Parts::Contacts);
    });
    if (!world.own) freeze_engine(world);
}

void end_replay(World &world) {
    Replay &replay = world.replay;
    if (!std::exchange(replay.running, false) || !replay_holds_anything(world)) return;
    if (!world.own) thaw_engine(world);
    if (!replay.held_solver.empty()) {
        make_room_for_save(world, replay.held_solver.size() + save_solver(world, nullptr, 0));
        Reader reader(replay.held_solver);
        read_joints(world, reader);
        carry_contacts(world, replayed_pair, false);
        read_contacts_part(world, reader, held_pair, true);
        clear_stale_marks(world);
    }
    for (const rtk_body_id id : replay.held)
        if (BodyInfo *info = world.info(id)) info->held = false;
    replay.held.clear();
}

} // namespace retick::jolt

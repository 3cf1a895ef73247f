/* Makes tall stacks stand and come to rest. Other bodies keep Jolt's ten solver iterations, and what they cost.
 *
 * An iteration passes a push on by one body, so a tower that gets too few acts like a soft rod: it sways without end,
 * or buckles. What it needs grows with the cube of its layers. Jolt solves an island as often as any of its bodies
 * asks, and reads that once the contacts are found. So bodies are grouped by their contacts then, and each group's
 * root asks for it. Every figure of a group is the same in any order of contacts. */
#include "world.hpp"

namespace retick::jolt {
namespace {

/// Iterations for each cubed layer and each second of the step, at which a tower's sway dies within a few seconds.
constexpr float calming_rate = 6;
/// Times the iterations at which a tower just buckles under its weight.
constexpr float buckling_margin = 3;
/// Iterations times contacts. A group with more contacts is a heap, which is broad enough to stand with fewer.
constexpr float most_work = 16384;
constexpr float most_iterations = 255;
/// A group of this many layers, with no body faster than this, is only swaying. It loses that share of its speed.
constexpr float least_swaying_layers = 3.5F, fastest_sway_metres_a_second = 0.25F, sway_damping_a_second = 3;
constexpr float thickness_units_a_metre = 65536;

Stack &stack_of(World &world, rtk_body_id id) { return world.info(id)->stack; }

void ask_for(World &world, rtk_body_id id, JPH::uint iterations) {
    world.slots[id].body->GetMotionProperties()->SetNumVelocityStepsOverride(iterations);
}

rtk_body_id find_root(World &world, rtk_body_id id) {
    if (Stack &own = stack_of(world, id); own.parent == RTK_NO_BODY) {
        const JPH::Body &body = *world.slots[id].body;
        const float level = JPH::Vec3(body.GetCenterOfMassPosition()).Dot(world.stacks.down);
        const float thickness = 2 * body.GetShape()->GetInnerRadius();
        own = {id, 1, 0, static_cast<uint64_t>(thickness * thickness_units_a_metre) + 1, level, level};
        world.stacks.members.push_back(id);
    }
    while (stack_of(world, id).parent != id) id = stack_of(world, id).parent;
    return id;
}

/// Returns the root of both.
rtk_body_id merge(World &world, rtk_body_id a, rtk_body_id b) {
    if (a == b) return a;
    if (stack_of(world, a).bodies < stack_of(world, b).bodies) std::swap(a, b);
    Stack &larger = stack_of(world, a), &smaller = stack_of(world, b);
    smaller.parent = a;
    larger.bodies += smaller.bodies;
    larger.contacts += smaller.contacts;
    larger.thickness_sum += smaller.thickness_sum;
    larger.top = std::min(larger.top, smaller.top);
    larger.bottom = std::max(larger.bottom, smaller.bottom);
    larger.on_solid = larger.on_solid || smaller.on_solid;
    return a;
}

float mean_thickness(const Stack &stack) {
    return static_cast<float>(stack.thickness_sum) / (static_cast<float>(stack.bodies) * thickness_units_a_metre);
}

float count_layers(const Stack &stack) {
    return std::min(static_cast<float>(stack.bodies), 1 + (stack.bottom - stack.top) / mean_thickness(stack));
}

/// 0 when the usual number will do.
JPH::uint iterations_for(const World &world, const Stack &stack, float dt) {
    if (stack.on_solid) return 0;
    const float layers = count_layers(stack);
    const float rate = std::max(calming_rate, buckling_margin * world.stacks.gravity * dt / mean_thickness(stack));
    const auto wanted = static_cast<JPH::uint>(std::min(
        {layers * layers * layers * rate * dt, most_work / static_cast<float>(stack.contacts), most_iterations}));
    return wanted > world.system().GetPhysicsSettings().mNumVelocitySteps ? wanted : 0;
}

/* The solver's towers are springs with next to no loss, and rounding to the grid can keep one going. */
void damp_sway(World &world, float dt) {
    const auto group_of = [&](rtk_body_id id) -> Stack & { return stack_of(world, find_root(world, id)); };
    for (const rtk_body_id id : world.stacks.members)
        if (!world.slots[id].body->GetLinearVelocity().IsNearZero(JPH::Square(fastest_sway_metres_a_second)))
            group_of(id).moving = true;
    const float kept = std::max(0.0F, 1 - sway_damping_a_second * dt);
    for (const rtk_body_id id : world.stacks.members) {
        if (const Stack &group = group_of(id); group.moving || count_layers(group) < least_swaying_layers) continue;
        JPH::Body &body = *world.slots[id].body;
        body.SetLinearVelocity(kept * body.GetLinearVelocity());
        body.SetAngularVelocity(kept * body.GetAngularVelocity());
    }
}

bool can_stack(const JPH::Body &body) { return body.IsDynamic() && !body.IsSensor(); }

void note_contact(World &world, rtk_body_id a, rtk_body_id b) {
    if (!can_stack(*world.slots[a].body) || !can_stack(*world.slots[b].body)) return;
    // With two roles they share an island, and what only a client has must not change how a solid body is solved.
    if (world.role(a) != world.role(b))
        stack_of(world, find_root(world, world.role(a) == RTK_ROLE_SOLID ? b : a)).on_solid = true;
    else
        stack_of(world, merge(world, find_root(world, a), find_root(world, b))).contacts++;
}

} // namespace

void begin_stacks(World &world, float dt) {
    const JPH::Vec3 gravity = world.system().GetGravity();
    world.stacks.gravity = gravity.Length();
    world.stacks.down = gravity.NormalizedOr(JPH::Vec3::sZero());
    const Contacts &contacts = world.contacts;
    const uint32_t count = std::min(contacts.count.load(), contacts.capacity);
    for (uint32_t i = contacts.first_of_part; i < count; i++)
        note_contact(world, contacts.items[i].a, contacts.items[i].b);
    for (const rtk_body_id id : world.stacks.members)
        if (const Stack &stack = stack_of(world, id); stack.parent == id)
            ask_for(world, id, iterations_for(world, stack, dt));
}

void end_stacks(World &world, float dt) {
    damp_sway(world, dt);
    for (const rtk_body_id id : world.stacks.members) {
        stack_of(world, id).parent = RTK_NO_BODY;
        ask_for(world, id, 0);
    }
    world.stacks.members.clear();
}

} // namespace retick::jolt

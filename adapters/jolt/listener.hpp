/* Hears Jolt's contacts during a step: it levels them, sets how they act, and lists them. */
#ifndef RETICK_JOLT_LISTENER_HPP
#define RETICK_JOLT_LISTENER_HPP

#include "world.hpp"

namespace retick::jolt {

/// While it lives, the contacts that this thread hears are gathered here, so that threads seldom meet at the list.
class ContactBatch {
  public:
    explicit ContactBatch(Contacts &contacts);
    ~ContactBatch();
    ContactBatch(const ContactBatch &) = delete;
    ContactBatch &operator=(const ContactBatch &) = delete;

    void add(const rtk_body_contact &contact);

  private:
    void flush();

    Contacts &contacts_;
    uint32_t count_ = 0;
    std::array<rtk_body_contact, 64> items_;
};

/// Stands in front of the engine's listener for as long as it lives. Jolt may call it from many threads.
class Listener final : public JPH::ContactListener {
  public:
    Listener(World &world, float dt);
    ~Listener() override;
    Listener(const Listener &) = delete;
    Listener &operator=(const Listener &) = delete;

    JPH::ValidateResult OnContactValidate(const JPH::Body &a, const JPH::Body &b, JPH::RVec3Arg base,
                                          const JPH::CollideShapeResult &result) override;
    void OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings &settings) override;
    void OnContactPersisted(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                            JPH::ContactSettings &settings) override;
    void OnContactRemoved(const JPH::SubShapeIDPair &pair) override;

  private:
    bool tells_engine() const;
    BodyInfo *info(const JPH::Body &body) const { return world_.info(world_.retick_id(body.GetID())); }
    bool shields(const JPH::Body &body, rtk_body_id id, rtk_body_id other) const;
    JPH::Vec3 falling(const JPH::Body &body) const;
    void set_bounce(const JPH::Body &a, const JPH::Body &b, JPH::Vec3Arg normal, float speed, float &restitution) const;
    void note_depth(const JPH::Body &body, float depth) const;
    void touch(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
               JPH::ContactSettings &settings);

    World &world_;
    JPH::ContactListener *engine_;
    float dt_;
};

} // namespace retick::jolt

#endif

/* Converts and checks vectors on their way between Retick and Jolt. */
#ifndef RETICK_JOLT_CONVERT_HPP
#define RETICK_JOLT_CONVERT_HPP

#include "prelude.hpp"

#include "retick/base.h"

namespace retick::jolt {

inline JPH::Vec3 to_jolt(rtk_vec3 v) { return {v.x, v.y, v.z}; }
inline JPH::Quat to_jolt(rtk_quat q) { return {q.x, q.y, q.z, q.w}; }
inline JPH::RVec3 to_position(rtk_vec3 v) { return JPH::RVec3(to_jolt(v)); }

inline rtk_vec3 from_jolt(JPH::Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }
inline rtk_quat from_jolt(JPH::QuatArg q) { return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}; }
inline rtk_vec3 from_position(JPH::RVec3Arg v) { return from_jolt(JPH::Vec3(v)); }

/// For contacts and hits, which a game reads unrounded. Jolt's vector code and its plain code, which a browser runs,
/// can give a zero different signs, and an arctangent would tell them apart. The sum makes every zero positive.
inline rtk_vec3 for_game(JPH::Vec3Arg v) { return from_jolt(v + JPH::Vec3::sZero()); }

inline bool is_finite(rtk_vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }
inline bool is_rotation(rtk_quat q) { return to_jolt(q).IsNormalized(0.01F); }
inline bool is_positive(float value) { return std::isfinite(value) && value > 0; }
inline bool is_non_negative(float value) { return std::isfinite(value) && value >= 0; }

} // namespace retick::jolt

#endif

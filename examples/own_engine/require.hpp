/* Turns Retick's result codes into this engine's exceptions. Never throw from a callback that Retick calls. */
#ifndef OWN_ENGINE_REQUIRE_HPP
#define OWN_ENGINE_REQUIRE_HPP

#include <retick/base.h>

#include <stdexcept>

inline void require(rtk_result result, const rtk_error &error) {
    if (result != RTK_OK) throw std::runtime_error(error.message);
}

#endif

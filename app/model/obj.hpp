/* Reads OBJ files through assimp, which also reads glTF's first version. */
#ifndef APP_MODEL_OBJ_HPP
#define APP_MODEL_OBJ_HPP

#include "model/builder.hpp"
#include "model/source.hpp"

namespace models {

void add_obj(const folder &files, const std::string &name, Builder &builder);

} // namespace models

#endif

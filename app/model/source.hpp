/* Reading a model's file and those that it names, which all stay inside the project; and refusing a model. */
#ifndef APP_MODEL_SOURCE_HPP
#define APP_MODEL_SOURCE_HPP

#include <retick/base.h>

extern "C" {
#include "project/folder.h"
}

#include <stdexcept>
#include <string>
#include <string_view>

namespace models {

/* The text follows the model's name, and includes the way out. */
struct Refusal : std::runtime_error {
    rtk_result code;
    explicit Refusal(const std::string &text, rtk_result result = RTK_INVALID)
        : std::runtime_error(text), code(result) {}
};

[[noreturn]] void refuse_broken(const std::string &cause);

/* Throws a Refusal that starts with the file's name. */
std::string read_file(const folder &files, const std::string &name);
/* The file that `model` names as `path`. As some tools write them, a path may have backslashes, or be the file's place
 * on the artist's machine: then a file of that name beside the model is meant. */
std::string read_beside(const folder &files, const std::string &model, const std::string &path);
/* The same for a URI of glTF, which has escapes or holds the bytes itself. */
std::string read_uri(const folder &files, const std::string &model, const std::string &uri);

/* Without its UTF-8 byte-order mark. */
std::string_view without_mark(std::string_view text);
bool has_extension(const std::string &name, const char *extension);

} // namespace models

#endif

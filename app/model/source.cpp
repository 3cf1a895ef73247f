/* Reading a model's file and those that it names, which all stay inside the project; and refusing a model. */
#include "model/source.hpp"

#include <sodium.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace models {
namespace {

std::string unescaped(const std::string &uri) {
    std::string path;
    for (size_t i = 0; i < uri.size(); i++) {
        unsigned char byte = 0;
        const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                            sodium_hex2bin(&byte, 1, &uri[i + 1], 2, nullptr, nullptr, nullptr) == 0 && byte != 0;
        path += escape ? static_cast<char>(byte) : uri[i];
        if (escape) i += 2;
    }
    return path;
}

std::string read_data_uri(std::string_view uri) {
    constexpr std::string_view marker = ";base64,";
    const size_t start = uri.find(marker);
    if (start == std::string_view::npos) refuse_broken("a data URI isn't base64");
    const std::string_view text = uri.substr(start + marker.size());
    std::string bytes(text.size(), '\0');
    size_t size = 0;
    if (sodium_base642bin(reinterpret_cast<unsigned char *>(bytes.data()), bytes.size(), text.data(), text.size(),
                          "= \r\n", &size, nullptr, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        refuse_broken("a data URI has damaged base64");
    bytes.resize(size);
    return bytes;
}

/* When neither is there, the complaint is about the first. */
template <typename First, typename Second> std::string either(const First &first, const Second &second) {
    try {
        return first();
    } catch (const Refusal &refusal) {
        if (refusal.code != RTK_NOT_FOUND) throw;
        try {
            return second();
        } catch (const Refusal &) {
            throw refusal;
        }
    }
}

} // namespace

void refuse_broken(const std::string &cause) {
    throw Refusal("the model is broken (" + cause.substr(0, 300) + "); export it again");
}

std::string read_file(const folder &files, const std::string &name) {
    file_bytes file{};
    rtk_error error{};
    if (folder_read(&files, name.c_str(), &file, &error) != RTK_OK) throw Refusal(error.message, error.code);
    const std::unique_ptr<char, void (*)(void *)> owned(file.data, std::free);
    return {file.data, file.size};
}

std::string read_beside(const folder &files, const std::string &model, const std::string &path) {
    const std::string directory = model.substr(0, model.rfind('/') + 1);
    std::string portable = path;
    std::replace(portable.begin(), portable.end(), '\\', '/');
    if (portable[0] == '/' || portable.find(":/") != std::string::npos) portable.erase(0, portable.rfind('/') + 1);
    return either([&] { return read_file(files, directory + portable); },
                  [&] { return read_file(files, directory + path); });
}

std::string read_uri(const folder &files, const std::string &model, const std::string &uri) {
    if (uri.rfind("data:", 0) == 0) return read_data_uri(uri);
    /* Some tools don't escape, so a file may really have "%20" in its name. */
    return either([&] { return read_beside(files, model, unescaped(uri)); },
                  [&] { return read_beside(files, model, uri); });
}

std::string_view without_mark(std::string_view text) {
    return text.substr(text.substr(0, 3) == "\xEF\xBB\xBF" ? 3 : 0);
}

bool has_extension(const std::string &name, const char *extension) {
    const size_t dot = name.rfind('.');
    return dot != std::string::npos && strcasecmp(&name[dot], extension) == 0;
}

} // namespace models

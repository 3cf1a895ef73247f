/* Parses TOML into a tree of plain values: the program's only use of C++, for toml++. */
#include "project/toml.h"

#include "base/error.h"

#include <toml++/toml.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

struct toml_document {
    toml::table parsed; /* Owns the keys and strings. */
    std::deque<std::vector<rtk_value>> lists;
    rtk_value root{};
};

namespace {

/* Valid or not as TOML, the text is of no use here. The cause includes the way out. */
struct refusal : std::runtime_error {
    uint32_t line;
    refusal(uint32_t at_line, const char *cause) : std::runtime_error(cause), line(at_line) {}
};

const char *terminated(std::string_view text, uint32_t line) {
    if (text.find('\0') != std::string_view::npos) throw refusal(line, "text can't hold \\u0000; take it out");
    return text.data(); /* It views a whole std::string, so a zero follows. */
}

// NOLINTNEXTLINE(misc-no-recursion): toml++ and check_text bound the depth.
rtk_value convert(toml_document &document, const toml::node &node, const char *key) {
    rtk_value value{};
    value.key = key;
    value.line = node.source().begin.line;
    std::vector<rtk_value> items;
    if (const auto *table = node.as_table()) {
        value.type = RTK_VALUE_TABLE;
        for (const auto &[name, item] : *table)
            items.push_back(convert(document, item, terminated(name.str(), item.source().begin.line)));
        std::stable_sort(items.begin(), items.end(), [](const auto &a, const auto &b) { return a.line < b.line; });
    } else if (const auto *array = node.as_array()) {
        value.type = RTK_VALUE_LIST;
        for (const auto &item : *array) items.push_back(convert(document, item, nullptr));
    } else if (const auto *string = node.as_string()) {
        value.type = RTK_VALUE_STRING;
        value.string = terminated(string->get(), value.line);
    } else if (const auto *boolean = node.as_boolean()) {
        value.type = RTK_VALUE_BOOL;
        value.boolean = boolean->get();
    } else if (node.is_number()) {
        value.type = RTK_VALUE_NUMBER;
        value.number = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.value_or(0.0);
    } else {
        throw refusal(value.line, "no key takes a date or time; put it in quotes if it is text");
    }
    value.count = static_cast<uint32_t>(items.size());
    if (!items.empty()) value.items = document.lists.emplace_back(std::move(items)).data();
    return value;
}

/* Catches what toml++ explains badly, and long dotted keys, whose depth it doesn't limit. */
void check_text(std::string_view text) {
    constexpr int MAX_KEY_PARTS = 32;
    if (text.substr(0, 2) == "\xff\xfe" || text.substr(0, 2) == "\xfe\xff" ||
        text.substr(0, 4).find('\0') != std::string_view::npos)
        throw refusal(1, "the file is UTF-16, or isn't text; save it as UTF-8");
    uint32_t line = 1;
    int parts = 1;
    char closer = 0; /* What ends the string or comment that is open. */
    for (size_t at = 0; at < text.size(); at++) {
        const char next = text[at];
        if (next == '\r' && text.substr(at + 1, 1) != "\n")
            throw refusal(line, "a line ends with a lone carriage return; save the file with LF or CRLF line endings");
        if (next == '\n') {
            line++, parts = 1, closer = 0;
        } else if (closer) {
            if (closer == '"' && next == '\\' && text.substr(at + 1, 1) != "\n") at++;
            if (next == closer) closer = 0;
        } else if (next == '"' || next == '\'' || next == '#') {
            closer = next == '#' ? '\n' : next;
        } else if (next == ',' || next == '=') {
            parts = 1;
        } else if (next == '.' && ++parts > MAX_KEY_PARTS) {
            throw refusal(line, "a key has more than 32 dotted parts; nest it less");
        }
    }
}

std::string_view line_of(std::string_view text, uint32_t line) {
    for (; line > 1 && text.find('\n') != std::string_view::npos; line--) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find_first_of("\r\n"));
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()), 100);
}

/* The slips that people make when they type TOML by hand, or paste it from a document. */
const char *advice_for(std::string_view line, std::string_view cause) {
    const auto has = [](std::string_view text, const char *part) { return text.find(part) != std::string_view::npos; };
    if (has(cause, "utf-8")) return "; save the file as UTF-8";
    if (has(line, "\u201c") || has(line, "\u201d") || has(line, "\u2018")) return "; use straight quotes: \"";
    if (has(line, "\u00a0")) return "; replace the no-break space by a plain one";
    if (has(line, "\u2212") || has(line, "\u2013")) return "; use a plain minus sign: -";
    if (has(cause, "redefine")) return "; give each key once, and start each entity with [[entity]]";
    if (line.substr(0, 2) == "//" || line.substr(0, 2) == "--" || line.substr(0, 1) == ";")
        return "; start a comment with #";
    if (has(line, "```")) return "; take out the Markdown fence";
    if (!has(line, "=")) return "; write key = value, or [section]";
    if (has(cause, "saw ','")) return "; write numbers like 1234.5, and lists like [1, 2, 3]";
    return "; write text in \"quotes\", numbers like 0.5 with no unit, and true or false in lower case";
}

} // namespace

toml_document *toml_parse(const char *text, size_t size, const char *file, rtk_error *error) {
    const std::string_view source(text, size);
    try {
        check_text(source);
        auto document = std::make_unique<toml_document>();
        document->parsed = toml::parse(source);
        document->root = convert(*document, document->parsed, nullptr);
        return document.release();
    } catch (const toml::parse_error &failure) {
        const uint32_t line = failure.source().begin.line;
        const std::string_view shown = line_of(source, line);
        error_write(error, RTK_INVALID, "%s:%u: `%.*s`: %.250s%s", file, line, static_cast<int>(shown.size()),
                    shown.data(), failure.what(), advice_for(shown, failure.description()));
    } catch (const refusal &failure) {
        error_write(error, RTK_INVALID, "%s:%u: %s", file, failure.line, failure.what());
    } catch (const std::bad_alloc &) {
        error_write(error, RTK_NO_MEMORY, "%s: out of memory", file);
    }
    return nullptr;
}

const rtk_value *toml_root(const toml_document *document) { return &document->root; }

void toml_destroy(toml_document *document) { delete document; }

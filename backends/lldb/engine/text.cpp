#include "lldb/engine/text.h"

#include <climits>
#include <glib.h>

namespace ltui {
namespace {

GRegex *compiled(const char *pattern) {
    return g_regex_new(pattern, GRegexCompileFlags(G_REGEX_RAW | G_REGEX_MULTILINE),
                       GRegexMatchFlags{}, nullptr);
}

Captures groups_of(const GMatchInfo *match) {
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    return groups ? Captures(groups, groups + g_strv_length(groups)) : Captures();
}

} // namespace

std::string quoted(std::string_view text) {
    /* Nothing is special between single quotes, and neighbouring quoted parts are one word. */
    std::string word = "'";
    for (char letter : text) {
        word += letter == '\'' ? std::string("'\"'\"'") : std::string(1, letter);
    }
    return word + "'";
}

std::string path_of(const lldb::SBFileSpec &file) {
    char path[PATH_MAX] = "";
    file.GetPath(path, sizeof path);
    return path;
}

std::string one_line(const char *message) {
    constexpr std::string_view label = "error: ";
    std::string_view text = view(message);
    size_t start = text.find(label);
    if (start != text.npos) {
        text.remove_prefix(start + label.size());
    }
    text = text.substr(0, text.find('\n'));
    /* The compiler puts "<user expression 3>:1:1: " first. */
    if (text.starts_with("<user expression") && (start = text.find(": ")) != text.npos) {
        text.remove_prefix(start + 2);
    }
    return std::string(text.empty() ? "LLDB gave no reason" : text);
}

Captures captures(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = nullptr;
    bool found = text && g_regex_match(regex, text, GRegexMatchFlags{}, &match);
    return found ? groups_of(match) : Captures();
}

bool matches(const char *pattern, const char *text) {
    return !captures(pattern, text).empty();
}

std::string replaced(const char *pattern, const std::string &text,
                     const std::function<std::string(const Captures &)> &replace) {
    g_autoptr(GRegex) regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = nullptr;
    std::string result;
    int done = 0;
    for (g_regex_match(regex, text.c_str(), GRegexMatchFlags{}, &match);
         g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        result += text.substr(done, start - done) + replace(groups_of(match));
        done = end;
    }
    return result + text.substr(done);
}

} // namespace ltui

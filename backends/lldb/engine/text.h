/* Text on its way to and from LLDB, where the SB API offers nothing else. */
#pragma once

#include <functional>
#include <lldb/API/SBFileSpec.h>
#include <string>
#include <vector>

namespace ltui {

/* One argument of a command or setting, which LLDB takes literally. */
std::string quoted(std::string_view text);

/* LLDB's message as one line, without its "error: ". */
std::string one_line(const char *message);

std::string path_of(const lldb::SBFileSpec &file);

inline std::string_view view(const char *text) {
    return text ? text : "";
}

using Captures = std::vector<std::string>;

/* The first match of a regular expression, then its groups; empty if there is none. */
Captures captures(const char *pattern, const char *text);
bool matches(const char *pattern, const char *text);
/* With each match replaced. ^ and $ stand for the ends of a line. */
std::string replaced(const char *pattern, const std::string &text,
                     const std::function<std::string(const Captures &)> &replace);

} // namespace ltui

/* The files of a debug server's machine. */
#pragma once

#include "lldb/server/channel.h"

namespace ltui {

/* Empty unless all of it could be read. */
std::string read_servers_file(Channel &server, const std::string &path);

} // namespace ltui

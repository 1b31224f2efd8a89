/* LLDB's own files. They are found from the library that was loaded, so that all can be moved. */
#pragma once

#include <string>

namespace ltui {

std::string installed_server();
/* Before LLDB starts. A Python that lies in LLDB's prefix would seek its files where it was first
 * installed, or beside the `python3` on PATH. */
void use_installed_python();

} // namespace ltui

/* A value as one short line. */
#pragma once

#include <lldb/API/SBValue.h>
#include <string>

namespace ltui {

std::string summary_of(const lldb::SBValue &value);

} // namespace ltui

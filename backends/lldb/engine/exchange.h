/* Words with a debug server, before LLDB takes its socket over. */
#pragma once

#include <optional>
#include <string>

namespace ltui {

void send_question(int socket, const char *question);
/* Reads no byte past the answer, and acknowledges it. */
std::optional<std::string> await_answer(int socket, int patience_ms);

} // namespace ltui

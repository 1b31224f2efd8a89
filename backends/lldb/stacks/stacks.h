/* Threads, and the code of their frames. */
#pragma once

#include "lldb/engine/inferior.h"

namespace ltui {

class Stacks {
public:
    explicit Stacks(Inferior &inferior) : inferior_(inferior) {}

    void threads(Arena *arena, GArray *threads);
    bool disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                     GError **error);

private:
    Inferior &inferior_;
};

} // namespace ltui

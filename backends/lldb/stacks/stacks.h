/* Threads, and the code of their frames. */
#pragma once

#include "lldb/program/modules.h"

namespace ltui {

class Stacks {
public:
    Stacks(Inferior &inferior, Modules &modules) : inferior_(inferior), modules_(modules) {}

    void threads(Arena *arena, GArray *threads);
    bool disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                     GError **error);

private:
    Inferior &inferior_;
    Modules &modules_;
};

} // namespace ltui

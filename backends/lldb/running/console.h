/* LLDB's own commands, typed by the user. */
#pragma once

#include "lldb/running/control.h"

namespace ltui {

class Console {
public:
    Console(Inferior &inferior, Unwinder &unwinder, Control &control, Modules &modules,
            Memory &memory, Breakpoints &breakpoints)
        : inferior_(inferior), unwinder_(unwinder), control_(control), modules_(modules),
          memory_(memory), breakpoints_(breakpoints) {}

    CommandResult run(Arena *arena, ThreadId thread, uint32_t frame, const char *line);
    void complete(Arena *arena, const char *line, GArray *words);

private:
    std::string resolve(const char *line);
    bool renumber_arguments(std::string &command, GError **error);
    std::string renumber_output(const std::string &command, const std::string &output);

    Inferior &inferior_;
    Unwinder &unwinder_;
    Control &control_;
    Modules &modules_;
    Memory &memory_;
    Breakpoints &breakpoints_;
};

} // namespace ltui

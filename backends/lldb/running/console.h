/* LLDB's own commands, typed by the user. */
#pragma once

#include "lldb/running/control.h"

namespace ltui {

class Console {
public:
    Console(Inferior &inferior, Frames &frames, Control &control, Modules &modules, Memory &memory,
            Variables &variables, Breakpoints &breakpoints)
        : inferior_(inferior), frames_(frames), control_(control), modules_(modules),
          memory_(memory), variables_(variables), breakpoints_(breakpoints) {}

    CommandResult run(Arena *arena, ThreadId thread, uint32_t frame, const char *line);
    void complete(Arena *arena, const char *line, GArray *words);

private:
    std::string resolve(const char *line);
    bool renumber_arguments(std::string &command, GError **error);
    std::string renumber_output(const std::string &command, const std::string &output);

    Inferior &inferior_;
    Frames &frames_;
    Control &control_;
    Modules &modules_;
    Memory &memory_;
    Variables &variables_;
    Breakpoints &breakpoints_;
};

} // namespace ltui

/* Threads and their native frames, unwound no further than is asked for. */
#pragma once

#include "lldb/code.h"

namespace ltui {

class Stacks {
public:
    Stacks(Inferior &inferior, Modules &modules, Code &code, SourcePaths &paths)
        : inferior_(inferior), modules_(modules), code_(code), paths_(paths) {}

    void threads(Arena *arena, GArray *threads);
    void frames(Arena *arena, ThreadId id, uint32_t first, uint32_t count, GArray *frames);
    bool frame_register(ThreadId thread, uint32_t index, const char *name, uint64_t *value);
    bool disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                     GError **error);

private:
    /* All that a caller's description depends on. */
    struct Site {
        Address pc;
        uint32_t inlined_below; /* frames at the same pc that are inlined into this one */
        bool is_tail_call;
        auto operator<=>(const Site &) const = default;
    };

    NativeFrame describe(lldb::SBFrame &frame, Address pc);

    Inferior &inferior_;
    Modules &modules_;
    Code &code_;
    SourcePaths &paths_;
    std::map<Site, NativeFrame> callers_;
    uint64_t generation_ = 0;
};

} // namespace ltui

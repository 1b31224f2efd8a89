/* Threads and their native frames, unwound no further than is asked for. */
#pragma once

#include "lldb/stacks/unwinder.h"

#include <lldb/API/SBSymbolContext.h>

namespace ltui {

class Stacks {
public:
    Stacks(Inferior &inferior, Unwinder &unwinder, Modules &modules, Code &code, SourcePaths &paths)
        : inferior_(inferior), unwinder_(unwinder), modules_(modules), code_(code), paths_(paths) {}

    void threads(Arena *arena, GArray *threads);
    void frames(Arena *arena, ThreadId thread, uint32_t first, uint32_t count, GArray *frames);
    bool frame_register(ThreadId thread, uint32_t index, const char *name, uint64_t *value);
    bool disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                     GError **error);

private:
    enum Origin {
        FROM_LLDB,
        FROM_TAIL_CALL,
        FROM_TABLES,
    };
    /* All that a caller's description depends on. */
    struct Site {
        Address pc;
        uint32_t inlined_below; /* frames at the same pc that are inlined into this one */
        Origin origin;
        auto operator<=>(const Site &) const = default;
    };

    NativeFrame describe(Address pc, const Code::Level &level, lldb::SBSymbolContext context,
                         bool is_inlined_call);
    NativeFrame describe(lldb::SBFrame &frame, Address pc);
    const NativeFrame &describe(const Unwinder::Caller &caller);
    std::optional<NativeFrame> frame_at(ThreadId thread, uint32_t index, Site &site);

    Inferior &inferior_;
    Unwinder &unwinder_;
    Modules &modules_;
    Code &code_;
    SourcePaths &paths_;
    std::map<Site, NativeFrame> described_;
    uint64_t generation_ = 0;
};

} // namespace ltui

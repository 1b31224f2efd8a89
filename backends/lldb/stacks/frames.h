/* Between ltui's frames and LLDB's, which its steps, expressions and commands are about. */
#pragma once

#include "lldb/program/modules.h"
#include "lldb/stacks/system_calls.h"
#include "program/stacks/stack.h"

#include <map>
#include <vector>

namespace ltui {

class Frames {
public:
    Frames(Inferior &inferior, Modules &modules) : inferior_(inferior), modules_(modules) {}

    /* Invalid where LLDB has no such frame. For a deep one, it unwinds every frame before it. */
    lldb::SBFrame frame(ThreadId id, uint32_t index);
    uint32_t index_of(const lldb::SBFrame &wanted);
    /* Whether LLDB may be asked to step out of that frame. */
    bool can_finish(ThreadId thread, uint32_t index);

    /* Numbers that thread's frames from so many inlined calls further out, and no other's. */
    void hide_inlined(ThreadId thread, uint32_t count);
    uint32_t unentered_calls(ThreadId thread, Address pc);
    bool read_register(ThreadId thread, const char *name, void *buffer, size_t size);

    /* The inferior has run, or a command may have changed its registers. */
    void forget();

private:
    struct Alignment {
        std::vector<uint32_t> numbers; /* LLDB's, or UINT32_MAX */
        uint32_t next = 0;
    };

    Inferior &inferior_;
    Modules &modules_;
    SystemCalls system_calls_{inferior_};
    std::map<ThreadId, Alignment> stacks_;
    ThreadId hiding_thread_ = 0;
    uint32_t hidden_ = 0;
};

/* How many inlined calls lie between the frame and its function. */
uint32_t inline_depth(const lldb::SBFrame &frame);

} // namespace ltui

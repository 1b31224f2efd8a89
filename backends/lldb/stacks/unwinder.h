/* Numbers a thread's frames. LLDB unwinds the innermost; the callers of a deep stack are read from
 * the unwind tables, a hundred times faster, until a rule is not plain and LLDB takes over again.
 * Those callers include no frame inferred from a tail call, so LLDB's numbers may run ahead. */
#pragma once

#include "lldb/program/code.h"
#include "lldb/stacks/call_frames.h"

namespace ltui {

class Unwinder {
public:
    struct Caller {
        Address pc;
        Address sp;
        uint32_t inlined_below; /* frames at the same pc that are inlined into this one */
    };

    Unwinder(Inferior &inferior, Modules &modules, Memory &memory, Code &code)
        : inferior_(inferior), modules_(modules), code_(code), tables_(inferior, modules, memory) {}

    /* Empty where the frame is LLDB's to unwind, or there is none. */
    std::optional<Caller> caller(ThreadId thread, uint32_t index);
    /* For a deep caller, LLDB has to unwind every frame before it. */
    lldb::SBFrame frame(ThreadId thread, uint32_t index);
    uint32_t index_of(const lldb::SBFrame &wanted);
    /* Whether LLDB may be asked to step out of that frame. */
    bool can_finish(ThreadId thread, uint32_t index);
    /* Numbers that thread's frames from so many inlined calls further out, and no other's. */
    void hide_inlined(ThreadId thread, uint32_t count) {
        hiding_thread_ = thread;
        hidden_ = count;
    }
    /* The inferior has run, or a command may have changed its registers. */
    void forget() {
        stacks_.clear();
    }

private:
    struct DeepStack {
        uint32_t first = 0; /* the index of `callers[0]` */
        std::vector<Caller> callers;
        std::optional<Footing> next;
        bool is_whole = false;
        std::optional<uint32_t> lldb_index_of_last;
    };

    uint32_t hidden_in(ThreadId thread);
    DeepStack &reach(ThreadId thread, uint32_t index);
    void begin(DeepStack &stack, lldb::SBThread thread);
    uint32_t inlined_calls_at(Address return_address);
    lldb::SBFrame find(ThreadId id, const DeepStack &stack, uint32_t index);

    Inferior &inferior_;
    Modules &modules_;
    Code &code_;
    CallFrames tables_;
    std::map<ThreadId, DeepStack> stacks_;
    std::unordered_map<Address, uint32_t> inlined_calls_;
    uint64_t generation_ = 0;
    ThreadId hiding_thread_ = 0;
    uint32_t hidden_ = 0;
};

bool is_inlined_into_next(const lldb::SBFrame &frame);

} // namespace ltui

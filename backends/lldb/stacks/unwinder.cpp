#include "lldb/stacks/unwinder.h"

#include <lldb/API/SBCompileUnit.h>
#include <lldb/API/SBFunction.h>

namespace ltui {
namespace {

enum {
    LLDB_DEPTH = 256,
    /* A recursion with tail calls shows one among this many frames, and stays with LLDB. */
    TAIL_CALL_SEARCH = 128,
};

/* Unlike `GetPC`, the register is the same in an inlined frame and in the one that holds it. */
Footing footing_of(lldb::SBFrame frame) {
    return {unformatted(frame.FindRegister("pc")).GetValueAsUnsigned(), frame.GetSP(),
            frame.GetFP()};
}

} // namespace

/* Where g++ inlines a coroutine into its ramp, LLDB may make no frame for the ramp. */
bool is_inlined_into_next(const lldb::SBFrame &frame) {
    return frame.IsInlined() &&
           frame.GetThread().GetFrameAtIndex(frame.GetFrameID() + 1).GetCFA() == frame.GetCFA();
}

/* The tables take over where their first step agrees with LLDB's. */
void Unwinder::begin(DeepStack &stack, lldb::SBThread thread) {
    uint32_t first = LLDB_DEPTH;
    while (is_inlined_into_next(thread.GetFrameAtIndex(first - 1))) {
        first++;
    }
    for (uint32_t index = first - TAIL_CALL_SEARCH; index <= first; index++) {
        lldb::SBFrame frame = thread.GetFrameAtIndex(index);
        if (!frame.IsValid() || frame.IsArtificial()) {
            return;
        }
    }
    Footing expected = footing_of(thread.GetFrameAtIndex(first));
    std::optional<Footing> found = tables_.caller_of(footing_of(thread.GetFrameAtIndex(first - 1)));
    if (found && found->pc == expected.pc && found->sp == expected.sp) {
        stack.first = first;
        stack.next = found;
    }
}

uint32_t Unwinder::inlined_calls_at(Address return_address) {
    auto [known, is_new] = inlined_calls_.try_emplace(return_address);
    if (is_new) {
        known->second = code_.levels_at(return_address - 1).size() - 1;
    }
    return known->second;
}

Unwinder::DeepStack &Unwinder::reach(ThreadId thread, uint32_t index) {
    if (std::exchange(generation_, modules_.generation()) != modules_.generation()) {
        inlined_calls_.clear();
        forget();
    }
    auto [known, is_new] = stacks_.try_emplace(thread);
    DeepStack &stack = known->second;
    if (is_new) {
        begin(stack, inferior_.thread(thread));
    }
    while (stack.next && stack.first + stack.callers.size() <= index) {
        Footing frame = *stack.next;
        for (uint32_t below = 0, calls = inlined_calls_at(frame.pc); below <= calls; below++) {
            stack.callers.push_back({frame.pc, frame.sp, below});
        }
        stack.next = tables_.caller_of(frame);
        stack.is_whole = !stack.next && tables_.is_outermost(frame);
    }
    return stack;
}

/* A command may have moved the pc out of those calls. */
uint32_t Unwinder::hidden_in(ThreadId thread) {
    uint32_t count = 0;
    while (thread == hiding_thread_ && count < hidden_ &&
           inferior_.thread(thread).GetFrameAtIndex(count).IsInlined()) {
        count++;
    }
    return count;
}

std::optional<Unwinder::Caller> Unwinder::caller(ThreadId thread, uint32_t index) {
    index += hidden_in(thread);
    if (index < LLDB_DEPTH) {
        return std::nullopt;
    }
    const DeepStack &stack = reach(thread, index);
    bool is_read = index >= stack.first && index - stack.first < stack.callers.size();
    return is_read ? std::optional(stack.callers[index - stack.first]) : std::nullopt;
}

/* LLDB's frame for a caller is the one with its stack pointer, near the same number. */
lldb::SBFrame Unwinder::find(ThreadId id, const DeepStack &stack, uint32_t index) {
    const Caller &wanted = stack.callers[index - stack.first];
    lldb::SBThread thread = inferior_.thread(id);
    auto comes_before = [&](uint32_t at) {
        lldb::SBFrame frame = thread.GetFrameAtIndex(at);
        return frame.IsValid() &&
               (frame.GetSP() < wanted.sp || (frame.GetSP() == wanted.sp && frame.IsArtificial()));
    };
    uint32_t at = index - wanted.inlined_below;
    while (at > stack.first && !comes_before(at - 1)) {
        at--;
    }
    while (comes_before(at)) {
        at++;
    }
    lldb::SBFrame frame = thread.GetFrameAtIndex(at + wanted.inlined_below);
    return frame.GetSP() == wanted.sp && !frame.IsArtificial() ? frame : lldb::SBFrame();
}

lldb::SBFrame Unwinder::frame(ThreadId thread, uint32_t index) {
    index += hidden_in(thread);
    DeepStack *stack = index < LLDB_DEPTH ? nullptr : &reach(thread, index);
    if (!stack || stack->callers.empty() || index < stack->first) {
        return inferior_.thread(thread).GetFrameAtIndex(index);
    }
    uint32_t last = stack->first + stack->callers.size() - 1;
    if (index <= last) {
        return find(thread, *stack, index);
    }
    if (!stack->is_whole && !stack->lldb_index_of_last) {
        if (lldb::SBFrame found = find(thread, *stack, last); found.IsValid()) {
            stack->lldb_index_of_last = found.GetFrameID();
        }
    }
    return stack->lldb_index_of_last
               ? inferior_.thread(thread).GetFrameAtIndex(*stack->lldb_index_of_last + index - last)
               : lldb::SBFrame();
}

uint32_t Unwinder::index_of(const lldb::SBFrame &wanted) {
    ThreadId thread = wanted.GetThread().GetThreadID();
    uint32_t index = wanted.GetFrameID() - std::min(wanted.GetFrameID(), hidden_in(thread));
    /* An invalid frame's number is the largest of all. */
    while (wanted.IsValid() && index > LLDB_DEPTH &&
           frame(thread, index).GetFrameID() > wanted.GetFrameID()) {
        index--;
    }
    return index;
}

/* LLDB then reads the result as C's convention would have it. Rust's differs for all but numbers
 * and thin pointers, and on its enums LLDB writes past a buffer of its own. */
bool Unwinder::can_finish(ThreadId thread, uint32_t index) {
    lldb::SBFrame leaving = frame(thread, index);
    lldb::SBType result = leaving.GetFunction().GetType().GetFunctionReturnType();
    bool is_plain = result.GetTypeFlags() & (lldb::eTypeIsScalar | lldb::eTypeIsPointer) &&
                    result.GetByteSize() <= sizeof(Address);
    return leaving.IsValid() && !leaving.IsInlined() && !leaving.IsArtificial() &&
           (is_plain || leaving.GetCompileUnit().GetLanguage() != lldb::eLanguageTypeRust);
}

} // namespace ltui

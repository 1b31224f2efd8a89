#include "lldb/stacks/frames.h"

#include "program/dwarf/die.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBCompileUnit.h>
#include <lldb/API/SBData.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBType.h>

namespace ltui {
namespace {

enum {
    SEARCH_REACH = 256, /* frames in a row that only LLDB has, or that lie in one function */
};

bool is_same_call(Inferior &inferior, const Frame &own, const lldb::SBFrame &other) {
    uint64_t top = 0;
    if (frame_has_left(&own) || other.IsArtificial()) {
        const Function *function = program_function_at(own.program, own.site);
        return frame_has_left(&own) && other.IsArtificial() && function &&
               function ==
                   program_function_at(
                       own.program, inferior.load_address(other.GetFunction().GetStartAddress()));
    }
    return frame_register(&own, own.program->architecture->stack_pointer, &top) &&
           top == other.GetSP();
}

bool begins_at(Dwarf_Die call, Address pc) {
    FOR_EACH_RANGE(&call, start, end) {
        if (start == pc) {
            return true;
        }
    }
    return false;
}

} // namespace

uint32_t inline_depth(const lldb::SBFrame &frame) {
    uint32_t depth = 0;
    for (lldb::SBBlock block = frame.GetFrameBlock(); block.IsValid(); block = block.GetParent()) {
        depth += block.IsInlined();
    }
    return depth;
}

lldb::SBFrame Frames::frame(ThreadId id, uint32_t index) {
    modules_.share_debug_files();
    lldb::SBThread thread = inferior_.thread(id);
    Alignment &stack = stacks_[id];
    for (Frame own; stack.numbers.size() <= index &&
                    program_frame(inferior_.program, id, stack.numbers.size(), &own);) {
        uint32_t count = 0;
        program_scopes_at(own.program, own.site, &count);
        uint32_t depth = std::max(count, own.scope + 1) - own.scope - 1;
        uint32_t found = UINT32_MAX;
        for (uint32_t i = stack.next; i < stack.next + SEARCH_REACH; i++) {
            lldb::SBFrame other = thread.GetFrameAtIndex(i);
            bool is_same = other.IsValid() && is_same_call(inferior_, own, other);
            found = is_same ? i : found;
            if (is_same ? inline_depth(other) <= depth
                        : !other.IsValid() || found != UINT32_MAX || frame_has_left(&own)) {
                break;
            }
        }
        stack.numbers.push_back(found);
        stack.next = found == UINT32_MAX ? stack.next : found + (depth == 0);
    }
    return index < stack.numbers.size() && stack.numbers[index] != UINT32_MAX
               ? thread.GetFrameAtIndex(stack.numbers[index])
               : lldb::SBFrame();
}

uint32_t Frames::index_of(const lldb::SBFrame &wanted) {
    ThreadId thread = wanted.GetThread().GetThreadID();
    uint32_t index = 0;
    for (Frame next; wanted.IsValid() && program_frame(inferior_.program, thread, index + 1, &next);
         index++) {
        if (lldb::SBFrame found = frame(thread, index);
            found.IsValid() && found.GetFrameID() >= wanted.GetFrameID()) {
            break;
        }
    }
    return index;
}

/* LLDB then reads the result as C's convention would have it. Rust's differs for all but numbers
 * and thin pointers, and on its enums LLDB writes past a buffer of its own. */
bool Frames::can_finish(ThreadId thread, uint32_t index) {
    lldb::SBFrame leaving = frame(thread, index);
    lldb::SBType result = leaving.GetFunction().GetType().GetFunctionReturnType();
    bool is_plain = result.GetTypeFlags() & (lldb::eTypeIsScalar | lldb::eTypeIsPointer) &&
                    result.GetByteSize() <= sizeof(Address);
    return leaving.IsValid() && !leaving.IsInlined() && !leaving.IsArtificial() &&
           (is_plain || leaving.GetCompileUnit().GetLanguage() != lldb::eLanguageTypeRust);
}

void Frames::hide_inlined(ThreadId thread, uint32_t count) {
    hiding_thread_ = thread;
    hidden_ = count;
    forget();
}

/* After a step of its own, LLDB stays out of the calls that begin at the pc. */
uint32_t Frames::unentered_calls(ThreadId thread, Address pc) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(inferior_.program, pc, &count);
    uint32_t hidden = thread == hiding_thread_ ? hidden_ : 0;
    const Module *module = program_module_at(inferior_.program, pc);
    if (count > 1 && !inferior_.withheld.contains(module) &&
        begins_at(scopes->die, pc - module->bias)) {
        hidden += count - 1 -
                  std::min(count - 1, inline_depth(inferior_.thread(thread).GetFrameAtIndex(0)));
    }
    return hidden;
}

bool Frames::read_register(ThreadId thread, const char *name, void *buffer, size_t size) {
    if (g_strcmp0(name, inferior_.program->architecture->call_in_progress) == 0) {
        if (std::optional<int64_t> number = system_calls_.number(thread)) {
            memcpy(buffer, &*number, std::min(size, sizeof *number));
            return true;
        }
    }
    lldb::SBError failure;
    lldb::SBData data =
        unformatted(inferior_.thread(thread).GetFrameAtIndex(0).FindRegister(name)).GetData();
    return data.GetByteSize() >= size && data.ReadRawData(failure, 0, buffer, size) == size;
}

void Frames::forget() {
    stacks_.clear();
    program_forget_stacks(inferior_.program);
}

} // namespace ltui

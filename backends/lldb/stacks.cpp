#include "lldb/stacks.h"

#include "base/error.h"
#include "lldb/function_name.h"

#include <lldb/API/SBFunction.h>
#include <lldb/API/SBInstruction.h>
#include <lldb/API/SBInstructionList.h>
#include <lldb/API/SBSymbol.h>

namespace ltui {
namespace {

enum {
    /* Past this many bytes, a function is shown from the frame's line onward. */
    WHOLE_FUNCTION_LIMIT = 32 * 1024,
    STRETCH_INSTRUCTIONS = 256,
};

/* LLDB makes these up for code that only the unwind tables know. */
bool is_invented(const char *name) {
    return view(name).starts_with("___lldb_unnamed_symbol");
}

/* Where g++ inlines a coroutine into its ramp, LLDB may make no frame for the ramp. */
bool is_inlined_into_next(lldb::SBThread &thread, uint32_t index) {
    lldb::SBFrame frame = thread.GetFrameAtIndex(index);
    return frame.IsInlined() && thread.GetFrameAtIndex(index + 1).GetCFA() == frame.GetCFA();
}

} // namespace

void Stacks::threads(Arena *arena, GArray *threads) {
    for (uint32_t i = 0, count = inferior_.process.GetNumThreads(); i < count; i++) {
        lldb::SBThread thread = inferior_.process.GetThreadAtIndex(i);
        if (thread.IsValid()) {
            append(threads, Thread{thread.GetThreadID(), arena_string(arena, thread.GetName())});
        }
    }
}

NativeFrame Stacks::describe(lldb::SBFrame &frame, Address pc) {
    NativeFrame result = {.pc = pc};
    if (const char *function = frame.GetFunctionName(); !is_invented(function)) {
        result.function = function_full_name(function);
        result.name = function_plain_name(function);
    }
    if (const char *symbol = linkage_name(frame.GetSymbol()); !is_invented(symbol)) {
        result.symbol = symbol;
    }
    if (const Module *module = modules_.find(frame.GetModule())) {
        result.module = module->path;
        result.module_offset = pc - module->bias;
        result.in_system_module = module->is_system;
    }
    result.position = paths_.position(frame.GetLineEntry());
    lldb::SBThread thread = frame.GetThread();
    result.inlined = is_inlined_into_next(thread, frame.GetFrameID());
    const Function *function = frame.IsInlined() ? nullptr : code_.intern(frame.GetFunction());
    if (function && function->declaration.file == result.position.file) {
        result.function_line = function->declaration.line;
    }
    if (frame.IsArtificial()) {
        result.note = "left the stack by a tail call; inferred from the debug info";
    }
    return result;
}

void Stacks::frames(Arena *, ThreadId id, uint32_t first, uint32_t count, GArray *frames) {
    if (std::exchange(generation_, modules_.generation()) != modules_.generation()) {
        callers_.clear();
    }
    lldb::SBThread thread = inferior_.thread(id);
    /* Inlined frames take their pc from the innermost of them, so begin at that one. */
    uint32_t start = first;
    while (start > 0 && is_inlined_into_next(thread, start - 1)) {
        start--;
    }
    Site site = {};
    for (uint32_t index = start; index < uint64_t(first) + count; index++) {
        lldb::SBFrame frame = thread.GetFrameAtIndex(index);
        Address pc = frame.GetPC();
        if (pc == LLDB_INVALID_ADDRESS) {
            return;
        }
        if (site.inlined_below == 0) {
            site = {pc, 0, frame.IsArtificial()};
        }
        NativeFrame result;
        if (index == site.inlined_below) {
            result = describe(frame, site.pc);
        } else if (auto known = callers_.find(site); known != callers_.end()) {
            result = known->second;
        } else {
            result = callers_[site] = describe(frame, site.pc);
        }
        site.inlined_below = result.inlined ? site.inlined_below + 1 : 0;
        result.index = index;
        if (index >= first) {
            append(frames, result);
        }
    }
}

bool Stacks::frame_register(ThreadId thread, uint32_t index, const char *name, uint64_t *value) {
    lldb::SBFrame frame = inferior_.frame(thread, index);
    if (view(name) == "cfa" || view(name) == "sp") {
        *value = view(name) == "cfa" ? frame.GetCFA() : frame.GetSP();
        return *value != LLDB_INVALID_ADDRESS;
    }
    lldb::SBError failure;
    *value = frame.FindRegister(name).GetValueAsUnsigned(failure);
    return failure.Success();
}

bool Stacks::disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                         GError **error) {
    lldb::SBTarget &target = inferior_.target;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(NativeFrame));
    frames(arena, thread, index, 1, found);
    if (found->len == 0) {
        return fail(error, "there is no such frame");
    }
    Address pc = g_array_index(found, NativeFrame, 0).pc;
    lldb::SBSymbol symbol = inferior_.frame(thread, index).GetSymbol();
    lldb::SBInstructionList list;
    if (symbol.GetSize() > 0 && symbol.GetSize() <= WHOLE_FUNCTION_LIMIT) {
        list = symbol.GetInstructions(target);
    } else {
        lldb::SBAddress start = target.ResolveLoadAddress(pc);
        lldb::SBLineEntry line = start.GetLineEntry();
        list = target.ReadInstructions(line.IsValid() ? line.GetStartAddress() : start,
                                       STRETCH_INSTRUCTIONS);
    }
    for (uint32_t i = 0, count = list.GetSize(); i < count; i++) {
        lldb::SBInstruction instruction = list.GetInstructionAtIndex(i);
        lldb::SBAddress place = instruction.GetAddress();
        Address address = inferior_.load_address(place);
        const char *comment = instruction.GetComment(target);
        g_autofree char *text = g_strdup_printf("%-7s %s", instruction.GetMnemonic(target),
                                                instruction.GetOperands(target));
        append(instructions, Instruction{address, arena_string(arena, g_strchomp(text)),
                                         comment && *comment ? comment : nullptr,
                                         paths_.position(place.GetLineEntry()), address == pc});
    }
    return list.GetSize() > 0 || fail(error, "the code at 0x%" PRIx64 " cannot be read", pc);
}

} // namespace ltui

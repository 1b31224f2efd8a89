#include "lldb/stacks/stacks.h"

#include "base/error.h"
#include "lldb/program/function_name.h"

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

constexpr uint32_t FRAME_CONTEXT =
    lldb::eSymbolContextModule | lldb::eSymbolContextFunction | lldb::eSymbolContextSymbol;

/* LLDB makes these up for code that only the unwind tables know. */
bool is_invented(const char *name) {
    return view(name).starts_with("___lldb_unnamed_symbol");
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

NativeFrame Stacks::describe(Address pc, const Code::Level &level, lldb::SBSymbolContext context,
                             bool is_inlined_call) {
    NativeFrame result = {.pc = pc, .position = level.position};
    if (!is_invented(level.full_name)) {
        result.function = function_full_name(level.full_name);
        result.name = function_plain_name(level.full_name);
    }
    if (const char *symbol = linkage_name(context.GetSymbol()); !is_invented(symbol)) {
        result.symbol = symbol;
    }
    if (const Module *module = modules_.find(context.GetModule())) {
        result.module = module->path;
        result.module_offset = pc - module->bias;
        result.in_system_module = module->is_system;
        if (modules_.lacks_code(module)) {
            result.note =
                "its file is missing, so the frames after it are inferred and may lack some";
        }
    }
    const Function *function = is_inlined_call ? nullptr : code_.intern(context.GetFunction());
    if (function && function->declaration.file == result.position.file) {
        result.function_line = function->declaration.line;
    }
    return result;
}

NativeFrame Stacks::describe(lldb::SBFrame &frame, Address pc) {
    NativeFrame result =
        describe(pc, {frame.GetFunctionName(), paths_.position(frame.GetLineEntry())},
                 frame.GetSymbolContext(FRAME_CONTEXT), frame.IsInlined());
    result.inlined = is_inlined_into_next(frame);
    if (frame.IsArtificial()) {
        result.note = "left the stack by a tail call; inferred from the debug info";
    }
    return result;
}

const NativeFrame &Stacks::describe(const Unwinder::Caller &caller) {
    auto [known, is_new] = described_.try_emplace({caller.pc, caller.inlined_below, FROM_TABLES});
    if (is_new) {
        Address call = caller.pc - 1;
        std::vector<Code::Level> levels = code_.levels_at(call);
        bool inlined = caller.inlined_below + 1 < levels.size();
        known->second = describe(
            caller.pc, levels[caller.inlined_below],
            inferior_.target.ResolveLoadAddress(call).GetSymbolContext(FRAME_CONTEXT), inlined);
        known->second.inlined = inlined;
    }
    return known->second;
}

/* `site` is what the frame before it left. Inlined frames take their pc from the innermost. */
std::optional<NativeFrame> Stacks::frame_at(ThreadId thread, uint32_t index, Site &site) {
    if (std::optional<Unwinder::Caller> caller = unwinder_.caller(thread, index)) {
        return describe(*caller);
    }
    lldb::SBFrame frame = unwinder_.frame(thread, index);
    /* Around a hidden inlined call, `GetPC` is where that call begins. */
    Address pc = index == 0 && frame.IsValid() && frame.GetFrameID() > 0
                     ? unformatted(frame.FindRegister("pc")).GetValueAsUnsigned()
                     : frame.GetPC();
    if (pc == LLDB_INVALID_ADDRESS) {
        return std::nullopt;
    }
    if (site.inlined_below == 0) {
        site = {pc, 0, frame.IsArtificial() ? FROM_TAIL_CALL : FROM_LLDB};
    }
    NativeFrame result;
    if (index == site.inlined_below) {
        result = describe(frame, site.pc);
    } else if (auto known = described_.find(site); known != described_.end()) {
        result = known->second;
    } else {
        result = described_[site] = describe(frame, site.pc);
    }
    site.inlined_below = result.inlined ? site.inlined_below + 1 : 0;
    return result;
}

void Stacks::frames(Arena *, ThreadId thread, uint32_t first, uint32_t count, GArray *frames) {
    if (std::exchange(generation_, modules_.generation()) != modules_.generation()) {
        described_.clear();
    }
    uint32_t start = first;
    while (start > 0 && !unwinder_.caller(thread, start - 1) &&
           is_inlined_into_next(unwinder_.frame(thread, start - 1))) {
        start--;
    }
    Site site = {};
    for (uint32_t index = start; index < uint64_t(first) + count; index++) {
        std::optional<NativeFrame> frame = frame_at(thread, index, site);
        if (!frame) {
            return;
        }
        frame->index = index;
        if (index >= first) {
            append(frames, *frame);
        }
    }
}

bool Stacks::frame_register(ThreadId thread, uint32_t index, const char *name, uint64_t *value) {
    lldb::SBFrame frame = unwinder_.frame(thread, index);
    if (view(name) == "cfa" || view(name) == "sp") {
        *value = view(name) == "cfa" ? frame.GetCFA() : frame.GetSP();
        return *value != LLDB_INVALID_ADDRESS;
    }
    lldb::SBError failure;
    *value = unformatted(frame.FindRegister(name)).GetValueAsUnsigned(failure);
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
    lldb::SBSymbol symbol = unwinder_.caller(thread, index)
                                ? target.ResolveLoadAddress(pc - 1).GetSymbol()
                                : unwinder_.frame(thread, index).GetSymbol();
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

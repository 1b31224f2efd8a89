#include "lldb/stacks/stacks.h"

#include "base/error.h"
#include "program/demangle.h"
#include "program/stacks/stack.h"

#include <lldb/API/SBFunction.h>
#include <lldb/API/SBInstruction.h>
#include <lldb/API/SBInstructionList.h>

namespace ltui {
namespace {

enum {
    /* Past this many bytes, a function is shown from the frame's line onward. */
    WHOLE_FUNCTION_LIMIT = 32 * 1024,
    EXCERPT_INSTRUCTIONS = 256,
};

/* LLDB may not have been given the debug file that names a call's target. */
const char *comment_on(Inferior &inferior, lldb::SBInstruction &instruction, Arena *arena) {
    const char *comment = instruction.GetComment(inferior.target);
    Address goal = instruction.DoesBranch()
                       ? g_ascii_strtoull(instruction.GetOperands(inferior.target), nullptr, 16)
                       : 0;
    const Symbol *symbol = program_symbol_at(inferior.program, goal);
    if (!symbol || symbol->is_stub || !inferior.withheld.contains(symbol->module)) {
        return comment;
    }
    g_autofree char *name = demangled_name(symbol->name);
    return goal == symbol->start ? arena_string(arena, name)
                                 : arena_printf(arena, "%s + %" PRIu64, name, goal - symbol->start);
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

bool Stacks::disassemble(Arena *arena, ThreadId thread, uint32_t index, GArray *instructions,
                         GError **error) {
    lldb::SBTarget &target = inferior_.target;
    Frame frame;
    if (!program_frame(inferior_.program, thread, index, &frame)) {
        return fail(error, "there is no such frame");
    }
    Address pc = frame_has_left(&frame) ? frame.site + 1 : frame.registers.pc;
    const Symbol *symbol = program_symbol_at(inferior_.program, frame.site);
    lldb::SBInstructionList list;
    if (symbol && symbol->size > 0 && symbol->size <= WHOLE_FUNCTION_LIMIT) {
        std::vector<uint8_t> code(symbol->size);
        code.resize(program_read(inferior_.program, symbol->start, code.data(), code.size()));
        list = target.GetInstructions(target.ResolveLoadAddress(symbol->start), code.data(),
                                      code.size());
    } else {
        lldb::SBAddress start = target.ResolveLoadAddress(pc);
        lldb::SBLineEntry line = start.GetLineEntry();
        list = target.ReadInstructions(line.IsValid() ? line.GetStartAddress() : start,
                                       EXCERPT_INSTRUCTIONS);
    }
    for (uint32_t i = 0, count = list.GetSize(); i < count; i++) {
        lldb::SBInstruction instruction = list.GetInstructionAtIndex(i);
        lldb::SBAddress place = instruction.GetAddress();
        Address address = inferior_.load_address(place);
        uint32_t levels = 0;
        const Scope *scopes = program_scopes_at(inferior_.program, address, &levels);
        const char *comment = comment_on(inferior_, instruction, arena);
        g_autofree char *text = g_strdup_printf("%-7s %s", instruction.GetMnemonic(target),
                                                instruction.GetOperands(target));
        append(instructions, Instruction{address, arena_string(arena, g_strchomp(text)),
                                         comment && *comment ? comment : nullptr,
                                         levels ? scopes->position : Position{}, address == pc});
    }
    return list.GetSize() > 0 || fail(error, "the code at 0x%" PRIx64 " cannot be read", pc);
}

} // namespace ltui

/* The values that only LLDB can give: results of its compiler, registers, and what users' own
 * formatters make. Each becomes a `Value` where the program has its type. */
#pragma once

#include "lldb/program/memory.h"
#include "lldb/stacks/frames.h"
#include "lldb/values/user_formatters.h"
#include "program/values/inspector.h"

#include <vector>

namespace ltui {

class Variables {
public:
    Variables(Inferior &inferior, Modules &modules, Frames &frames, Memory &memory)
        : inferior_(inferior), frames_(frames), memory_(memory), formatters_(inferior, modules) {}

    NamedValue evaluate(Arena *arena, ThreadId thread, uint32_t frame, const char *expression);
    void children(Arena *arena, uint64_t handle, uint32_t first, uint32_t count, GArray *children);
    bool write(const Value *place, const void *bytes, size_t size, GError **error);
    bool registers(Arena *arena, ThreadId thread, uint32_t frame, GArray *registers,
                   GError **error);
    bool format(const ValueReader *reader, const Value *value, NamedValue *shown);

    /* "returned 42", after a step out of a function that has a value; else NULL. */
    const char *returned(Arena *arena, ThreadId thread);
    /* NULL where the program has no such type. */
    const Type *convert(Arena *arena, lldb::SBType type);

    /* The inferior runs on, and every handle ends. */
    void forget();
    /* A command may have changed the formatters. */
    void note_command() {
        formatters_.forget();
    }

private:
    NamedValue present(Arena *arena, lldb::SBValue value);
    NamedValue present_as_text(Arena *arena, lldb::SBValue value);

    Inferior &inferior_;
    Frames &frames_;
    Memory &memory_;
    UserFormatters formatters_;
    std::vector<lldb::SBValue> shown_;
    uint64_t first_handle_ =
        FIRST_TARGET_HANDLE; /* never used twice, so that a stale one finds nothing */
};

} // namespace ltui

/* The inferior's objects as decoders read them: a type and a place, with no formatter between. */
#pragma once

#include "lldb/program/types.h"
#include "lldb/stacks/unwinder.h"

namespace ltui {

class Values {
public:
    Values(Inferior &inferior, Unwinder &unwinder, Types &types, Memory &memory)
        : inferior_(inferior), unwinder_(unwinder), types_(types), memory_(memory) {}

    Value frame_variable(Arena *arena, ThreadId thread, uint32_t frame, const char *name);
    void frame_variables(Arena *arena, ThreadId thread, uint32_t frame, GArray *values);
    Value global_variable(Arena *arena, const char *name);
    Value dynamic(Value value);

    /* The way back, for LLDB's formatters. */
    lldb::SBValue handle(const char *name, Value value);

private:
    /* What one virtual table says of the objects that point to it. */
    struct Whole {
        const Type *type;
        int64_t offset;
    };

    Value plain(Arena *arena, lldb::SBValue value, const char *name);
    uint64_t bit_field(Value value);

    Inferior &inferior_;
    Unwinder &unwinder_;
    Types &types_;
    Memory &memory_;
    std::map<std::pair<const Type *, Address>, Whole> wholes_;
};

/* Why LLDB has no value, in ltui's words; empty if it has one. */
std::string unavailability(lldb::SBValue &value);

} // namespace ltui

/* Values as the user sees them, through LLDB's formatters. */
#pragma once

#include "lldb/values/values.h"

namespace ltui {

class Variables {
public:
    Variables(Inferior &inferior, Unwinder &unwinder, Types &types, Values &values, Memory &memory)
        : inferior_(inferior), unwinder_(unwinder), types_(types), values_(values),
          memory_(memory) {}

    bool of_frame(Arena *arena, ThreadId thread, uint32_t index, GArray *variables, GError **error);
    void children(Arena *arena, uint64_t handle, uint32_t first, uint32_t count, GArray *variables);
    Variable evaluate(Arena *arena, ThreadId thread, uint32_t frame, const char *expression);
    bool assign(uint64_t handle, const char *text, GError **error);
    Variable describe(Arena *arena, const char *name, Value value);
    /* "returned 42", after a step out of a function that has a value; else NULL. */
    const char *returned(Arena *arena, ThreadId thread);
    bool registers(Arena *arena, ThreadId thread, uint32_t frame, GArray *registers,
                   GError **error);

    /* The inferior runs on, and every handle ends. */
    void forget();

private:
    Variable present(Arena *arena, const char *name, lldb::SBValue value);
    lldb::SBValue find(uint64_t handle) const;

    Inferior &inferior_;
    Unwinder &unwinder_;
    Types &types_;
    Values &values_;
    Memory &memory_;
    std::vector<lldb::SBValue> shown_;
    uint64_t first_handle_ = 1; /* never used twice, so that a stale one finds nothing */
};

/* Whether the compiler may put right what it takes for a slip, such as a misspelt name. */
enum class Corrections {
    ALLOWED,
    NONE
};

/* A path through variables is read from memory; anything else is compiled, and may call code. */
lldb::SBValue evaluate_in(lldb::SBFrame frame, const char *written,
                          Corrections corrections = Corrections::ALLOWED);

} // namespace ltui

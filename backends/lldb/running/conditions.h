/* A breakpoint's condition: whether it can be evaluated, and what it comes to at a hit. */
#pragma once

#include "lldb/engine/inferior.h"

namespace ltui {

/* What LLDB is given. It keeps that compiled, and so passes the false hits quickly, but it also
 * stops for errors and in mid-step. So each of its stops is put to `evaluate_condition`. */
std::string condition_filter(const std::string &condition);

struct ConditionResult {
    bool holds;
    std::string error; /* why it has no value; it then holds */
};
ConditionResult evaluate_condition(const lldb::SBFrame &frame, const std::string &condition);

/* Why the condition can have no value at that address; empty unless that is certain. */
std::string condition_fault(lldb::SBTarget &target, const lldb::SBAddress &place,
                            const std::string &condition);

} // namespace ltui

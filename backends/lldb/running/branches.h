/* Where machine code can go next. LLDB's disassembler finds the instructions, since a breakpoint in
 * the middle of one would change the program. */
#pragma once

#include "lldb/engine/inferior.h"
#include "model/branch.h"

#include <span>

namespace ltui {

class Branches {
public:
    explicit Branches(Inferior &inferior) : inferior_(inferior) {}

    void read(Address start, GArray *instructions);

private:
    void decode_x86(std::span<const uint8_t> bytes, Branch &branch);
    Address linked_function(Address slot);

    Inferior &inferior_;
};

} // namespace ltui

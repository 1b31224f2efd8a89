/* An instruction that only loads a register, as most lines begin with. Doing its work by hand takes
 * a thread past a breakpoint there without a step, which costs as much as the hit itself. */
#pragma once

#include "program/program.h"

#include <optional>
#include <string>

namespace ltui {

struct SimpleMove {
    Address address;
    std::string code;
    const char *target;
    const char *base; /* added to `number`; may be NULL */
    uint64_t number;
    bool loads; /* the sum is an address */
    size_t size;

    /* Empty for any other instruction. Doing one of these twice is the same as doing it once. */
    static std::optional<SimpleMove> at(Program *program, Address address);
    /* For the target. Empty where the code has changed, or a load is not from near the top of
     * `stack`. */
    std::optional<uint64_t> result(Program *program, uint64_t base_value, Address stack) const;
};

} // namespace ltui

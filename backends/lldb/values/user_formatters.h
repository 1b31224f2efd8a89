/* Finds the types for which the user has given LLDB a formatter, in an init file or the console.
 * LLDB's own serve the C++ library of a 32-bit program, whose layouts ltui does not know. */
#pragma once

#include "lldb/program/modules.h"
#include "program/values/value.h"

#include <lldb/API/SBTypeCategory.h>

#include <optional>
#include <unordered_map>
#include <vector>

namespace ltui {

class UserFormatters {
public:
    UserFormatters(Inferior &inferior, Modules &modules) : inferior_(inferior), modules_(modules) {}

    /* The value as LLDB has it; invalid where no formatter of the user's applies. */
    lldb::SBValue apply(const ValueReader *reader, Value value);
    void forget() {
        categories_.reset();
        types_.clear();
    }

private:
    const std::vector<lldb::SBTypeCategory> &categories();
    bool is_users(lldb::SBValue value);

    Inferior &inferior_;
    Modules &modules_;
    std::optional<std::vector<lldb::SBTypeCategory>> categories_;
    /* By the interned name; invalid where the user has nothing for it. */
    std::unordered_map<const char *, lldb::SBType> types_;
};

} // namespace ltui

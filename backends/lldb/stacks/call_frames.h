/* From a frame to its caller by a module's unwind table, where the table's rule is a plain one. */
#pragma once

#include "lldb/program/memory.h"

#include <elfutils/libdw.h>

namespace ltui {

/* All that a plain rule needs of a frame that has made a call, on x86-64. */
struct Footing {
    Address pc;
    Address sp;
    Address fp;
};

class CallFrames {
public:
    CallFrames(Inferior &inferior, Modules &modules, Memory &memory)
        : inferior_(inferior), modules_(modules), memory_(memory) {}

    /* Empty unless both the frame and its caller have plain rules, and the stack grows outward. */
    std::optional<Footing> caller_of(const Footing &frame);
    /* Whether the table says that nothing called this frame. */
    bool is_outermost(const Footing &frame);

private:
    /* Offsets are from the canonical frame address, which is the caller's `sp`. */
    struct Rule {
        bool counts_from_fp = false;
        int64_t frame_size = 0;
        std::optional<int64_t> return_address; /* empty in the outermost frame */
        std::optional<int64_t> saved_fp;       /* empty where it is unchanged */
    };
    struct Table {
        std::shared_ptr<Elf> file;
        std::shared_ptr<Dwarf_CFI> rules; /* null where the file cannot be trusted */
    };

    static std::optional<Rule> plain_rule(Dwarf_Frame *frame);
    const std::optional<Rule> &rule_at(Address return_address);
    Dwarf_CFI *table_of(const Module *module);

    Inferior &inferior_;
    Modules &modules_;
    Memory &memory_;
    std::map<const Module *, Table> tables_;
    std::unordered_map<Address, std::optional<Rule>> rules_;
    uint64_t generation_ = 0;
};

} // namespace ltui

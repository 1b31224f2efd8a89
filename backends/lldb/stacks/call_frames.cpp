#include "lldb/stacks/call_frames.h"

#include <dwarf.h>

namespace ltui {
namespace {

/* As the x86-64 ABI numbers them. */
enum {
    DWARF_RBP = 6,
    DWARF_RSP = 7,
};

struct Whereabouts {
    enum {
        UNCHANGED,
        LOST,
        SAVED,
        COMPUTED,
    } kind;
    int64_t offset;
};

Whereabouts whereabouts(Dwarf_Frame *frame, int register_number) {
    Dwarf_Op room[3];
    Dwarf_Op *steps = nullptr;
    size_t count = 0;
    if (dwarf_frame_register(frame, register_number, room, &steps, &count) != 0) {
        return {Whereabouts::COMPUTED};
    }
    if (count == 0) {
        return {steps ? Whereabouts::LOST : Whereabouts::UNCHANGED};
    }
    if (count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst) {
        return {Whereabouts::SAVED, int64_t(steps[1].number)};
    }
    return {Whereabouts::COMPUTED};
}

} // namespace

std::optional<CallFrames::Rule> CallFrames::plain_rule(Dwarf_Frame *frame) {
    bool is_signal = false;
    Whereabouts pc = whereabouts(frame, dwarf_frame_info(frame, nullptr, nullptr, &is_signal));
    Whereabouts fp = whereabouts(frame, DWARF_RBP);
    if (pc.kind == Whereabouts::LOST) {
        return Rule{};
    }
    Dwarf_Op *base = nullptr;
    size_t count = 0;
    if (is_signal || pc.kind != Whereabouts::SAVED ||
        (fp.kind != Whereabouts::SAVED && fp.kind != Whereabouts::UNCHANGED) ||
        dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        (base->number != DWARF_RBP && base->number != DWARF_RSP)) {
        return std::nullopt;
    }
    return Rule{base->number == DWARF_RBP, int64_t(base->number2), pc.offset,
                fp.kind == Whereabouts::SAVED ? std::optional(fp.offset) : std::nullopt};
}

Dwarf_CFI *CallFrames::table_of(const Module *module) {
    auto [known, is_new] = tables_.try_emplace(module);
    Table &table = known->second;
    if (is_new) {
        table.file = {elf_file_open(module->file), elf_end};
        table.rules = {dwarf_getcfi_elf(table.file.get()), dwarf_cfi_end};
    }
    return table.rules.get();
}

const std::optional<CallFrames::Rule> &CallFrames::rule_at(Address return_address) {
    if (std::exchange(generation_, modules_.generation()) != modules_.generation()) {
        rules_.clear();
    }
    auto [known, is_new] = rules_.try_emplace(return_address);
    if (is_new && view(inferior_.target.GetTriple()).starts_with("x86_64")) {
        Address call = return_address - 1;
        const Module *module = modules_.find(inferior_.target.ResolveLoadAddress(call).GetModule());
        Dwarf_Frame *frame = nullptr;
        if (module && dwarf_cfi_addrframe(table_of(module), call - module->bias, &frame) == 0) {
            known->second = plain_rule(frame);
            free(frame);
        }
    }
    return known->second;
}

bool CallFrames::is_outermost(const Footing &frame) {
    const std::optional<Rule> &rule = rule_at(frame.pc);
    return rule && !rule->return_address;
}

std::optional<Footing> CallFrames::caller_of(const Footing &frame) {
    const std::optional<Rule> &rule = rule_at(frame.pc);
    if (!rule || !rule->return_address) {
        return std::nullopt;
    }
    Footing caller = {0, (rule->counts_from_fp ? frame.fp : frame.sp) + rule->frame_size, frame.fp};
    auto load = [&](int64_t offset, Address &word) {
        return memory_.read(caller.sp + offset, &word, sizeof word) == sizeof word;
    };
    bool is_sound = caller.sp > frame.sp && load(*rule->return_address, caller.pc) &&
                    (!rule->saved_fp || load(*rule->saved_fp, caller.fp)) && rule_at(caller.pc);
    return is_sound ? std::optional(caller) : std::nullopt;
}

} // namespace ltui

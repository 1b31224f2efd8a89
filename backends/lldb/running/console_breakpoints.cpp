/* The side of `Breakpoints` that faces the console, which makes and changes them too. */
#include "lldb/running/breakpoints.h"

#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBBreakpointName.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBStructuredData.h>

namespace ltui {

void Breakpoints::hide(lldb::SBBreakpoint &breakpoint) {
    constexpr const char *own = "ltui";
    if (lldb::SBBreakpointName name(inferior_.target, own); name.GetAllowList()) {
        name.SetAllowList(false);
        name.SetAllowDelete(false);
        name.SetAllowDisable(false);
    }
    breakpoint.AddName(own);
}

void Breakpoints::label(TargetBreakpointId id, uint32_t number) {
    if (auto found = records_.find(id); found != records_.end()) {
        if (number == 0) {
            hide(found->second.breakpoint);
        }
        found->second.number = number;
        last_number_ = std::max(last_number_, number);
    }
}

lldb::SBBreakpoint Breakpoints::create(const Record &record) {
    lldb::SBTarget &target = inferior_.target;
    if (record.kind == BREAK_AT_LINE) {
        g_autofree char *built =
            source_map_as_built(&inferior_.options().source_map, record.subject.c_str());
        return target.BreakpointCreateByLocation(lldb::SBFileSpec(built, false), record.line);
    }
    return record.kind == BREAK_AT_FUNCTION
               ? target.BreakpointCreateByName(record.subject.c_str())
               : target.BreakpointCreateForException(lldb::eLanguageTypeC_plus_plus, false, true);
}

void Breakpoints::show_places() {
    for (auto &[id, record] : records_) {
        if (record.is_located && record.number && !record.breakpoint.IsValid()) {
            progress_report(inferior_.setup.progress, "LLDB is indexing the program", 0, 0);
            record.breakpoint = create(record);
            record.is_shown = true;
            by_breakpoint_[record.breakpoint.GetID()] = id;
            place(id, record, record.wanted);
        }
    }
}

int Breakpoints::lldb_number(uint32_t number, bool is_watchpoint) {
    for (auto &[id, record] : records_) {
        if (record.number == number && (record.kind == BREAK_ON_WRITE) == is_watchpoint) {
            return is_watchpoint ? record.watchpoint.GetID() : record.breakpoint.GetID();
        }
    }
    return 0;
}

uint32_t Breakpoints::user_number(int lldb_number, bool is_watchpoint) const {
    auto number_in = [&](const auto &ids) {
        auto found = ids.find(lldb_number);
        return found != ids.end() ? records_.at(found->second).number : 0;
    };
    return is_watchpoint ? number_in(by_watchpoint_) : number_in(by_breakpoint_);
}

bool Breakpoints::has_numbered() const {
    return std::ranges::any_of(
        records_, [](const auto &pair) { return pair.second.number && !pair.second.disabled; });
}

void Breakpoints::adopt(lldb::SBBreakpoint breakpoint) {
    Record record = {.kind = BREAK_AT_FUNCTION, .number = ++last_number_, .breakpoint = breakpoint};
    lldb::SBStructuredData resolver = breakpoint.SerializeToStructuredData()
                                          .GetValueForKey("Breakpoint")
                                          .GetValueForKey("BKPTResolver");
    lldb::SBStructuredData options = resolver.GetValueForKey("Options");
    char subject[PATH_MAX] = "";
    if (options.GetValueForKey("FileName").GetStringValue(subject, sizeof subject)) {
        record.kind = BREAK_AT_LINE;
        record.subject = subject;
        record.line = options.GetValueForKey("LineNumber").GetUnsignedIntegerValue();
    } else if (options.GetValueForKey("SymbolNames")
                   .GetItemAtIndex(0)
                   .GetStringValue(subject, sizeof subject)) {
        record.subject = subject;
    } else if (!resolver.IsValid()) { /* LLDB can write out every other kind */
        record.kind = BREAK_ON_THROW;
    } else {
        record.kind = BREAK_AT_ADDRESS;
        record.address = breakpoint.GetLocationAtIndex(0).GetLoadAddress();
    }
    add(std::move(record));
}

void Breakpoints::adopt(lldb::SBWatchpoint watchpoint) {
    Record record = {.kind = BREAK_ON_WRITE,
                     .subject = std::string(view(watchpoint.GetWatchSpec())),
                     .number = ++last_number_,
                     .watchpoint = watchpoint,
                     .arena = {arena_new(), arena_unref}};
    record.watched = value_at(variables_.convert(record.arena.get(), watchpoint.GetType()),
                              watchpoint.GetWatchAddress());
    note_value(record);
    add(std::move(record));
}

void Breakpoints::show_conditions() {
    shows_conditions_ = true;
    for (auto &[id, record] : records_) {
        if (!record.condition.empty()) {
            record.watchpoint.SetCondition(record.condition.c_str());
            record.breakpoint.SetCondition(record.condition.c_str());
        }
    }
}

void Breakpoints::follow_console() {
    lldb::SBTarget &target = inferior_.target;
    for (uint32_t i = 0, count = target.GetNumBreakpoints(); i < count; i++) {
        if (lldb::SBBreakpoint made = target.GetBreakpointAtIndex(i);
            !by_breakpoint_.contains(made.GetID()) && made != entry_) {
            adopt(made);
        }
    }
    for (uint32_t i = 0, count = target.GetNumWatchpoints(); i < count; i++) {
        if (lldb::SBWatchpoint made = target.GetWatchpointAtIndex(i);
            !by_watchpoint_.contains(made.GetID())) {
            adopt(made);
        }
    }
    std::vector<TargetBreakpointId> deleted;
    for (auto &[id, record] : records_) {
        bool watches = record.kind == BREAK_ON_WRITE;
        if (record.is_located && !record.is_shown) {
            continue;
        }
        if (watches ? !target.FindWatchpointByID(record.watchpoint.GetID()).IsValid()
                    : !record.breakpoint.IsValid()) {
            deleted.push_back(id);
            continue;
        }
        std::string_view given =
            view(watches ? record.watchpoint.GetCondition() : record.breakpoint.GetCondition());
        record.condition = shows_conditions_ || !given.empty() ? given : record.condition;
        record.watchpoint.SetCondition(nullptr);
        record.breakpoint.SetCondition("");
        record.disabled = watches ? !record.watchpoint.IsEnabled() : !record.breakpoint.IsEnabled();
        if (!record.extras.empty()) {
            apply(record);
        }
    }
    shows_conditions_ = false;
    filter_.forget();
    for (TargetBreakpointId id : deleted) {
        remove(id);
    }
}

void Breakpoints::list(Arena *arena, GArray *list) {
    follow_console();
    auto text = [&](const std::string &string) {
        return string.empty() ? nullptr : arena_string(arena, string.c_str());
    };
    for (const auto &[id, record] : records_) {
        append(list, TargetBreakpoint{id,
                                      {.kind = record.kind,
                                       .subject = text(record.subject),
                                       .line = record.line,
                                       .address = record.address,
                                       .condition = text(record.condition),
                                       .disabled = record.disabled}});
    }
}

} // namespace ltui

#include "lldb/running/breakpoints.h"

#include "base/error.h"
#include "lldb/values/variables.h"

#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBStream.h>
#include <set>

namespace ltui {
namespace {

enum {
    SCOPE_SEARCH_LIMIT = 10 * 1000, /* frames looked through for that of a watched local */
};

Address function_of(lldb::SBFrame &frame) {
    return frame.GetFunction().GetStartAddress().GetFileAddress();
}

} // namespace

lldb::SBBreakpoint Breakpoints::create_at_line(const char *file, uint32_t line) {
    lldb::SBTarget &target = inferior_.target;
    std::string built = paths_.as_built(file);
    return target.BreakpointCreateByLocation(lldb::SBFileSpec(built.c_str(), false), line);
}

lldb::SBBreakpoint Breakpoints::create(const BreakpointSpec &spec) {
    lldb::SBTarget &target = inferior_.target;
    switch (spec.kind) {
    case BREAK_AT_LINE:
        return create_at_line(spec.subject, spec.line);
    case BREAK_AT_FUNCTION:
        return target.BreakpointCreateByName(spec.subject);
    case BREAK_AT_ADDRESS:
        return target.BreakpointCreateByAddress(spec.address);
    default:
        return target.BreakpointCreateForException(lldb::eLanguageTypeC_plus_plus, false, true);
    }
}

bool Breakpoints::watch(Record &record, const Motion *scope, GError **error) {
    const char *subject = record.subject.c_str();
    inferior_.engine.load_formatters();
    lldb::SBFrame frame = scope && scope->thread
                              ? unwinder_.frame(scope->thread, scope->frame)
                              : inferior_.process.GetSelectedThread().GetFrameAtIndex(0);
    lldb::SBValue value = frame.IsValid() ? evaluate_in(frame, subject)
                                          : inferior_.target.FindFirstGlobalVariable(subject);
    if (value.GetType().IsReferenceType()) {
        value = value.Dereference();
    }
    if (std::string cause = unavailability(value); !cause.empty()) {
        return fail(error, "cannot watch %s: %s", subject, cause.c_str());
    }
    lldb::SBError failure;
    record.watchpoint = value.Watch(true, false, true, failure);
    if (!record.watchpoint.IsValid()) {
        return fail(error, "cannot watch %s: %s", subject,
                    value.GetLoadAddress() == LLDB_INVALID_ADDRESS
                        ? "it is not in memory"
                        : "it is too large, or the processor's watchpoints are all in use");
    }
    /* A leaf function keeps its locals below the stack pointer. */
    constexpr Address red_zone = 128;
    Address address = value.GetLoadAddress();
    if (frame.IsValid() && address >= frame.GetSP() - red_zone && address < frame.GetCFA()) {
        record.scope_thread = frame.GetThread().GetThreadID();
        record.scope_cfa = frame.GetCFA();
        record.scope_function = function_of(frame);
    }
    return true;
}

bool Breakpoints::has_left_scope(const Record &record) {
    if (record.scope_thread == 0) {
        return false;
    }
    lldb::SBThread thread = inferior_.thread(record.scope_thread);
    for (uint32_t i = 0; i < SCOPE_SEARCH_LIMIT; i++) {
        lldb::SBFrame frame = thread.GetFrameAtIndex(i);
        if (!frame.IsValid()) {
            return true;
        }
        if (frame.GetCFA() == record.scope_cfa) {
            return function_of(frame) != record.scope_function;
        }
    }
    return false;
}

TargetBreakpointId Breakpoints::add(Record record) {
    last_id_++;
    if (record.kind == BREAK_ON_WRITE) {
        by_watchpoint_[record.watchpoint.GetID()] = last_id_;
    } else {
        by_breakpoint_[record.breakpoint.GetID()] = last_id_;
    }
    records_.emplace(last_id_, std::move(record));
    return last_id_;
}

TargetBreakpointId Breakpoints::insert(const BreakpointSpec *spec, const Motion *scope,
                                       GError **error) {
    if (inferior_.options().entry == ENTRY_CORE) {
        return fail(error, "a core file cannot run, so it has no breakpoints");
    }
    inferior_.engine.forget_abandon();
    Record record = {spec->kind, std::string(view(spec->subject)), spec->line, spec->address};
    if (spec->kind == BREAK_ON_WRITE) {
        if (!watch(record, scope, error)) {
            return 0;
        }
    } else if (record.breakpoint = create(*spec); !record.breakpoint.IsValid()) {
        return fail(error, "LLDB cannot set a breakpoint there");
    }
    TargetBreakpointId id = add(std::move(record));
    if (spec->condition || spec->disabled) {
        update(id, spec);
    }
    return id;
}

void Breakpoints::apply(Record &record) {
    const char *condition = record.condition.c_str();
    if (*condition) {
        inferior_.engine.load_formatters();
    }
    if (record.kind == BREAK_ON_WRITE) {
        record.watchpoint.SetCondition(condition);
        record.watchpoint.SetEnabled(!record.disabled);
        return;
    }
    record.breakpoint.SetCondition(condition);
    record.breakpoint.SetEnabled(!record.disabled);
    for (auto &[address, extra] : record.extras) {
        extra.SetCondition(condition);
        extra.SetEnabled(!record.disabled);
    }
}

void Breakpoints::update(TargetBreakpointId id, const BreakpointSpec *spec) {
    if (auto found = records_.find(id); found != records_.end()) {
        found->second.condition = view(spec->condition);
        found->second.disabled = spec->disabled;
        apply(found->second);
    }
}

void Breakpoints::drop(lldb::SBBreakpoint &breakpoint) {
    by_breakpoint_.erase(breakpoint.GetID());
    inferior_.target.BreakpointDelete(breakpoint.GetID());
}

void Breakpoints::remove(TargetBreakpointId id) {
    auto node = records_.extract(id);
    if (!node) {
        return;
    }
    Record &record = node.mapped();
    if (record.kind == BREAK_ON_WRITE) {
        std::erase_if(by_watchpoint_, [&](const auto &pair) { return pair.second == id; });
        inferior_.target.DeleteWatchpoint(record.watchpoint.GetID());
        return;
    }
    drop(record.breakpoint);
    for (auto &[address, extra] : record.extras) {
        drop(extra);
    }
}

Position Breakpoints::addresses(Arena *, TargetBreakpointId id, GArray *addresses) {
    auto found = records_.find(id);
    if (found == records_.end()) {
        return {};
    }
    Record &record = found->second;
    if (record.kind == BREAK_ON_WRITE) {
        append(addresses, Address{record.watchpoint.GetWatchAddress()});
        return {};
    }
    Position first = {};
    for (size_t i = 0, count = record.breakpoint.GetNumLocations(); i < count; i++) {
        lldb::SBBreakpointLocation location = record.breakpoint.GetLocationAtIndex(i);
        if (Address address = location.GetLoadAddress(); address != LLDB_INVALID_ADDRESS) {
            append(addresses, address);
            first = first.line ? first : paths_.position(location.GetAddress().GetLineEntry());
        }
    }
    return first;
}

void Breakpoints::move(TargetBreakpointId id, const Address *addresses, size_t count) {
    auto found = records_.find(id);
    if (found == records_.end() || found->second.kind == BREAK_ON_WRITE) {
        return;
    }
    Record &record = found->second;
    std::set<Address> wanted(addresses, addresses + count);
    for (size_t i = 0, known = record.breakpoint.GetNumLocations(); i < known; i++) {
        lldb::SBBreakpointLocation location = record.breakpoint.GetLocationAtIndex(i);
        location.SetEnabled(wanted.erase(location.GetLoadAddress()) > 0);
    }
    for (auto extra = record.extras.begin(); extra != record.extras.end();) {
        if (wanted.erase(extra->first) > 0) {
            ++extra;
        } else {
            drop(extra->second);
            extra = record.extras.erase(extra);
        }
    }
    for (Address address : wanted) {
        record.extras[address] = inferior_.target.BreakpointCreateByAddress(address);
        by_breakpoint_[record.extras[address].GetID()] = id;
    }
    apply(record);
}

/* As in LLDB, a condition that cannot be evaluated stops the program. */
bool Breakpoints::condition_holds(const Record &record, lldb::SBThread &thread) {
    if (record.condition.empty()) {
        return true;
    }
    return evaluate_in(thread.GetFrameAtIndex(0), record.condition.c_str()).GetValueAsUnsigned(1);
}

/* LLDB stops for a mistaken condition as for a true one, and tells only its own terminal why. */
void Breakpoints::check_condition(Record &record, lldb::SBThread &thread) {
    const char *condition = record.condition.c_str();
    if (record.condition.empty() || record.condition == record.faulty_condition) {
        return;
    }
    /* Inside sizeof it is compiled, but its effects do not happen a second time. */
    bool may_have_effects = matches(R"(\+\+|--|[^=!<>]=[^=]|<<=|>>=|\w\s*\()", condition);
    std::string trial = may_have_effects ? "sizeof(!(" + record.condition + "))" : record.condition;
    lldb::SBValue result = evaluate_in(thread.GetFrameAtIndex(0), trial.c_str());
    if (std::string cause = unavailability(result); !cause.empty()) {
        record.faulty_condition = record.condition;
        inferior_.warn("the condition '%s' cannot be evaluated, so it counts as true: %s",
                       condition, cause.c_str());
    }
}

std::vector<TargetBreakpointId> Breakpoints::hit_by(lldb::SBThread &thread) {
    if (thread.GetStopReason() == lldb::eStopReasonWatchpoint) {
        auto found = by_watchpoint_.find(lldb::watch_id_t(thread.GetStopReasonDataAtIndex(0)));
        if (found == by_watchpoint_.end()) {
            return {};
        }
        Record &record = records_.at(found->second);
        if (has_left_scope(record)) {
            inferior_.warn("%s is no longer watched: its function has returned",
                           record.subject.c_str());
            record.disabled = true;
            apply(record);
            return {};
        }
        return {found->second};
    }
    /* Pairs of a breakpoint and its location: all that are there, whichever made LLDB stop. */
    std::vector<TargetBreakpointId> hits;
    size_t count = thread.GetStopReasonDataCount();
    for (uint32_t i = 0; i < count; i += 2) {
        auto found = by_breakpoint_.find(lldb::break_id_t(thread.GetStopReasonDataAtIndex(i)));
        if (found != by_breakpoint_.end()) {
            hits.push_back(found->second);
            check_condition(records_.at(found->second), thread);
        }
    }
    std::erase_if(hits, [&](auto id) {
        const Record &record = records_.at(id);
        /* LLDB has also stopped for a condition whose names it does not know. */
        bool is_open = count > 2 || (!record.condition.empty() &&
                                     spelt_for(thread.GetFrameAtIndex(0),
                                               record.condition.c_str()) != record.condition);
        return is_open && !condition_holds(record, thread);
    });
    return hits;
}

std::string Breakpoints::change(TargetBreakpointId id) {
    Record &record = records_.at(id);
    lldb::SBStream stream;
    record.watchpoint.GetDescription(stream, lldb::eDescriptionLevelFull);
    auto values = captures(R"(old value: (.+)\n\s*new value: (.+))", stream.GetData());
    return record.subject + " changed" +
           (values.empty() ? "" : " from " + values[1] + " to " + values[2]);
}

bool Breakpoints::stops_at(Record &record, Address pc) {
    if (record.disabled || record.kind == BREAK_ON_WRITE) {
        return false;
    }
    if (record.extras.contains(pc)) {
        return true;
    }
    return (record.kind != BREAK_AT_ADDRESS || record.address == pc) &&
           record.breakpoint.FindLocationByAddress(pc).IsEnabled();
}

std::vector<TargetBreakpointId> Breakpoints::reached_by(lldb::SBThread &thread) {
    Address pc = thread.GetFrameAtIndex(0).GetPC();
    std::vector<TargetBreakpointId> reached;
    for (auto &[id, record] : records_) {
        if (stops_at(record, pc) && condition_holds(record, thread)) {
            reached.push_back(id);
        }
    }
    return reached;
}

} // namespace ltui

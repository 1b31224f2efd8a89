#include "lldb/running/breakpoints.h"

#include "base/error.h"
#include "base/intern.h"
#include "lldb/running/conditions.h"
#include "lldb/values/variables.h"

#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBStream.h>
#include <set>

namespace ltui {
namespace {

enum {
    SCOPE_SEARCH_LIMIT = 10 * 1000, /* frames looked through for that of a watched local */
    INTERNAL_SEARCH_LIMIT = 32,     /* a sanitizer's runtime is among the first to be loaded */
    MODULES_AT_LAUNCH = 3,          /* the program, the loader and the kernel's */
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
    std::string filter = condition_filter(record.condition);
    const char *condition = filter.c_str();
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

bool Breakpoints::check(TargetBreakpointId id, const char *condition, GError **error) {
    lldb::SBTarget &target = inferior_.target;
    lldb::SBBreakpoint &breakpoint = records_.at(id).breakpoint;
    /* While the loader has yet to run, the names of the libraries are missing. */
    lldb::SBModule running = inferior_.process.GetSelectedThread().GetFrameAtIndex(0).GetModule();
    if (view(running.GetFileSpec().GetFilename()).starts_with("ld-") &&
        target.GetNumModules() <= MODULES_AT_LAUNCH) {
        return true;
    }
    std::string fault;
    for (size_t i = 0, count = breakpoint.GetNumLocations(); i < count; i++) {
        fault = condition_fault(target, breakpoint.GetLocationAtIndex(i).GetAddress(), condition);
        if (fault.empty()) {
            break;
        }
    }
    return fault.empty() ||
           fail(error, "the condition '%s' cannot be evaluated: %s", condition, fault.c_str());
}

/* LLDB reads a sanitizer's report by calling into the program, which can leave that deadlocked. */
void Breakpoints::disable_sanitizer_hooks() {
    for (lldb::break_id_t id = -1; id >= -INTERNAL_SEARCH_LIMIT; id--) {
        lldb::SBBreakpoint internal = inferior_.target.FindBreakpointByID(id);
        const char *name = internal.GetLocationAtIndex(0).GetAddress().GetSymbol().GetName();
        if (name && matches("AsanDie|_on_report$", name)) {
            internal.SetEnabled(false);
        }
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

void Breakpoints::add_hit(TargetBreakpointId id, lldb::SBThread &thread, std::vector<Hit> &hits) {
    const std::string &condition = records_.at(id).condition;
    ConditionResult result = condition.empty()
                                 ? ConditionResult{true}
                                 : evaluate_condition(thread.GetFrameAtIndex(0), condition);
    if (result.holds) {
        const char *error = result.error.empty() ? nullptr : intern(result.error.c_str());
        hits.push_back({thread.GetThreadID(), id, error});
    }
}

std::vector<Hit> Breakpoints::hit_by(lldb::SBThread &thread) {
    std::vector<Hit> hits;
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
        add_hit(found->second, thread, hits);
        return hits;
    }
    /* Pairs of a breakpoint and its location: all that are there, whichever made LLDB stop. They
     * are read first, as a condition that calls a function changes the thread's reason. */
    std::vector<TargetBreakpointId> ids;
    for (uint32_t i = 0; i < thread.GetStopReasonDataCount(); i += 2) {
        auto found = by_breakpoint_.find(lldb::break_id_t(thread.GetStopReasonDataAtIndex(i)));
        if (found != by_breakpoint_.end() && !std::ranges::count(ids, found->second)) {
            ids.push_back(found->second);
        }
    }
    for (TargetBreakpointId id : ids) {
        add_hit(id, thread, hits);
    }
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

std::vector<Hit> Breakpoints::reached_by(lldb::SBThread &thread) {
    Address pc = thread.GetFrameAtIndex(0).GetPC();
    std::vector<Hit> reached;
    for (auto &[id, record] : records_) {
        if (stops_at(record, pc)) {
            add_hit(id, thread, reached);
        }
    }
    return reached;
}

} // namespace ltui

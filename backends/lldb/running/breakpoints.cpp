#include "lldb/running/breakpoints.h"

#include "base/error.h"
#include "base/intern.h"
#include "lldb/values/variables.h"
#include "program/expressions/evaluate.h"
#include "program/stacks/stack.h"
#include "program/values/summary.h"

#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBWatchpointOptions.h>
#include <set>

namespace ltui {
namespace {

enum {
    SCOPE_SEARCH_LIMIT = 10 * 1000, /* frames looked through for that of a watched local */
    INTERNAL_SEARCH_LIMIT = 32,     /* a sanitizer's runtime is among the first to be loaded */
};

const char *function_of(const Frame &frame) {
    const Function *function = program_function_at(frame.program, frame.site);
    return function ? function->name : nullptr;
}

/* Linux checks a debug register's new address against the length that it had before, so one that
 * is refused is tried again after a single byte has been watched. */
lldb::SBWatchpoint create_watchpoint(lldb::SBTarget &target, Address address, size_t size,
                                     const lldb::SBWatchpointOptions &options) {
    constexpr Address anywhere_unused = 4096;
    lldb::SBError failure;
    lldb::SBWatchpoint made = target.WatchpointCreateByAddress(address, size, options, failure);
    if (!made.IsValid()) {
        target.DeleteWatchpoint(
            target.WatchpointCreateByAddress(anywhere_unused, 1, options, failure).GetID());
        made = target.WatchpointCreateByAddress(address, size, options, failure);
    }
    return made;
}

} // namespace

bool Breakpoints::watch(Record &record, const Motion *scope, GError **error) {
    const char *subject = record.subject.c_str();
    record.arena.reset(arena_new(), arena_unref);
    Bindings bindings = {{inferior_.program, record.arena.get()}, {inferior_.program}};
    Frame &frame = bindings.frame;
    if (scope) {
        program_frame(inferior_.program, scope->thread, scope->frame, &frame);
    }
    const Expression *path = expression_parse(record.arena.get(), subject, error);
    if (!path) {
        return false;
    }
    Value value = evaluate(&bindings, path);
    if (value.misuse && scope) {
        std::string address = "&(" + record.subject + ")";
        Value compiled =
            variables_.evaluate(record.arena.get(), scope->thread, scope->frame, address.c_str())
                .value;
        value = compiled.type ? value_pointee(&bindings.reader, compiled) : value;
    }
    value = value.type && value.type->is_reference ? value_pointee(&bindings.reader, value) : value;
    /* A variable has its place before it has a value. */
    value.error = value.error == NOT_MADE_YET ? nullptr : value.error;
    if (value.error || value.copy) {
        return fail(error, "cannot watch %s: %s", subject, value.error ?: "it is not in memory");
    }
    lldb::SBWatchpointOptions options;
    options.SetWatchpointTypeWrite(lldb::eWatchpointWriteTypeOnModify);
    size_t size = value.bit_size ? (value.bit_offset + value.bit_size + 7) / 8 : value.type->size;
    record.watchpoint = create_watchpoint(inferior_.target, value.address, size, options);
    if (!record.watchpoint.IsValid()) {
        return fail(
            error,
            "cannot watch %s: it is too large, or the processor's watchpoints are all in use",
            subject);
    }
    record.watched = value;
    note_value(record);
    /* A leaf function keeps its locals below the stack pointer. */
    constexpr Address red_zone = 128;
    if (Address top = 0; frame.cfa &&
                         frame_register(&frame, frame.program->architecture->stack_pointer, &top) &&
                         value.address >= top - red_zone && value.address < frame.cfa) {
        record.scope_thread = frame.thread;
        record.scope_cfa = frame.cfa;
        record.scope_function = function_of(frame);
    }
    return true;
}

bool Breakpoints::watch_access(Record &record, const Access &access, GError **error) {
    record.address = access.address;
    for (const auto &[watchpoint, id] : by_watchpoint_) {
        if (const Record &other = records_.at(id); other.address == access.address) {
            record.watchpoint = other.watchpoint;
            return true;
        }
    }
    lldb::SBWatchpointOptions options;
    options.SetWatchpointTypeWrite(lldb::eWatchpointWriteTypeAlways);
    options.SetWatchpointTypeRead(access.on_read);
    record.watchpoint = create_watchpoint(inferior_.target, access.address, 1, options);
    return record.watchpoint.IsValid() || fail(error, "the processor has no watchpoint left");
}

void Breakpoints::note_value(Record &record) {
    g_autoptr(Arena) arena = arena_new();
    ValueReader reader = {inferior_.program, arena};
    record.change = record.subject + " changed";
    if (record.watched.type) {
        std::string before = std::exchange(record.watched_text,
                                           summary_of(&reader, record.watched, SUMMARY_BRIEF).text);
        record.change += " from " + before + " to " + record.watched_text;
    }
}

bool Breakpoints::has_left_scope(const Record &record) {
    for (uint32_t i = 0; record.scope_thread && i < SCOPE_SEARCH_LIMIT; i++) {
        Frame frame;
        if (!program_frame(inferior_.program, record.scope_thread, i, &frame)) {
            return true;
        }
        if (frame.cfa == record.scope_cfa && !frame_has_left(&frame)) {
            return function_of(frame) != record.scope_function;
        }
    }
    return false;
}

TargetBreakpointId Breakpoints::add(Record record) {
    filter_.forget();
    last_id_++;
    if (record.kind == BREAK_ON_WRITE) {
        by_watchpoint_.emplace(record.watchpoint.GetID(), last_id_);
    } else if (!record.is_located) {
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
        if (!(spec->subject ? watch(record, scope, error)
                            : watch_access(record, spec->access, error))) {
            return 0;
        }
    } else if (spec->kind == BREAK_AT_ADDRESS) {
        record.breakpoint = inferior_.target.BreakpointCreateByAddress(spec->address);
        if (!record.breakpoint.IsValid()) {
            return fail(error, "LLDB cannot set a breakpoint there");
        }
    } else {
        record.is_located = true;
    }
    TargetBreakpointId id = add(std::move(record));
    if (spec->kind == BREAK_ON_THROW) {
        g_autoptr(GArray) unwanted = g_array_new(false, false, sizeof(Address));
        addresses(nullptr, id, unwanted); /* the session asks only about the others */
    }
    if (spec->condition || spec->disabled) {
        update(id, spec);
    }
    return id;
}

void Breakpoints::apply(Record &record) {
    filter_.forget();
    if (record.kind == BREAK_ON_WRITE) {
        record.watchpoint.SetEnabled(!record.disabled);
        note_value(record);
        return;
    }
    record.breakpoint.SetEnabled(!record.disabled);
    for (auto &[address, extra] : record.extras) {
        extra.breakpoint.SetEnabled(!record.disabled);
    }
}

void Breakpoints::update(TargetBreakpointId id, const BreakpointSpec *spec) {
    if (auto found = records_.find(id); found != records_.end()) {
        found->second.condition = view(spec->condition);
        found->second.disabled = spec->disabled;
        apply(found->second);
    }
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
    filter_.forget();
    Record &record = node.mapped();
    if (record.kind == BREAK_ON_WRITE) {
        std::erase_if(by_watchpoint_, [&](const auto &pair) { return pair.second == id; });
        if (!by_watchpoint_.contains(record.watchpoint.GetID())) {
            inferior_.target.DeleteWatchpoint(record.watchpoint.GetID());
        }
        return;
    }
    drop(record.breakpoint);
    for (auto &[address, extra] : record.extras) {
        drop(extra.breakpoint);
    }
}

std::vector<Hit> Breakpoints::hit_by(lldb::SBThread &thread) {
    if (thread.GetStopReason() == lldb::eStopReasonWatchpoint) {
        auto [found, end] =
            by_watchpoint_.equal_range(lldb::watch_id_t(thread.GetStopReasonDataAtIndex(0)));
        if (found == end) {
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
        note_value(record);
        std::vector<Hit> hits;
        for (; found != end; ++found) {
            hits.push_back({thread.GetThreadID(), found->second});
        }
        return hits;
    }
    /* Pairs of a breakpoint and its location: all that are there, whichever made LLDB stop. */
    std::vector<Hit> hits;
    bool all_may_be_refused = true;
    for (uint32_t i = 0; i < thread.GetStopReasonDataCount(); i += 2) {
        auto found = by_breakpoint_.find(lldb::break_id_t(thread.GetStopReasonDataAtIndex(i)));
        bool is_known = found != by_breakpoint_.end();
        all_may_be_refused &= is_known && records_.at(found->second).may_be_refused();
        if (is_known && !std::ranges::count(hits, found->second, &Hit::breakpoint)) {
            hits.push_back({thread.GetThreadID(), found->second});
        }
    }
    if (all_may_be_refused && !hits.empty()) {
        filter_.add_site(thread, hits);
    }
    return hits;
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
            reached.push_back({thread.GetThreadID(), id});
        }
    }
    return reached;
}

} // namespace ltui

/* Breakpoints and watchpoints, ltui's own and the console's, under one set of ids. */
#pragma once

#include "lldb/running/hit_filter.h"
#include "lldb/stacks/frames.h"
#include "lldb/values/variables.h"

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBWatchpoint.h>
#include <memory>
#include <unordered_map>

namespace ltui {

class Breakpoints {
public:
    Breakpoints(Inferior &inferior, Variables &variables, HitFilter &filter)
        : inferior_(inferior), variables_(variables), filter_(filter) {}

    TargetBreakpointId insert(const BreakpointSpec *spec, const Motion *scope, GError **error);
    void update(TargetBreakpointId id, const BreakpointSpec *spec);

    void remove(TargetBreakpointId id);
    Position addresses(Arena *arena, TargetBreakpointId id, GArray *addresses);
    void move(TargetBreakpointId id, const Address *addresses, size_t count);
    void list(Arena *arena, GArray *list);

    void label(TargetBreakpointId id, uint32_t number);
    /* Between the user's numbers and LLDB's, which ltui's own breakpoints use up too; else 0. */
    int lldb_number(uint32_t number, bool is_watchpoint);
    uint32_t user_number(int lldb_number, bool is_watchpoint) const;

    /* Before the program runs: looks for each breakpoint in the modules that are new. */
    void follow_modules();
    void stop_at_entry(const Module &program);
    /* Whenever code has been loaded. */
    void disable_sanitizer_hooks();

    /* Whether one of the user's is enabled. */
    bool has_numbered() const;

    /* LLDB has only addresses, until a command may be about breakpoints: a name costs it an index.
     */
    void show_places();
    /* LLDB has the conditions only for a command about breakpoints, and so never evaluates them. */
    void show_conditions();
    /* Takes up what the console has made, changed or deleted. */
    void follow_console();

    /* What a thread has hit, when LLDB says that it stopped at a breakpoint or watchpoint. */
    std::vector<Hit> hit_by(lldb::SBThread &thread);
    /* What a thread stands at after a step, whether or not LLDB counts that as a hit. */
    std::vector<Hit> reached_by(lldb::SBThread &thread);
    /* "counter changed from 1 to 2", of a watchpoint that has just been hit. */
    const std::string &change(TargetBreakpointId id) const {
        return records_.at(id).change;
    }
    BreakpointKind kind(TargetBreakpointId id) const {
        return records_.at(id).kind;
    }

private:
    using Edition = std::pair<const Module *, const char *>; /* and its debug file */
    struct Locations {
        std::vector<Address> addresses;
        Position first;
    };
    struct Extra {
        lldb::SBBreakpoint breakpoint;
        const Module *module;
    };

    struct Record {
        BreakpointKind kind;
        std::string subject;
        uint32_t line = 0;
        Address address = 0;
        std::string condition;
        bool disabled = false;
        uint32_t number = 0; /* the user's */

        bool is_located = false; /* by ltui; it then has no `breakpoint` until it is shown */
        bool is_shown = false;
        bool is_moved = false;
        bool has_chosen_places = false;
        std::map<Edition, Locations> locations;
        std::vector<Address> resolved; /* as the session last heard */
        std::set<Address> wanted;
        lldb::SBBreakpoint breakpoint;
        /* Where stops are wanted that `breakpoint` has no location for. */
        std::map<Address, Extra> extras;

        lldb::SBWatchpoint watchpoint;
        std::shared_ptr<Arena> arena{nullptr, arena_unref}; /* for its type */
        Value watched = {};
        std::string watched_text;
        std::string change;
        /* The frame that a watched local lives in. */
        ThreadId scope_thread = 0;
        Address scope_cfa = 0;
        const char *scope_function = nullptr;

        /* A decoder that chooses the places also judges the hits. */
        bool may_be_refused() const {
            return !condition.empty() || has_chosen_places;
        }
    };

    Position locate(Record &record, std::vector<Address> &addresses);
    Position ask_lldb(Record &record, std::vector<Address> &addresses);
    void place(TargetBreakpointId id, Record &record, std::set<Address> wanted);
    lldb::SBBreakpoint create(const Record &record);
    void hide(lldb::SBBreakpoint &breakpoint);

    bool watch(Record &record, const Motion *scope, GError **error);
    bool watch_access(Record &record, const Access &access, GError **error);
    void note_value(Record &record);
    bool has_left_scope(const Record &record);
    TargetBreakpointId add(Record record);
    void apply(Record &record);
    void drop(lldb::SBBreakpoint &breakpoint);
    void adopt(lldb::SBBreakpoint breakpoint);
    void adopt(lldb::SBWatchpoint watchpoint);
    static bool stops_at(Record &record, Address pc);

    Inferior &inferior_;
    Variables &variables_;
    HitFilter &filter_;
    bool shows_conditions_ = false;
    std::vector<Edition> searched_;
    lldb::SBBreakpoint entry_;
    std::map<TargetBreakpointId, Record> records_;
    std::unordered_map<lldb::break_id_t, TargetBreakpointId> by_breakpoint_;
    /* LLDB has one watchpoint for an address, so ltui's own may share it. */
    std::unordered_multimap<lldb::watch_id_t, TargetBreakpointId> by_watchpoint_;
    TargetBreakpointId last_id_ = 0;
    uint32_t last_number_ = 0;
};

} // namespace ltui

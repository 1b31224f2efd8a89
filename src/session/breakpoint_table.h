/* The list of breakpoints, as breakpoints.c keeps it for its neighbours. */
#pragma once

#include "session/breakpoint_store.h"
#include "session/conditions.h"
#include "session/script_breakpoints.h"

typedef enum {
    ORIGIN_USER,
    ORIGIN_COMMAND_LINE, /* not saved: the next command line says it again, or not */
    ORIGIN_PASSING,
    ORIGIN_TEST,
    ORIGIN_MAIN,
    ORIGIN_MAIN_UNSEEN, /* only the moment to say which others match nothing */
} Origin;

typedef struct {
    Breakpoint shown;
    Origin origin;
    TargetBreakpointId id;     /* 0 while it is not in the target */
    bool moved;                /* by a decoder */
    bool match_settled;        /* it has matched, or the user was told that it does not */
    GHashTable *expected_hits; /* line_stops.c keeps it */
    GArray *addresses;
    Condition condition;
    ScriptBreakpoint script;
    Arena *texts;
} Entry;

typedef struct BreakpointTable {
    GPtrArray *entries;
    uint32_t last_number;
    bool loaded;
    bool armed;
    bool changed; /* since the list was posted */
    BreakpointStore *store;
} BreakpointTable;

#define EACH_ENTRY(entry, table)                                                                   \
    for (Entry * entry, **at_ = (Entry **)(table)->entries->pdata;                                 \
         at_ && at_ < (Entry **)(table)->entries->pdata + (table)->entries->len && (entry = *at_); \
         at_++)

static inline bool is_listed(const Entry *entry) {
    return entry->shown.number != 0;
}

static inline bool is_in_code(const BreakpointSpec *spec) {
    return spec->kind == BREAK_AT_LINE || spec->kind == BREAK_AT_FUNCTION;
}

static inline Entry *entry_with_id(BreakpointTable *table, TargetBreakpointId id) {
    EACH_ENTRY(entry, table) {
        if (entry->id == id) {
            return entry;
        }
    }
    return NULL;
}

static inline Entry *entry_with_trap(BreakpointTable *table, TargetBreakpointId id) {
    EACH_ENTRY(entry, table) {
        if (script_breakpoint_owns(&entry->script, id)) {
            return entry;
        }
    }
    return NULL;
}

/* Takes up what its plan has learnt of a script. */
void breakpoints_note_script(Session *session, Entry *entry);

Entry *breakpoints_add_entry(BreakpointTable *table, const BreakpointSpec *spec, Origin origin);
void breakpoints_remove_entry(Session *session, Entry *entry);
/* `frame` is where a watched variable is looked up, or NULL for a global one. */
bool breakpoints_arm_entry(Session *session, Entry *entry, const FrameRef *frame, GError **error);
/* A processor has few watchpoints, so one breakpoint's change may make room for another. */
void breakpoints_place_scripts(Session *session);

#include "session/breakpoints.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/path.h"
#include "session/breakpoint_store.h"
#include "session/breakpoint_table.h"
#include "session/line_edits.h"
#include "session/line_stops.h"
#include "session/logpoints.h"
#include "session/stacks.h"

#include <string.h>

static void entry_free(void *data) {
    Entry *entry = data;
    script_breakpoint_forget(&entry->script);
    g_hash_table_unref(entry->expected_hits);
    g_array_unref(entry->addresses);
    arena_unref(entry->texts);
    g_free(entry);
}

BreakpointTable *breakpoint_table_new(void) {
    BreakpointTable *table = g_new0(BreakpointTable, 1);
    table->entries = g_ptr_array_new_with_free_func(entry_free);
    return table;
}

void breakpoint_table_free(BreakpointTable *table) {
    g_ptr_array_unref(table->entries);
    breakpoint_store_free(table->store);
    g_free(table);
}

static void post_list(Session *session) {
    Event *event = event_new(session, EVENT_BREAKPOINTS);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Breakpoint));
    EACH_ENTRY(entry, session->breakpoints) {
        if (is_listed(entry)) {
            Breakpoint copy = entry->shown;
            copy.spec = breakpoint_spec_copy(&copy.spec, event->own_arena);
            g_array_append_val(list, copy);
        }
    }
    page_of_array(event, list);
    event_post(session, event);
    session->breakpoints->changed = false;
}

static bool same_file(const char *a, const char *b) {
    return path_ends_with(a, b) || path_ends_with(b, a);
}

/* The whole path of a line breakpoint's file, where that is known. */
static const char *file_of(const Entry *entry) {
    const char *subject = entry->shown.spec.subject;
    const char *landed = entry->shown.position.file;
    return landed && same_file(landed, subject) ? landed : subject;
}

static void note_line_text(Session *session, Entry *entry) {
    if (entry->shown.spec.kind == BREAK_AT_LINE && is_listed(entry)) {
        line_edits_note_text(session, &entry->shown.spec, file_of(entry), entry->texts);
    }
}

static void save(Session *session) {
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
    EACH_ENTRY(entry, session->breakpoints) {
        if (entry->origin == ORIGIN_USER) {
            note_line_text(session, entry);
            BreakpointSpec spec = entry->shown.spec;
            spec.subject = spec.kind == BREAK_AT_LINE ? file_of(entry) : spec.subject;
            g_array_append_val(specs, spec);
        }
    }
    g_autoptr(GError) error = NULL;
    BreakpointStore *store = session->breakpoints->store;
    if (store && !breakpoint_store_save(store, specs, &error)) {
        session_warn(session, "breakpoints are not saved: %s", error->message);
    }
}

static bool finish_edit(Session *session) {
    breakpoints_place_scripts(session);
    save(session);
    post_list(session);
    return true;
}

Entry *breakpoints_add_entry(BreakpointTable *table, const BreakpointSpec *spec, Origin origin) {
    Entry *entry = g_new0(Entry, 1);
    entry->texts = arena_new();
    entry->expected_hits = g_hash_table_new(NULL, NULL);
    entry->addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    entry->origin = origin;
    entry->shown.spec = breakpoint_spec_copy(spec, entry->texts);
    if (origin == ORIGIN_USER || origin == ORIGIN_COMMAND_LINE) {
        entry->shown.number = ++table->last_number;
        table->changed = true;
    }
    g_ptr_array_add(table->entries, entry);
    return entry;
}

void breakpoints_remove_entry(Session *session, Entry *entry) {
    script_breakpoint_remove(&entry->script);
    if (entry->id) {
        session->target->ops->breakpoint_remove(session->target, entry->id);
    }
    g_ptr_array_remove(session->breakpoints->entries, entry);
}

/* Rust and Chapel have a `main` of the runtime's beside the user's; prefer one with source. */
static void keep_those_with_source(Program *program, GArray *addresses) {
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        if (program_function_at(program, address)) {
            g_array_index(addresses, Address, kept++) = address;
        }
    }
    g_array_set_size(addresses, kept ? kept : addresses->len);
}

static bool same_addresses(const GArray *a, const GArray *b) {
    return a->len == b->len && (!a->len || memcmp(a->data, b->data, a->len * sizeof(Address)) == 0);
}

static void warn_about(Session *session, Entry *entry, const char *trouble) {
    g_autofree char *place_text = breakpoint_spec_format(&entry->shown.spec);
    session_warn(session, "breakpoint %u (%s) %s", entry->shown.number, place_text, trouble);
    entry->match_settled = true;
}

static void set_location_count(Session *session, Entry *entry, uint32_t count) {
    session->breakpoints->changed |= count != entry->shown.location_count;
    entry->shown.location_count = count;
    entry->match_settled |= count > 0;
}

void breakpoints_note_script(Session *session, Entry *entry) {
    ScriptBreakpoint *script = &entry->script;
    if (script->place.position.file && script->place.position.file != entry->shown.position.file) {
        entry->shown.position = script->place.position;
        note_line_text(session, entry);
    }
    if (script->place.error && !script->has_warned && is_listed(entry)) {
        g_autofree char *trouble = g_strconcat("is not set: ", script->place.error, NULL);
        warn_about(session, entry, trouble);
    }
    script->has_warned = script->place.error != NULL;
    set_location_count(session, entry, script->place.error ? 0 : script->place.location_count);
}

static void place_in_script(Session *session, Entry *entry) {
    if (script_breakpoint_place(session, &entry->script, &entry->shown.spec)) {
        breakpoints_note_script(session, entry);
    } else {
        set_location_count(session, entry, 0);
    }
}

void breakpoints_place_scripts(Session *session) {
    EACH_ENTRY(entry, session->breakpoints) {
        if (entry->script.plan) {
            place_in_script(session, entry);
        }
    }
}

static void place(Session *session, Entry *entry) {
    Target *target = session->target;
    const BreakpointSpec *spec = &entry->shown.spec;
    uint32_t location_count = 1;
    g_array_set_size(entry->addresses, 0);
    g_array_append_vals(entry->addresses, &spec->address, spec->kind == BREAK_AT_ADDRESS);
    if (is_in_code(spec)) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GArray) resolved = g_array_new(FALSE, FALSE, sizeof(Address));
        Position landed = target->ops->breakpoint_addresses(target, arena, entry->id, resolved);
        entry->shown.position = (Position){intern(landed.file), landed.line, landed.column};
        if (landed.file) {
            note_line_text(session, entry);
        }
        GArray *chosen = g_array_append_vals(entry->addresses, resolved->data, resolved->len);
        if (entry->origin == ORIGIN_MAIN) {
            keep_those_with_source(context_program(session->context), chosen);
        }
        line_stops_place(session->context, spec, chosen);
        for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
            if ((*at)->class->place_breakpoint) {
                (*at)->class->place_breakpoint(*at, spec, chosen);
            }
        }
        entry->moved |= !same_addresses(resolved, chosen);
        if (entry->moved) {
            target->ops->breakpoint_move(target, entry->id, (Address *)chosen->data, chosen->len);
        }
        location_count = chosen->len;
    }
    if (location_count == 0) {
        place_in_script(session, entry);
    } else {
        script_breakpoint_remove(&entry->script);
        set_location_count(session, entry, location_count);
    }
}

static void bind_to(Session *session, Entry *entry, TargetBreakpointId id) {
    Target *target = session->target;
    entry->id = id;
    if (is_listed(entry) && target->ops->breakpoint_label) {
        target->ops->breakpoint_label(target, id, entry->shown.number);
    }
    place(session, entry);
}

static bool check_ability(Session *session, const BreakpointSpec *spec, GError **error) {
    unsigned abilities = session->target->ops->info(session->target).abilities;
    if (!(abilities & CAN_RUN)) {
        return fail(error, "a core file cannot run, so it takes no breakpoints");
    }
    if (spec->kind == BREAK_ON_WRITE && !(abilities & CAN_WATCH)) {
        return fail(error, "this target has no watchpoints");
    }
    return spec->kind != BREAK_ON_THROW || (abilities & CAN_BREAK_ON_THROW) ||
           fail(error, "this target cannot stop on a throw");
}

static bool check_expressions(Session *session, const Entry *entry, const BreakpointSpec *spec,
                              GError **error) {
    return !entry->id ||
           ((!spec->condition || !*spec->condition ||
             expression_check(session, "condition", spec->condition, entry->addresses, error)) &&
            (!spec->message || logpoint_check(session, spec->message, entry->addresses, error)));
}

static bool settle_task(Session *session, const FrameRef *frame, Address *task, GError **error) {
    if (*task != SELECTED_TASK) {
        return true;
    }
    return session_require_stop(session, error) &&
           ((*task = task_of_stack(session, &frame->stack)) != 0 ||
            fail(error, "the selected stack belongs to no task"));
}

bool breakpoints_arm_entry(Session *session, Entry *entry, const FrameRef *frame, GError **error) {
    const BreakpointSpec *spec = &entry->shown.spec;
    Motion scope = {0};
    if (!check_ability(session, spec, error)) {
        return false;
    }
    if (spec->task == SELECTED_TASK) {
        return fail(error, "no task is selected yet; name one by its address");
    }
    if (spec->kind == BREAK_ON_WRITE && frame &&
        (!session_require_stop(session, error) ||
         !stacks_find_native(session, frame, &scope.thread, &scope.frame, error))) {
        return false;
    }
    TargetBreakpointId id = session->target->ops->breakpoint_insert(
        session->target, spec, scope.thread ? &scope : NULL, error);
    if (id) {
        bind_to(session, entry, id);
    }
    return id != 0;
}

static bool is_at(const Entry *entry, const BreakpointSpec *spec) {
    const BreakpointSpec *own = &entry->shown.spec;
    const Position *landed = &entry->shown.position;
    if (spec->kind != BREAK_AT_LINE) {
        return own->kind == spec->kind && own->address == spec->address &&
               g_strcmp0(own->subject, spec->subject) == 0;
    }
    return (own->kind == BREAK_AT_LINE && own->line == spec->line &&
            same_file(own->subject, spec->subject)) ||
           (landed->file && landed->line == spec->line && same_file(landed->file, spec->subject));
}

static Entry *entry_at(BreakpointTable *table, const BreakpointSpec *spec) {
    EACH_ENTRY(entry, table) {
        if (is_listed(entry) && is_at(entry, spec)) {
            return entry;
        }
    }
    return NULL;
}

static void load(Session *session) {
    BreakpointTable *table = session->breakpoints;
    const Options *options = session->setup.options;
    g_autoptr(Arena) arena = arena_new();
    for (char **text = options->breakpoints; *text; text++) {
        BreakpointSpec spec;
        if (breakpoint_spec_parse(&spec, arena, *text, NULL)) {
            breakpoints_add_entry(table, &spec, ORIGIN_COMMAND_LINE);
        }
    }
    if (options->batch || options->entry == ENTRY_CORE) {
        return;
    }
    g_autoptr(GArray) saved = g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
    g_autoptr(GError) error = NULL;
    /* A test's program changes its name with its build, so its project stands for it. */
    Options owner = *options;
    owner.program = session->launch.project ? session->launch.project : options->program;
    table->store = breakpoint_store_open(&owner, arena, saved, &error);
    if (error) {
        session_warn(session, "%s", error->message);
    }
    for (guint i = 0; i < saved->len; i++) {
        const BreakpointSpec *spec = &g_array_index(saved, BreakpointSpec, i);
        Entry *twin = entry_at(table, spec);
        if (twin && !spec->disabled && !spec->ignore_count &&
            g_strcmp0(twin->shown.spec.condition, spec->condition) == 0 &&
            g_strcmp0(twin->shown.spec.message, spec->message) == 0) {
            twin->origin = ORIGIN_USER;
        } else {
            breakpoints_add_entry(table, spec, ORIGIN_USER);
        }
    }
}

/* True if it has changed. */
static bool follow_edits(Session *session, Entry *entry, const char *file) {
    uint32_t line = entry->shown.spec.line;
    bool changed = line_edits_follow(session, &entry->shown, entry->id, file, entry->texts);
    if (entry->shown.spec.line != line) {
        session->target->ops->breakpoint_remove(session->target, entry->id);
        script_breakpoint_remove(&entry->script);
        entry->id = 0;
        entry->moved = entry->match_settled = false;
        breakpoints_arm_entry(session, entry, NULL, NULL);
    }
    return changed;
}

/* One that was not typed just now is kept, out of force, for the user to put right. */
static void refuse_faulty_conditions(Session *session) {
    EACH_ENTRY(entry, session->breakpoints) {
        BreakpointSpec *spec = &entry->shown.spec;
        g_autoptr(GError) error = NULL;
        if (!spec->disabled && !check_expressions(session, entry, spec, &error)) {
            g_autofree char *trouble = g_strconcat("is disabled: ", error->message, NULL);
            warn_about(session, entry, trouble);
            spec->disabled = true;
            session->target->ops->breakpoint_update(session->target, entry->id, spec);
            session->breakpoints->changed = true;
        }
    }
}

void breakpoints_arm(Session *session) {
    BreakpointTable *table = session->breakpoints;
    if (!table->loaded) {
        table->loaded = true;
        load(session);
    }
    table->armed = true;
    bool edited = false;
    EACH_ENTRY(entry, table) {
        g_autoptr(GError) error = NULL;
        const char *file = entry->shown.spec.line_text ? file_of(entry) : NULL;
        if (entry->id) {
            place(session, entry);
        } else if (breakpoints_arm_entry(session, entry, NULL, &error)) {
            edited |= file && follow_edits(session, entry, file);
        } else {
            g_autofree char *trouble = g_strconcat("is not set: ", error->message, NULL);
            warn_about(session, entry, trouble);
        }
    }
    if (edited) {
        save(session);
    }
    refuse_faulty_conditions(session);
    post_list(session);
}

void breakpoints_disarm(Session *session) {
    session->breakpoints->armed = false;
    EACH_ENTRY(entry, session->breakpoints) {
        script_breakpoint_remove(&entry->script);
        entry->id = 0;
        entry->moved = false;
        entry->match_settled = false;
        /* In the next run that address may be any task's. */
        if (entry->shown.spec.task) {
            warn_about(session, entry, "is disabled: its task has ended");
            entry->shown.spec.task = 0;
            entry->shown.spec.disabled = true;
        }
        g_hash_table_remove_all(entry->expected_hits);
        entry->shown.hits = 0;
        entry->shown.location_count = 0;
    }
}

void breakpoints_place(Session *session) {
    EACH_ENTRY(entry, session->breakpoints) {
        if (entry->id) {
            place(session, entry);
        }
    }
    refuse_faulty_conditions(session);
}

void breakpoints_note_stop(Session *session) {
    EACH_ENTRY(entry, session->breakpoints) {
        /* A script is searched only once the program has paused. */
        if (is_listed(entry) && entry->id && !entry->match_settled &&
            !(entry->script.plan && script_breakpoints_must_wait(session))) {
            warn_about(session, entry, "matches no code that is loaded");
        }
    }
    if (session->breakpoints->changed) {
        post_list(session);
    }
}

static bool adopt_one(Session *session, const TargetBreakpoint *theirs) {
    Entry *entry = entry_with_id(session->breakpoints, theirs->id);
    if (!entry) {
        entry = breakpoints_add_entry(session->breakpoints, &theirs->spec, ORIGIN_USER);
        bind_to(session, entry, theirs->id);
        return true;
    }
    BreakpointSpec *spec = &entry->shown.spec;
    BreakpointSpec now = breakpoint_spec_copy(&theirs->spec, entry->texts);
    bool differs = spec->disabled != now.disabled || g_strcmp0(spec->condition, now.condition) != 0;
    spec->disabled = now.disabled;
    spec->condition = now.condition;
    return differs;
}

void breakpoints_adopt(Session *session,
                       bool (*is_trap)(const Session *session, TargetBreakpointId id)) {
    Target *target = session->target;
    if (!target->ops->breakpoint_list) {
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(TargetBreakpoint));
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    target->ops->breakpoint_list(target, arena, list);
    bool edited = false;
    for (guint i = 0; i < list->len; i++) {
        const TargetBreakpoint *theirs = &g_array_index(list, TargetBreakpoint, i);
        g_hash_table_add(ids, GUINT_TO_POINTER(theirs->id));
        if (!is_trap(session, theirs->id) && !entry_with_trap(session->breakpoints, theirs->id)) {
            edited |= adopt_one(session, theirs);
        }
    }
    GPtrArray *entries = session->breakpoints->entries;
    for (guint i = entries->len; i-- > 0;) {
        Entry *entry = entries->pdata[i];
        if (entry->id && !g_hash_table_contains(ids, GUINT_TO_POINTER(entry->id))) {
            script_breakpoint_remove(&entry->script);
            g_ptr_array_remove_index(entries, i);
            edited = true;
        }
    }
    if (edited) {
        refuse_faulty_conditions(session);
        finish_edit(session);
    }
}

bool serve_breakpoint_add(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                          GError **error) {
    BreakpointTable *table = session->breakpoints;
    if (!table->loaded) {
        return session_require_stop(session, error);
    }
    BreakpointSpec spec = request->breakpoint;
    if (!settle_task(session, &request->frame, &spec.task, error)) {
        return false;
    }
    Entry *entry = breakpoints_add_entry(table, &spec, ORIGIN_USER);
    if (table->armed && !(breakpoints_arm_entry(session, entry, &request->frame, error) &&
                          check_expressions(session, entry, &entry->shown.spec, error))) {
        table->last_number--;
        breakpoints_remove_entry(session, entry);
        return false;
    }
    /* An ended program has no addresses; the next run will tell. */
    entry->match_settled |= session->state == SESSION_EXITED;
    breakpoints_note_stop(session);
    save(session);
    reply->request.number = entry->shown.number;
    return true;
}

bool serve_breakpoint_toggle(Session *session, const Request *request, Event *reply,
                             GError **error) {
    Entry *entry = entry_at(session->breakpoints, &request->breakpoint);
    if (!entry) {
        return serve_breakpoint_add(session, request, reply, error);
    }
    for (; entry; entry = entry_at(session->breakpoints, &request->breakpoint)) {
        breakpoints_remove_entry(session, entry);
    }
    return finish_edit(session);
}

static Entry *entry_numbered(BreakpointTable *table, uint32_t number, GError **error) {
    EACH_ENTRY(entry, table) {
        if (is_listed(entry) && entry->shown.number == number) {
            return entry;
        }
    }
    fail(error, "there is no breakpoint %u", number);
    return NULL;
}

bool serve_breakpoint_change(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                             GError **error) {
    Entry *entry = entry_numbered(session->breakpoints, request->number, error);
    if (!entry) {
        return false;
    }
    BreakpointSpec spec = entry->shown.spec;
    spec.condition = arena_string(entry->texts, request->breakpoint.condition);
    spec.ignore_count = request->breakpoint.ignore_count;
    spec.disabled = request->breakpoint.disabled;
    spec.message = arena_string(entry->texts, request->breakpoint.message);
    spec.task = request->breakpoint.task;
    if (!check_ability(session, &spec, error) ||
        !settle_task(session, &request->frame, &spec.task, error) ||
        (!spec.disabled && !check_expressions(session, entry, &spec, error))) {
        return false;
    }
    entry->shown.spec = spec;
    entry->origin = ORIGIN_USER;
    bool in_force = true;
    if (entry->id) {
        session->target->ops->breakpoint_update(session->target, entry->id, &spec);
    } else if (session->breakpoints->armed && !spec.disabled) {
        in_force = breakpoints_arm_entry(session, entry, &request->frame, error);
    }
    return finish_edit(session) && in_force;
}

bool serve_breakpoint_remove(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                             GError **error) {
    Entry *entry = entry_numbered(session->breakpoints, request->number, error);
    if (entry) {
        breakpoints_remove_entry(session, entry);
    }
    return entry && finish_edit(session);
}

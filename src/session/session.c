/* The session's thread: it opens the target, then takes turns between requests and its events. */
#include "session/session.h"

#include "base/error.h"
#include "base/thread.h"
#include "session/breakpoints.h"
#include "session/builds.h"
#include "session/console.h"
#include "session/control.h"
#include "session/hits.h"
#include "session/link.h"
#include "session/memory.h"
#include "session/sharing.h"
#include "session/snapshot.h"
#include "session/sources.h"
#include "session/stacks.h"
#include "session/tasks.h"
#include "session/values.h"
#include "session/walks.h"

/* For a call that cannot be interrupted. A launched program then dies with ltui, and an attached
 * one is rescued as after a crash. */
enum {
    KILL_PATIENCE_MS = 5 * 1000,
    DETACH_PATIENCE_MS = 30 * 1000,
};

/* The states in which a request can be served. */
enum {
    STOPPED = 1 << SESSION_STOPPED,
    AT_REST = STOPPED | 1 << SESSION_EXITED,
    OPEN = AT_REST | 1 << SESSION_RUNNING | 1 << SESSION_OPENING,
    UNBUILT = 1 << SESSION_UNBUILT,
};

static bool serve_set_detail(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                             G_GNUC_UNUSED GError **error) {
    context_set_detail(session->context, request->enable);
    session_refresh(session);
    return true;
}

static bool serve_reload_rules(Session *session, G_GNUC_UNUSED const Request *request,
                               G_GNUC_UNUSED Event *reply, G_GNUC_UNUSED GError **error) {
    session_refresh(session);
    decoder_set_drop(session->decoders, "rules");
    decoder_set_update(session->decoders);
    return true;
}

static const struct {
    RequestHandler *serve;
    unsigned states;
} handlers[] = {
    [REQUEST_MOVE] = {serve_move, STOPPED},
    [REQUEST_RUN_TO] = {serve_run_to, STOPPED},
    [REQUEST_INTERRUPT] = {serve_interrupt, OPEN},
    [REQUEST_RESTART] = {serve_restart, OPEN},
    [REQUEST_BUILD] = {serve_build, OPEN | UNBUILT},
    [REQUEST_CHOOSE] = {serve_choose, UNBUILT},
    [REQUEST_LET_RUN] = {serve_let_run, OPEN},
    [REQUEST_THREADS] = {serve_threads, STOPPED},
    [REQUEST_THREAD_GROUPS] = {serve_thread_groups, STOPPED},
    [REQUEST_NATIVE_FRAMES] = {serve_native_frames, STOPPED},
    [REQUEST_LOGICAL_FRAMES] = {serve_logical_frames, STOPPED},
    [REQUEST_LOAD_SYMBOLS] = {serve_load_symbols, STOPPED},
    [REQUEST_CHECK_SOURCE] = {serve_check_source, STOPPED},
    [REQUEST_SET_DETAIL] = {serve_set_detail, OPEN},
    [REQUEST_RELOAD_RULES] = {serve_reload_rules, STOPPED},
    [REQUEST_VARIABLES] = {serve_variables, STOPPED},
    [REQUEST_CHILDREN] = {serve_children, STOPPED},
    [REQUEST_RAW_FRAME] = {serve_raw_frame, STOPPED},
    [REQUEST_EVALUATE] = {serve_evaluate, STOPPED},
    [REQUEST_ASSIGN] = {serve_assign, STOPPED},
    [REQUEST_REGISTERS] = {serve_registers, STOPPED},
    [REQUEST_DISASSEMBLY] = {serve_disassembly, STOPPED},
    [REQUEST_MEMORY] = {serve_memory, STOPPED},
    [REQUEST_ACCOUNTS] = {serve_accounts, STOPPED},
    [REQUEST_PLACES] = {serve_places, OPEN},
    [REQUEST_BREAKPOINT_ADD] = {serve_breakpoint_add, OPEN},
    [REQUEST_BREAKPOINT_TOGGLE] = {serve_breakpoint_toggle, OPEN},
    [REQUEST_BREAKPOINT_CHANGE] = {serve_breakpoint_change, OPEN},
    [REQUEST_BREAKPOINT_REMOVE] = {serve_breakpoint_remove, OPEN},
    [REQUEST_COMMAND] = {serve_command, OPEN},
    [REQUEST_COMPLETE] = {serve_complete, OPEN},
    [REQUEST_TASK_GROUPS] = {serve_task_groups, STOPPED},
    [REQUEST_TASK_INSTANCES] = {serve_task_instances, STOPPED},
    [REQUEST_TASK_COLUMNS] = {serve_task_columns, OPEN},
    [REQUEST_TASK_MATCHES] = {serve_task_matches, STOPPED},
    [REQUEST_WAIT] = {serve_wait, STOPPED},
    [REQUEST_WAITS] = {serve_waits, STOPPED},
    [REQUEST_SNAPSHOT] = {serve_snapshot, AT_REST},
    [REQUEST_SNAPSHOT_AGAIN] = {serve_snapshot, STOPPED},
    [REQUEST_SAVE_REPORT] = {serve_save_report, AT_REST},
    [REQUEST_SAVE_NOTE] = {serve_save_note, STOPPED},
    [REQUEST_SAVE_CORE] = {serve_save_core, STOPPED},
    [REQUEST_STACK_TEXT] = {serve_stack_text, STOPPED},
};

void session_forget_stop(Session *session) {
    values_forget(session->values);
    tasks_forget(session->tasks);
    stacks_forget(session->stacks);
    g_hash_table_remove_all(session->walks);
    context_reset(session->context);
}

void session_refresh(Session *session) {
    if (session->state == SESSION_STOPPED) {
        session_forget_stop(session);
        session->stop_number++;
        control_announce(session, EVENT_REFRESHED);
    }
}

bool session_require_stop(const Session *session, GError **error) {
    static const char *const reasons[] = {
        [SESSION_UNBUILT] = "the program is not built",
        [SESSION_OPENING] = "the program has not stopped yet",
        [SESSION_RUNNING] = "the program is running; interrupt it first",
        [SESSION_EXITED] = "the program has ended",
        [SESSION_FAILED] = "there is no target",
    };
    return session->state == SESSION_STOPPED || fail(error, "%s", reasons[session->state]);
}

static void serve(Session *session, Event *reply) {
    const Request *request = &reply->request;
    g_autoptr(GError) error = NULL;
    reply->stop_number = session->stop_number;
    reply->stop_arena = arena_ref(context_arena(session->context));
    reply->stale = request->stop_number && request->stop_number != session->stop_number;
    if (reply->stale) {
        fail(&error, "that stop has passed");
    } else if (handlers[request->kind].states & 1U << session->state) {
        handlers[request->kind].serve(session, request, reply, &error);
    } else {
        session_require_stop(session, &error);
    }
    if (error) {
        reply->error = arena_string(reply->own_arena, error->message);
        reply->page = (Page){0};
    }
    event_post(session, reply);
}

/* Whether to go on. A cancellation is for the work that was under way, never for the next. */
static bool begin_work(Session *session) {
    progress_reset(session->target_setup.progress);
    return !link_is_closing(session->link);
}

static void *run_session(void *payload) {
    Session *session = payload;
    builds_open_target(session);
    while (begin_work(session)) {
        Event *reply = mailbox_take(session->link->requests);
        if (reply) {
            serve(session, reply);
        } else if (session->state == SESSION_FAILED || session->state == SESSION_UNBUILT) {
            mailbox_wait(session->link->requests);
        } else {
            control_await_target(session);
        }
    }
    progress_reset(session->target_setup.progress);
    control_free(session->control);
    tasks_free(session->tasks);
    stacks_free(session->stacks);
    g_hash_table_unref(session->walks);
    decoder_set_free(session->decoders);
    session->target->ops->close(session->target);
    return NULL;
}

static void post_warning(void *payload, const char *message) {
    session_warn(payload, "%s", message);
}

static void post_log(void *payload, const char *line) {
    Event *event = event_new(payload, EVENT_LOG);
    event->text = arena_string(event->own_arena, line);
    event_post(payload, event);
}

static void post_progress(void *payload, const char *what, uint64_t done, uint64_t total) {
    Event *event = event_new(payload, EVENT_PROGRESS);
    event->text = arena_string(event->own_arena, what);
    event->done = done;
    event->total = total;
    event_post(payload, event);
}

Session *session_start(const SessionSetup *setup) {
    Session *session = g_new0(Session, 1);
    session->setup = *setup;
    session->link = link_new();
    session->target_setup = (TargetSetup){
        .options = setup->options,
        .terminal = setup->terminal,
        .terminal_fd = setup->terminal ? setup->terminal_fd : -1,
        .progress = progress_new(post_progress, session),
        .warn = post_warning,
        .log = post_log,
        .is_false = hit_is_false,
        .payload = session,
        .launch = &session->launch,
    };
    session->builds = builds_new(session);
    session->target = setup->make_target(&session->target_setup);
    session->context = context_new(session->target, &session->target_setup);
    session->decoders = decoder_set_new(session->context, setup->decoders);
    session->control = control_new(session);
    session->breakpoints = breakpoint_table_new();
    session->stacks = stacks_new();
    session->walks = walks_new();
    session->tasks = tasks_new();
    session->values = values_new();
    session->sources = sources_new();
    session->link->thread = thread_start("session", run_session, session);
    return session;
}

void session_close(Session *session) {
    Link *link = session->link;
    pthread_mutex_lock(&link->lock);
    link->closing = true;
    session_cancel(session);
    session_send(session, &(Request){.kind = REQUEST_INTERRUPT}); /* wakes a failed session too */
    pthread_mutex_unlock(&link->lock);
    EntryKind entry = session->setup.options->entry;
    bool runs_on = entry != ENTRY_LAUNCH && entry != ENTRY_CORE;
    if (!thread_ends_within(link->thread, runs_on ? DETACH_PATIENCE_MS : KILL_PATIENCE_MS)) {
        thread_abandon(link->thread);
        return;
    }

    values_free(session->values);
    sources_free(session->sources);
    builds_free(session->builds);
    breakpoint_table_free(session->breakpoints);
    context_free(session->context);
    progress_free(session->target_setup.progress);
    arena_unref(session->stop_texts);
    link_free(link);
    g_free(session);
}

uint64_t session_send(Session *session, const Request *request) {
    Event *reply = event_blank(EVENT_REPLY);
    Arena *arena = reply->own_arena;
    uint64_t id = reply->id = ++session->link->last_id;
    reply->request = *request;
    reply->request.text = arena_string(arena, request->text);
    reply->request.values = arena_string(arena, request->values);
    reply->request.breakpoint = breakpoint_spec_copy(&request->breakpoint, arena);
    mailbox_post(session->link->requests, reply);
    session->target->ops->wake(session->target);
    return id;
}

void session_cancel(Session *session) {
    progress_cancel(session->target_setup.progress);
    if (session->target->ops->abandon) {
        session->target->ops->abandon(session->target);
    }
    session->target->ops->wake(session->target);
}

int session_fd(const Session *session) {
    return mailbox_fd(session->link->events);
}

Event *session_take(Session *session) {
    return mailbox_take(session->link->events);
}

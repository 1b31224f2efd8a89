#include "session/console.h"

#include "base/error.h"
#include "base/path.h"
#include "git/line_history.h"
#include "program/values/inspector.h"
#include "program/values/summary.h"
#include "session/breakpoints.h"
#include "session/builds.h"
#include "session/control.h"
#include "session/expressions.h"
#include "session/memory.h"
#include "session/sharing.h"
#include "session/stacks.h"

#include <errno.h>
#include <string.h>

enum {
    HEX_ROWS = 8,
    FRAMES_SEARCHED = 256,
};

static const struct {
    const char *word;
    MotionKind motion;
} motion_words[] = {
    {"continue", MOTION_CONTINUE},   {"c", MOTION_CONTINUE},
    {"next", MOTION_NEXT},           {"n", MOTION_NEXT},
    {"step", MOTION_STEP},           {"s", MOTION_STEP},
    {"finish", MOTION_FINISH},       {"nexti", MOTION_NEXT_INSTRUCTION},
    {"ni", MOTION_NEXT_INSTRUCTION}, {"stepi", MOTION_STEP_INSTRUCTION},
    {"si", MOTION_STEP_INSTRUCTION}, {"step-library", MOTION_STEP_LIBRARY},
    {"sl", MOTION_STEP_LIBRARY},
};

static bool reply_with(Event *reply, const char *output) {
    const char **lines = arena_array(reply->own_arena, const char *, 1);
    lines[0] = output ? output : "";
    reply->page = (Page){.count = 1, .is_last = true, .lines = lines};
    return true;
}

/* A batch can only select native frames. One that runs a script means the script's, and so does
 * the machinery that a script was found in. */
static FrameRef frame_meant(Session *session, FrameRef selected) {
    FrameRef owner;
    LogicalFrame frame;
    if (!session->setup.options->batch || selected.list != FRAME_IN_NATIVE ||
        !stacks_find_owner(session, &selected, &owner, NULL)) {
        return selected;
    }
    bool stands_in_script = selected.index == 0 && stacks_find_script(session, &selected, &frame);
    if (selected.index == session->stop.frame && owner.list == FRAME_IN_FOLD && owner.index == 0 &&
        (stop_is_from_outside(&session->stop) ||
         (session->stop.reason == STOP_STEP && !stands_in_script))) {
        owner = (FrameRef){selected.stack, FRAME_IN_LOGICAL, 1};
    }
    return stacks_find_frame(session, &owner, &frame, NULL) && frame.is_script ? owner : selected;
}

static bool move(Session *session, const Request *request, MotionKind motion, Event *reply,
                 GError **error) {
    Request step = {.kind = REQUEST_MOVE, .motion = motion};
    if (!session_require_stop(session, error)) {
        return false;
    }
    step.frame = frame_meant(session, request->frame);
    if (step.frame.list == FRAME_IN_NATIVE && motion != MOTION_CONTINUE) {
        stacks_find_owner(session, &request->frame, &step.frame, NULL);
    }
    return serve_move(session, &step, reply, error) && reply_with(reply, NULL);
}

/* LLDB reads `break set ...` as its own `breakpoint set ...`. */
static bool is_place(const char *argument) {
    static const char *const subcommands[] = {"add",    "clear", "command", "delete", "disable",
                                              "enable", "list",  "modify",  "name",   "read",
                                              "set",    "write", NULL};
    g_autofree char *word = g_strndup(argument, strcspn(argument, " "));
    return *word && !strchr("-/", *word) ? !g_strv_contains(subcommands, word)
                                         : *word == '/' && strchr(word, ':');
}

static bool add_breakpoint(Session *session, const Request *request, const char *place,
                           Event *reply, GError **error) {
    Request addition = {.kind = REQUEST_BREAKPOINT_ADD, .frame = request->frame};
    return breakpoint_spec_parse(&addition.breakpoint, reply->own_arena, place, error) &&
           serve_breakpoint_add(session, &addition, reply, error) &&
           reply_with(reply, arena_printf(reply->own_arena, "breakpoint %u: %s\n",
                                          reply->request.number, place));
}

static ThreadId thread_of(const Session *session, const Request *request) {
    return request->frame.stack.thread ? request->frame.stack.thread : session->stop.thread;
}

static Decoder *decoder_with_command(const Session *session, const char *word) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        if ((*at)->class->commands && g_strv_contains((*at)->class->commands, word)) {
            return *at;
        }
    }
    return NULL;
}

static bool run_in_decoder(Session *session, Decoder *decoder, const Request *request,
                           const char *line, Event *reply, GError **error) {
    StackRef stack = {thread_of(session, request)};
    bool is_whole = false;
    const GArray *frames = session_require_stop(session, error)
                               ? stacks_logical(session, &stack, UINT32_MAX, &is_whole, error)
                               : NULL;
    return frames &&
           reply_with(reply, decoder->class->command(decoder, line, stack.thread,
                                                     (LogicalFrame *)frames->data, frames->len));
}

static bool run_in_target(Session *session, const Request *request, const char *line, Event *reply,
                          GError **error) {
    Target *target = session->target;
    if (!target->ops->command) {
        return fail(error, "this target has no command '%s'", line);
    }
    ThreadId thread = 0;
    uint32_t index = 0;
    if (session->state == SESSION_STOPPED &&
        !stacks_find_native(session, &request->frame, &thread, &index, NULL)) {
        thread = thread_of(session, request);
        index = 0;
    }
    CommandResult result = target->ops->command(target, reply->own_arena, thread, index, line);
    control_note_command(session);
    if (result.resumed) {
        control_note_running(session);
    } else if (result.state_changed) {
        session_refresh(session);
    }
    if (session->state == SESSION_STOPPED && result.thread &&
        (result.thread != thread || result.frame != index)) {
        Event *selected = event_new(session, EVENT_SELECTED);
        selected->request.frame = (FrameRef){{result.thread}, FRAME_IN_NATIVE, result.frame, 0};
        event_post(session, selected);
    }
    return reply_with(reply, result.output);
}

/* What needs a compiler goes to the target's own `p`, which keeps its result under a name. */
static bool print(Session *session, const Request *request, const char *word, const char *text,
                  Event *reply, GError **error) {
    LogicalFrame frame;
    FrameRef meant = frame_meant(session, request->frame);
    if (!stacks_find_frame(session, &meant, &frame, error)) {
        return false;
    }
    Bindings bindings = expressions_bind(session, &request->frame.stack, &frame);
    const ValueReader *reader = &bindings.reader;
    const char *spelling = NULL;
    Value value = expressions_read(session, &bindings, text, NULL, &spelling);
    if (spelling) {
        return run_in_target(
            session, request,
            arena_printf(reader->arena, "%s %s", word, *word == 'v' ? text : spelling), reply,
            error);
    }
    if (!value.type) {
        return fail(error, "%s", value.error);
    }
    bool is_named = *word == 'v' || !session->target->ops->evaluate;
    return reply_with(reply, arena_printf(reply->own_arena, "(%s) %s%s%s\n",
                                          inspector_type_name(reader, value), is_named ? text : "",
                                          is_named ? " = " : "",
                                          summary_of(reader, value, SUMMARY_WHOLE).text));
}

/* LLDB's `v` takes options and several names, and its `p` options that end with "--". */
static bool is_print(const char *word, const char *argument) {
    return *argument &&
           (g_str_equal(word, "v") ? !strchr(argument, ' ') && *argument != '-'
                                   : (g_str_equal(word, "p") || g_str_equal(word, "print")) &&
                                         !(*argument == '-' && strstr(argument, "-- ")));
}

static bool build(Session *session, const Request *request, Event *reply, GError **error) {
    return serve_build(session, request, reply, error) &&
           serve_restart(session, request, reply, error) && reply_with(reply, NULL);
}

static bool hex(Session *session, const Request *request, Event *reply, GError **error) {
    Request rows = *request;
    rows.count = HEX_ROWS;
    if (!serve_memory(session, &rows, reply, error)) {
        return false;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < reply->page.count; i++) {
        g_string_append_printf(text, "%s\n", reply->page.lines[i]);
    }
    return reply_with(reply, arena_string(reply->own_arena, text->str));
}

static bool reply_with_file(const Request *request, Event *reply) {
    return reply_with(reply, arena_printf(reply->own_arena, "saved %s\n", request->text));
}

static bool save_note(Session *session, const Request *request, Event *reply, GError **error) {
    return serve_save_note(session, request, reply, error) && reply_with_file(request, reply);
}

static bool save_core(Session *session, const Request *request, Event *reply, GError **error) {
    return serve_save_core(session, request, reply, error) && reply_with_file(request, reply);
}

/* The file may be named by the end of its path, where a frame of the stack lies in it. */
static bool find_line(Session *session, const Request *request, Arena *arena, Position *line,
                      GError **error) {
    LogicalFrame frame;
    BreakpointSpec place;
    if (!*request->text) {
        *line = stacks_find_frame(session, &request->frame, &frame, NULL) ? frame.position : *line;
        return line->file || fail(error, "the selected frame has no source line");
    }
    if (!breakpoint_spec_parse(&place, arena, request->text, NULL) || place.kind != BREAK_AT_LINE) {
        return fail(error, "write it as history, or as history FILE:LINE");
    }
    *line = (Position){place.subject, place.line};
    const GArray *frames =
        session->state == SESSION_STOPPED && !g_file_test(place.subject, G_FILE_TEST_EXISTS)
            ? stacks_logical(session, &request->frame.stack, FRAMES_SEARCHED, &(bool){false}, NULL)
            : NULL;
    for (guint i = frames ? frames->len : 0; i-- > 0;) {
        const char *file = g_array_index(frames, LogicalFrame, i).position.file;
        line->file = file && path_ends_with(file, place.subject) ? file : line->file;
    }
    return true;
}

static bool history(Session *session, const Request *request, Event *reply, GError **error) {
    Position line = {0};
    if (session->setup.options->no_git) {
        return fail(error, "there is no history with --no-git");
    }
    if ((!*request->text && !session_require_stop(session, error)) ||
        !find_line(session, request, reply->own_arena, &line, error)) {
        return false;
    }
    g_autofree char *path = realpath(line.file, NULL);
    if (!path) {
        return fail(error, "%s: %s", line.file, g_strerror(errno));
    }
    g_autofree char *text = line_history_text(
        path, line.line, progress_cancel_fd(context_progress(session->context)), error);
    return text && reply_with(reply, arena_printf(reply->own_arena, "%s\n", text));
}

/* Each is given its argument as the request's text. One that needs it also needs a stop. */
static const struct {
    const char *word;
    const char *argument; /* NULL where it may be left out */
    RequestHandler *serve;
} own_commands[] = {
    {"build", NULL, build},           {"hex", "EXPRESSION", hex},       {"history", NULL, history},
    {"save-note", "FILE", save_note}, {"save-core", "FILE", save_core},
};

static bool run_own(Session *session, const Request *request, size_t index, const char *argument,
                    Event *reply, GError **error) {
    const char *needed = own_commands[index].argument;
    Request own = {.frame = request->frame, .text = argument};
    if (needed && !*argument) {
        return fail(error, "write it as %s %s", own_commands[index].word, needed);
    }
    return (!needed || session_require_stop(session, error)) &&
           own_commands[index].serve(session, &own, reply, error);
}

bool serve_command(Session *session, const Request *request, Event *reply, GError **error) {
    g_autofree char *line = g_strstrip(g_strdup(request->text));
    /* Without options, LLDB's own writes a file that nothing can open. */
    const char *start = g_str_has_prefix(line, "process save-core ") && !strstr(line, " -")
                            ? strchr(line, ' ') + 1
                            : line;
    g_autofree char *word = g_strndup(start, strcspn(start, " "));
    const char *argument = start + strlen(word);
    argument += strspn(argument, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(motion_words); i++) {
        if (strcmp(line, motion_words[i].word) == 0) {
            return move(session, request, motion_words[i].motion, reply, error);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(own_commands); i++) {
        if (strcmp(word, own_commands[i].word) == 0) {
            return run_own(session, request, i, argument, reply, error);
        }
    }
    if ((strcmp(word, "b") == 0 || strcmp(word, "break") == 0) && is_place(argument)) {
        return add_breakpoint(session, request, argument, reply, error);
    }
    if (is_print(word, argument) && session->state == SESSION_STOPPED) {
        return print(session, request, word, argument, reply, error);
    }
    /* LLDB's own `run` would start a process behind the session's back. */
    if (strcmp(line, "run") == 0 || strcmp(line, "r") == 0) {
        return serve_restart(session, request, reply, error) && reply_with(reply, NULL);
    }
    Decoder *decoder = decoder_with_command(session, word);
    return decoder ? run_in_decoder(session, decoder, request, line, reply, error)
                   : run_in_target(session, request, line, reply, error);
}

static void offer(GArray *words, const char *typed, const char *word) {
    for (guint i = 0; i < words->len; i++) {
        if (strcmp(g_array_index(words, const char *, i), word) == 0) {
            return;
        }
    }
    if (g_str_has_prefix(word, typed) && strlen(word) > 2) {
        g_array_append_val(words, word);
    }
}

bool serve_complete(Session *session, const Request *request, Event *reply,
                    G_GNUC_UNUSED GError **error) {
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(const char *));
    if (session->target->ops->complete) {
        session->target->ops->complete(session->target, reply->own_arena, request->text, words);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(motion_words); i++) {
        offer(words, request->text, motion_words[i].word);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(own_commands); i++) {
        offer(words, request->text, own_commands[i].word);
    }
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        for (const char *const *word = (*at)->class->commands; word && *word; word++) {
            offer(words, request->text, *word);
        }
    }
    return page_of_array(reply, words);
}

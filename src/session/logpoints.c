#include "session/logpoints.h"

#include "base/error.h"
#include "program/values/summary.h"
#include "session/conditions.h"
#include "session/expressions.h"
#include "session/stacks.h"

#include <inttypes.h>
#include <string.h>

/* Texts and expressions in turn, beginning and ending with a text. NULL where a brace is alone. */
static GPtrArray *split_message(const char *message) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = message; *at; at++) {
        if (!strchr("{}", *at) || at[1] == *at) {
            at += strchr("{}", *at) != NULL;
            g_string_append_c(text, *at);
            continue;
        }
        const char *end = *at == '{' ? strchr(at, '}') : NULL;
        if (!end || end == at + 1) {
            return NULL;
        }
        g_ptr_array_add(parts, g_strdup(text->str));
        g_ptr_array_add(parts, g_strndup(at + 1, (gsize)(end - at - 1)));
        g_string_truncate(text, 0);
        at = end;
    }
    g_ptr_array_add(parts, g_strdup(text->str));
    return g_steal_pointer(&parts);
}

bool logpoint_check(Session *session, const char *message, const GArray *addresses,
                    GError **error) {
    g_autoptr(GPtrArray) parts = split_message(message);
    if (!parts) {
        return fail(error, "the message '%s' has a lone brace; write {NAME}, or {{ for the sign",
                    message);
    }
    for (guint i = 1; i < parts->len; i += 2) {
        if (!expression_check(session, "expression", parts->pdata[i], addresses, error)) {
            return false;
        }
    }
    return true;
}

static const GArray *frames_of(Session *session, const StackRef *stack) {
    return stacks_logical(session, stack, UINT32_MAX, &(bool){false}, NULL);
}

Address task_of_stack(Session *session, const StackRef *stack) {
    const GArray *frames = frames_of(session, stack);
    Address task = 0;
    for (guint i = 0; frames && i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        task = frame->suspension_points && frame->address ? frame->address : task;
        if (task && frame->root) {
            break;
        }
    }
    return task;
}

bool thread_runs_task(Session *session, ThreadId thread, Address task) {
    const GArray *frames = frames_of(session, &(StackRef){thread});
    for (guint i = 0; frames && i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        if (frame->suspension_points && frame->address == task) {
            return true;
        }
    }
    return false;
}

/* From memory alone: a call into the program at each hit could disturb it. */
static void add_value(Session *session, Bindings *bindings, const char *text, GString *line) {
    Value value = expressions_read(session, bindings, text, NULL, &(const char *){NULL});
    if (value.type) {
        g_string_append(line, summary_of(&bindings->reader, value, SUMMARY_BRIEF).text);
    } else {
        g_string_append_printf(line, "<%s>", value.error);
    }
}

void logpoint_print(Session *session, const Breakpoint *breakpoint, ThreadId thread,
                    uint32_t hidden) {
    g_autoptr(GPtrArray) parts = split_message(breakpoint->spec.message);
    FrameRef place = {{thread}, FRAME_IN_NATIVE, hidden};
    LogicalFrame frame = {0};
    if (!stacks_find_script(session, &place, &frame)) {
        stacks_find_frame(session, &place, &frame, NULL);
    }
    Bindings bindings = expressions_bind(session, &place.stack, &frame);
    bindings.looks_outward = true;
    Address task = task_of_stack(session, &place.stack);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, task ? "[task 0x%" PRIx64 "] " : "[thread %" PRIu64 "] ",
                    task ? task : thread);
    for (guint i = 0; parts && i < parts->len; i++) {
        if (i % 2 == 0) {
            g_string_append(line, parts->pdata[i]);
        } else {
            add_value(session, &bindings, parts->pdata[i], line);
        }
    }
    session->target_setup.log(session, line->str);
}

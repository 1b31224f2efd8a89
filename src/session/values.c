#include "session/values.h"

#include "base/error.h"
#include "session/stacks.h"
#include "session/value_path.h"

#include <inttypes.h>

/* A value is known across stops by its path: its frame's identity, then each name down to it. */
struct Values {
    GHashTable *before;  /* path -> value, as the last stop showed it */
    GHashTable *now;     /* the same for this stop */
    GHashTable *handles; /* handle -> path */
};

static GHashTable *text_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Values *values_new(void) {
    Values *values = g_new(Values, 1);
    *values = (Values){text_table(), text_table(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return values;
}

void values_free(Values *values) {
    g_hash_table_unref(values->before);
    g_hash_table_unref(values->now);
    g_hash_table_unref(values->handles);
    g_free(values);
}

void values_note_stop(Values *values) {
    /* Quick keys can pass a stop before anything of it is shown. */
    if (g_hash_table_size(values->now) > 0) {
        g_hash_table_unref(values->before);
        values->before = values->now;
        values->now = text_table();
    }
    g_hash_table_remove_all(values->handles);
}

static void mark_changes(Values *values, Arena *arena, const char *parent, Variable *variables,
                         uint32_t count) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (Variable *variable = variables; count > 0; variable++, count--) {
        /* An inner scope may use a name again. */
        const char *name = variable->name ? variable->name : "";
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
        g_hash_table_insert(uses, (void *)name, GUINT_TO_POINTER(use + 1));
        g_autofree char *path = g_strdup_printf("%s\n%s#%u", parent, name, use);

        if (variable->value && !variable->unavailable && !variable->out_of_scope) {
            const char *before = g_hash_table_lookup(values->before, path);
            variable->changed = before && !g_str_equal(before, variable->value);
            g_hash_table_insert(values->now, g_strdup(path), g_strdup(variable->value));
        }
        if (variable->children) {
            Variable *children =
                arena_copy(arena, variable->children, sizeof *children * variable->child_count);
            mark_changes(values, arena, path, children, variable->child_count);
            variable->children = children;
        } else if (variable->has_children) {
            g_hash_table_insert(values->handles, GSIZE_TO_POINTER(variable->handle),
                                g_strdup(path));
        }
    }
}

static bool reply_with(Session *session, Event *reply, const char *path, GArray *variables) {
    mark_changes(session->values, reply->own_arena, path, (Variable *)variables->data,
                 variables->len);
    return page_of_array(reply, variables);
}

/* Tells two calls of one function apart, so that recursion marks nothing falsely. */
static char *frame_identity(Session *session, const StackRef *stack, const LogicalFrame *frame) {
    Debuggee *debuggee = scene_debuggee(session->scene);
    uint64_t address = frame->address;
    if (!address && frame->on_thread && debuggee) {
        debuggee->ops->frame_register(debuggee, stack->thread, frame->first_native, "cfa",
                                      &address);
    }
    return g_strdup_printf("%s@%" PRIx64, frame->function ? frame->function : "", address);
}

static GArray *variable_array(void) {
    return g_array_new(FALSE, FALSE, sizeof(Variable));
}

bool values_of_frame(Session *session, const StackRef *stack, const LogicalFrame *frame,
                     GArray *variables, GError **error) {
    Decoder *decoder = frame->decoder;
    if (decoder && decoder->class->variables &&
        decoder->class->variables(decoder, stack, frame, variables)) {
        return true;
    }
    if (!frame->on_thread || !stack->thread) {
        return fail(error, "nothing is known of this frame's variables");
    }
    bool read =
        session->target->ops->variables(session->target, scene_arena(session->scene), stack->thread,
                                        frame->first_native, variables, error);
    if (read && decoder && decoder->class->tidy_variables) {
        decoder->class->tidy_variables(decoder, variables);
    }
    return read;
}

bool serve_variables(Session *session, const Request *request, Event *reply, GError **error) {
    const StackRef *stack = &request->frame.stack;
    g_autoptr(GArray) variables = variable_array();
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error) ||
        !values_of_frame(session, stack, &frame, variables, error)) {
        return false;
    }
    g_autofree char *identity = frame_identity(session, stack, &frame);
    return reply_with(session, reply, identity, variables);
}

bool serve_children(Session *session, const Request *request, Event *reply, GError **error) {
    const char *known =
        g_hash_table_lookup(session->values->handles, GSIZE_TO_POINTER(request->handle));
    if (!known) {
        return fail(error, "that value is from an earlier stop");
    }
    g_autofree char *path = g_strdup(known);
    g_autoptr(GArray) children = variable_array();
    session->target->ops->children(session->target, scene_arena(session->scene), request->handle,
                                   request->first, request->count, children);
    mark_changes(session->values, reply->own_arena, path, (Variable *)children->data,
                 children->len);
    return page_at(reply, request->first, children, children->len < request->count);
}

bool serve_raw_frame(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) rows = variable_array();
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Decoder *decoder = frame.decoder;
    if (!decoder || !decoder->class->raw_frame ||
        !decoder->class->raw_frame(decoder, &frame, rows)) {
        return fail(error, "only a coroutine has a raw frame");
    }
    g_autofree char *path = g_strdup_printf("raw@%" PRIx64, frame.address);
    return reply_with(session, reply, path, rows);
}

bool serve_evaluate(Session *session, const Request *request, Event *reply, GError **error) {
    Target *target = session->target;
    LogicalFrame frame;
    if (!target->ops->evaluate) {
        return fail(error, "this target cannot evaluate expressions");
    }
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    ThreadId thread = request->frame.stack.thread;
    Variable result;
    if (frame.on_thread && thread) {
        result = target->ops->evaluate(target, scene_arena(session->scene), thread,
                                       frame.first_native, request->text);
    } else {
        g_autoptr(GArray) variables = variable_array();
        values_of_frame(session, &request->frame.stack, &frame, variables, NULL);
        result = value_path_follow(target, scene_arena(session->scene), variables, request->text);
    }
    g_autoptr(GArray) results = variable_array();
    g_array_append_val(results, result);
    g_autofree char *identity = frame_identity(session, &request->frame.stack, &frame);
    g_autofree char *path = g_strconcat("watch in ", identity, NULL);
    return reply_with(session, reply, path, results);
}

bool serve_assign(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                  GError **error) {
    Target *target = session->target;
    if (!target->ops->assign) {
        return fail(error, "this target cannot change values");
    }
    if (!target->ops->assign(target, request->handle, request->text, error)) {
        return false;
    }
    session_refresh(session);
    return true;
}

bool serve_registers(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) registers = variable_array();
    ThreadId thread = 0;
    uint32_t index = 0;
    if (!stacks_find_native(session, &request->frame, &thread, &index, error) ||
        !session->target->ops->registers(session->target, scene_arena(session->scene), thread,
                                         index, registers, error)) {
        return false;
    }
    g_autofree char *path = g_strdup_printf("registers@%" PRIu64 "/%u", thread, index);
    return reply_with(session, reply, path, registers);
}

bool serve_disassembly(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
    ThreadId thread = 0;
    uint32_t index = 0;
    return stacks_find_native(session, &request->frame, &thread, &index, error) &&
           session->target->ops->disassemble(session->target, reply->own_arena, thread, index,
                                             instructions, error) &&
           page_of_array(reply, instructions);
}

/* A coroutine's clones, like a template's instances, have one name and line, or no line at all. */
static void drop_twins(GArray *places) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint kept = 0;
    for (guint i = 0; i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        if ((!place.function || place.position.line > 0) &&
            g_hash_table_add(seen,
                             g_strdup_printf("%s\n%s:%u", place.function ? place.function : "",
                                             place.position.file, place.position.line))) {
            g_array_index(places, Place, kept++) = place;
        }
    }
    g_array_set_size(places, kept);
}

bool serve_places(Session *session, G_GNUC_UNUSED const Request *request, Event *reply,
                  GError **error) {
    if (!session->target->ops->places) {
        return fail(error, "this target has no list of files and functions");
    }
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    session->target->ops->places(session->target, reply->own_arena, places);
    drop_twins(places);
    return page_of_array(reply, places);
}

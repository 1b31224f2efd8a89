#include "session/values.h"

#include "base/error.h"
#include "program/stacks/stack.h"
#include "program/values/inspector.h"
#include "session/expressions.h"
#include "session/stacks.h"

#include <inttypes.h>

/* A value is known across stops by its path: its frame's identity, then each name down to it. */
struct Values {
    GHashTable *before;  /* path -> value, as the last stop showed it */
    GHashTable *now;     /* the same for this stop */
    GHashTable *handles; /* handle -> path */
    Inspector *inspector;
};

static GHashTable *text_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Values *values_new(void) {
    Values *values = g_new(Values, 1);
    *values = (Values){text_table(), text_table(), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       inspector_new()};
    return values;
}

void values_free(Values *values) {
    g_hash_table_unref(values->before);
    g_hash_table_unref(values->now);
    g_hash_table_unref(values->handles);
    inspector_free(values->inspector);
    g_free(values);
}

void values_forget(Values *values) {
    inspector_reset(values->inspector);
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

bool values_find(const Values *values, uint64_t handle, ValueReader *reader, Value *value) {
    return inspector_find(values->inspector, handle, reader, value);
}

static void mark_changes(Values *values, const char *parent, GArray *variables) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < variables->len; i++) {
        Variable *variable = &g_array_index(variables, Variable, i);
        /* An inner scope may use a name again. */
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, variable->name));
        g_hash_table_insert(uses, (void *)variable->name, GUINT_TO_POINTER(use + 1));
        g_autofree char *path = g_strdup_printf("%s\n%s#%u", parent, variable->name, use);
        if (!variable->unavailable && !variable->out_of_scope) {
            const char *before = g_hash_table_lookup(values->before, path);
            variable->changed = before && !g_str_equal(before, variable->value);
            g_hash_table_insert(values->now, g_strdup(path), g_strdup(variable->value));
        }
        if (variable->has_children) {
            g_hash_table_insert(values->handles, GSIZE_TO_POINTER(variable->handle),
                                g_strdup(path));
        }
    }
}

static GArray *array_of(size_t element_size) {
    return g_array_new(FALSE, FALSE, (guint)element_size);
}

static void describe(Session *session, Program *program, const GArray *rows, GArray *variables) {
    ValueReader reader = {program, context_arena(session->context)};
    for (guint i = 0; i < rows->len; i++) {
        const NamedValue *row = &g_array_index(rows, NamedValue, i);
        if (!row->is_artificial) {
            Variable variable = inspector_describe(session->values->inspector, &reader, row);
            g_array_append_val(variables, variable);
        }
    }
}

static bool reply_with(Session *session, Event *reply, const char *path, Program *program,
                       const GArray *rows) {
    g_autoptr(GArray) variables = array_of(sizeof(Variable));
    describe(session, program, rows, variables);
    mark_changes(session->values, path, variables);
    return page_of_array(reply, variables);
}

/* Tells two calls of one function apart, so that recursion marks nothing falsely. */
static char *frame_identity(const LogicalFrame *frame, const Bindings *bindings) {
    return g_strdup_printf("%s@%" PRIx64, frame->function ? frame->function : "",
                           frame->address ? frame->address : bindings->frame.cfa);
}

bool values_of_frame(Session *session, const StackRef *stack, const LogicalFrame *frame,
                     GArray *variables, GError **error) {
    g_autoptr(GArray) rows = array_of(sizeof(NamedValue));
    Bindings bindings = expressions_bind(session, stack, frame);
    bool is_read = expressions_variables(&bindings, frame, rows, error);
    describe(session, bindings.reader.program, rows, variables);
    return is_read;
}

bool serve_variables(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) rows = array_of(sizeof(NamedValue));
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Bindings bindings = expressions_bind(session, &request->frame.stack, &frame);
    g_autofree char *identity = frame_identity(&frame, &bindings);
    return expressions_variables(&bindings, &frame, rows, error) &&
           reply_with(session, reply, identity, bindings.reader.program, rows);
}

bool serve_children(Session *session, const Request *request, Event *reply, GError **error) {
    g_autofree char *path =
        g_strdup(g_hash_table_lookup(session->values->handles, GSIZE_TO_POINTER(request->handle)));
    if (!path) {
        return fail(error, "that value is from an earlier stop");
    }
    g_autoptr(GArray) children = array_of(sizeof(Variable));
    if (request->handle >= FIRST_TARGET_HANDLE) {
        g_autoptr(GArray) rows = array_of(sizeof(NamedValue));
        session->target->ops->children(session->target, context_arena(session->context),
                                       request->handle, request->first, request->count, rows);
        describe(session, context_program(session->context), rows, children);
    } else {
        inspector_children(session->values->inspector, request->handle, request->first,
                           request->count, children);
    }
    mark_changes(session->values, path, children);
    return page_at(reply, request->first, children, children->len < request->count);
}

bool serve_raw_frame(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) rows = array_of(sizeof(NamedValue));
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
    return reply_with(session, reply, path, context_program(session->context), rows);
}

bool serve_evaluate(Session *session, const Request *request, Event *reply, GError **error) {
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Bindings bindings = expressions_bind(session, &request->frame.stack, &frame);
    NamedValue result = expressions_evaluate(session, &bindings, request->text, NULL);
    g_autoptr(GArray) rows = g_array_append_val(array_of(sizeof(NamedValue)), result);
    g_autofree char *identity = frame_identity(&frame, &bindings);
    g_autofree char *path = g_strconcat("watch in ", identity, NULL);
    return reply_with(session, reply, path, bindings.reader.program, rows);
}

bool serve_assign(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                  GError **error) {
    ValueReader reader;
    Value place;
    LogicalFrame frame;
    if (!inspector_find(session->values->inspector, request->handle, &reader, &place)) {
        return fail(error, "only a number, an enumerator or a pointer can be changed");
    }
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Bindings bindings = expressions_bind(session, &request->frame.stack, &frame);
    if (!expressions_assign(session, &bindings, place, request->text, error)) {
        return false;
    }
    session_refresh(session);
    return true;
}

bool serve_registers(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) registers = array_of(sizeof(NamedValue));
    ThreadId thread = 0;
    uint32_t index = 0;
    if (!stacks_find_native(session, &request->frame, &thread, &index, error) ||
        !session->target->ops->registers(session->target, context_arena(session->context), thread,
                                         index, registers, error)) {
        return false;
    }
    g_autofree char *path = g_strdup_printf("registers@%" PRIu64 "/%u", thread, index);
    return reply_with(session, reply, path, context_program(session->context), registers);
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

#include "coroutine/frames/rows.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/frames/locals.h"
#include "coroutine/frames/located.h"
#include "program/stacks/variables.h"
#include "program/values/access.h"

#include <string.h>

static void add_captures(Catalog *catalog, Value pointer, GArray *rows) {
    Value closure = value_dereference(
        &(ValueReader){catalog->program, context_arena(catalog->context)}, pointer);
    uint32_t count = 0;
    const Member *captures = type_members(closure.error ? NULL : closure.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = captures[i].name;
        NamedValue row = {g_str_has_prefix(name, "__") ? name + strlen("__") : name,
                          value_part(closure, captures[i].type, captures[i].offset)};
        g_array_append_val(rows, row);
    }
}

static void add_local(const CoroutineFrame *frame, const Local *local, bool is_alive, bool in_scope,
                      GArray *rows) {
    const Coroutine *coroutine = frame->coroutine;
    bool is_this = strcmp(local->name, "this") == 0;
    bool is_closure = strcmp(local->name, "__closure") == 0 ||
                      (is_this && g_str_has_suffix(coroutine_name(coroutine), "<lambda>"));
    const Type *type = local->member ? local->member->type : NULL;
    if ((!type && !local->has_namesake) || (is_this && coroutine->compiler == COMPILER_CLANG)) {
        type = program_local_type(coroutine->catalog->program, coroutine->resume, local->name);
    }
    bool has_lost_name = in_scope && !frame_keeps_names(coroutine);
    Value located = has_lost_name ? located_value(frame, local) : (Value){OPTIMISED_OUT};
    Value passed =
        has_lost_name && located.error ? located_argument(frame, local) : (Value){OPTIMISED_OUT};
    if (!passed.error && (is_this || passed.type->is_reference)) {
        located = passed;
    } else if (!passed.error) {
        /* The body may have changed it since. */
        const char *name =
            arena_printf(context_arena(coroutine->catalog->context), "%s@entry", local->name);
        g_array_append_val(rows, ((NamedValue){local->name, {OPTIMISED_OUT, passed.type}}));
        g_array_append_val(rows, ((NamedValue){name, passed}));
        return;
    }
    if (!located.error && is_closure) {
        add_captures(coroutine->catalog, located, rows);
        return;
    }
    if (!located.error) {
        g_array_append_val(rows, ((NamedValue){local->name, located}));
        return;
    }
    if (!local->member || !type) {
        if (in_scope && !(is_closure && coroutine->compiler == COMPILER_GCC)) {
            NamedValue row = {is_closure ? "(captures)" : local->name, {OPTIMISED_OUT, type}};
            g_array_append_val(rows, row);
        }
        return;
    }
    Value value = value_at(type, frame->address + local->member->offset);
    if (is_closure) {
        add_captures(coroutine->catalog, value, rows);
    } else {
        value.error = is_alive ? NULL : "has no value here";
        g_array_append_val(rows, ((NamedValue){local->name, value, .out_of_scope = !in_scope}));
    }
}

static void add_awaited(const CoroutineFrame *frame, GArray *rows) {
    Awaited awaited = awaited_by(frame);
    NamedValue row = {"(awaited)", value_at(awaited.type, frame->address + awaited.offset)};
    if (!awaited.type) {
        row = (NamedValue){
            row.name, {"not known to be in the frame"}, .type_name = awaited.type_name};
    }
    if (awaited.type || awaited.type_name) {
        g_array_append_val(rows, row);
    }
}

static bool is_alive(const Local *local, const LogicalFrame *frame, const struct Source *source) {
    if (local->position.line == 0) {
        return true;
    }
    if (frame->state == FRAME_NOT_STARTED || frame->state == FRAME_FINISHED) {
        return false;
    }
    return frame->position.line == 0 || local_is_alive(local, source, frame->position);
}

void rows_of_locals(const CoroutineFrame *frame, const LogicalFrame *shown, GArray *rows) {
    const struct Source *source =
        context_source(frame->coroutine->catalog->context, shown->position.file);
    uint32_t count = 0;
    const Local *all = locals_of(frame->coroutine, &count);
    g_autoptr(GHashTable) meant = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < count; i++) {
        if (is_alive(&all[i], shown, source)) {
            g_hash_table_insert(meant, (void *)all[i].name, (void *)&all[i]);
        }
    }
    /* What each name means here comes first; what is dead or hidden by another follows. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const Local *local = &all[i];
            bool in_scope = g_hash_table_lookup(meant, local->name) == local;
            if (in_scope == (pass == 0)) {
                add_local(frame, local, is_alive(local, shown, source), in_scope, rows);
            }
        }
    }
    if (shown->state == FRAME_WAITING) {
        add_awaited(frame, rows);
    }
    g_array_append_val(rows, ((NamedValue){"(promise)", coroutine_frame_promise(frame)}));
}

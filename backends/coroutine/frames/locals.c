#include "coroutine/frames/rows.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/functions/declarations.h"
#include "coroutine/functions/outline.h"
#include "program/stacks/variables.h"
#include "program/values/access.h"

#include <string.h>

/* The names that the compilers give to members of their own. */
static const char INVENTED_PATTERN[] = "^(__|_Coro_|_D\\d|D\\.\\d|"
                                       "(Is|Fs|Aw\\d+|Yd\\d+|T\\d{3})(_\\d+_\\d+)?$|"
                                       "(PointerType|UnknownType|(struct|class|union)_.*)_\\d+$)";

/* g++ puts the parameters before the index, and the locals after it, each with its scope's numbers.
 */
static const char *written_name(const Coroutine *coroutine, const Member *member,
                                const GRegex *scope_suffix) {
    if (coroutine->compiler != COMPILER_GCC ||
        member->offset < layout_of(coroutine)->index_offset) {
        return member->name;
    }
    g_autofree char *name = g_regex_replace_literal(scope_suffix, member->name, -1, 0, "", 0, NULL);
    return arena_string(coroutine->catalog->arena, name);
}

/* Of several that share a name: the one declared at that offset, else the first that is left. */
static Local *find_declared(GArray *list, const char *name, uint64_t offset) {
    Local *found = NULL;
    for (guint i = 0; i < list->len; i++) {
        Local *local = &g_array_index(list, Local, i);
        if (local->member || strcmp(local->name, name) != 0) {
            continue;
        }
        if (local->offset == offset) {
            return local;
        }
        found = found || local->offset ? found : local;
    }
    return found;
}

static int by_place(const void *left, const void *right) {
    return positions_compare(((const Local *)left)->position, ((const Local *)right)->position);
}

static void mark_namesakes(GArray *list) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < list->len; i++) {
        Local *local = &g_array_index(list, Local, i);
        Local *other = g_hash_table_lookup(by_name, local->name);
        if (other) {
            local->has_namesake = other->has_namesake = true;
        }
        g_hash_table_insert(by_name, (void *)local->name, local);
    }
}

/* Gives each declared variable its member of the frame, and adds those that only the frame names.
 */
static void match_members(const Coroutine *coroutine, GArray *list) {
    g_autoptr(GRegex) invented = g_regex_new(INVENTED_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) scope_suffix = g_regex_new("_\\d+_\\d+$", G_REGEX_RAW, 0, NULL);
    const Layout *layout = layout_of(coroutine);
    uint32_t count = 0;
    const Member *members = type_members(layout->frame_type, &count);
    bool has_names = layout->is_unoptimised_clang;
    for (const Member *member = members; member < members + count; member++) {
        const char *name = written_name(coroutine, member, scope_suffix);
        Local *declared = find_declared(list, name, member->offset);
        /* Clang's member for `this` has an invented name even where the others have theirs. */
        Local *self = has_names ? find_declared(list, "this", member->offset) : NULL;
        if (self && self->offset == member->offset) {
            self->member = member;
        } else if (declared) {
            declared->member = member;
        } else if (strcmp(name, "__closure") == 0 ||
                   (*name && !g_regex_match(invented, member->name, 0, NULL))) {
            Local local = {name, .member = member};
            g_array_append_val(list, local);
        }
    }
}

static const Local *locals_of(const Coroutine *coroutine, uint32_t *count) {
    CoroutineCache *cache = coroutine->cache;
    if (!cache->locals) {
        g_autoptr(GArray) list = declared_locals(coroutine);
        match_members(coroutine, list);
        mark_namesakes(list);
        g_array_sort(list, by_place);
        cache->locals = arena_elements(coroutine->catalog->arena, list);
        cache->local_count = list->len;
    }
    *count = cache->local_count;
    return cache->locals;
}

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

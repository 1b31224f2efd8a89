#include "coroutine/frames/locals.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/frames/listing.h"
#include "coroutine/functions/declarations.h"
#include "coroutine/functions/outline.h"
#include "program/stacks/variables.h"

#include <string.h>

/* The names that the compilers give to members of their own. */
static const char INVENTED_PATTERN[] = "^(__|_Coro_|_D\\d|D\\.\\d|"
                                       "(Is|Fs|Aw\\d+|Yd\\d+|T\\d{3})(_\\d+_\\d+)?$|"
                                       "(PointerType|UnknownType|(struct|class|union)_.*)_\\d+$)";

typedef struct Local {
    Declaration declaration;
    const Member *member; /* NULL where the frame does not keep it */
    bool has_namesake;
} Local;

/* g++ puts the parameters before the index, and the locals after it, each with its scope's numbers.
 */
static const char *written_name(Catalog *catalog, const Coroutine *coroutine, const Member *member,
                                const GRegex *scope_suffix) {
    if (coroutine->compiler != COMPILER_GCC ||
        member->offset < layout_of(catalog, coroutine)->index_offset) {
        return member->name;
    }
    g_autofree char *name = g_regex_replace_literal(scope_suffix, member->name, -1, 0, "", 0, NULL);
    return arena_string(catalog_arena(catalog), name);
}

/* Of several that share a name: the one declared at that offset, else the first that is left. */
static Local *find_declared(GArray *list, const char *name, uint64_t offset) {
    Local *found = NULL;
    for (guint i = 0; i < list->len; i++) {
        Local *local = &g_array_index(list, Local, i);
        if (local->member || strcmp(local->declaration.name, name) != 0) {
            continue;
        }
        if (local->declaration.offset == offset) {
            return local;
        }
        found = found || local->declaration.offset ? found : local;
    }
    return found;
}

static int by_place(const void *left, const void *right) {
    return positions_compare(((const Local *)left)->declaration.position,
                             ((const Local *)right)->declaration.position);
}

static void mark_namesakes(GArray *list) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < list->len; i++) {
        Local *local = &g_array_index(list, Local, i);
        Local *other = g_hash_table_lookup(by_name, local->declaration.name);
        if (other) {
            local->has_namesake = other->has_namesake = true;
        }
        g_hash_table_insert(by_name, (void *)local->declaration.name, local);
    }
}

/* Gives each declared variable its member of the frame, and adds those that only the frame names.
 */
static void match_members(Catalog *catalog, const Coroutine *coroutine, GArray *list) {
    g_autoptr(GRegex) invented = g_regex_new(INVENTED_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) scope_suffix = g_regex_new("_\\d+_\\d+$", G_REGEX_RAW, 0, NULL);
    const Layout *layout = layout_of(catalog, coroutine);
    uint32_t count = 0;
    const Member *members = type_members(layout->frame_type, &count);
    bool has_names = false;
    for (uint32_t i = 0; i < count; i++) {
        has_names |= strcmp(members[i].name, "__promise") == 0;
    }
    for (const Member *member = members; member < members + count; member++) {
        const char *name = written_name(catalog, coroutine, member, scope_suffix);
        Local *declared = find_declared(list, name, member->offset);
        /* Clang's member for `this` has an invented name even where the others have theirs. */
        Local *self = has_names ? find_declared(list, "this", member->offset) : NULL;
        if (self && self->declaration.offset == member->offset) {
            self->member = member;
        } else if (declared) {
            declared->member = member;
        } else if (strcmp(name, "__closure") == 0 ||
                   (*name && !g_regex_match(invented, member->name, 0, NULL))) {
            Local local = {{.name = name}, member};
            g_array_append_val(list, local);
        }
    }
}

static const Local *locals_of(Catalog *catalog, const Coroutine *coroutine, uint32_t *count) {
    CoroutineCache *cache = catalog_cache(catalog, coroutine);
    if (!cache->locals) {
        g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(Declaration));
        g_autoptr(GArray) list = g_array_new(false, false, sizeof(Local));
        declarations_read(catalog, coroutine, declarations);
        for (guint i = 0; i < declarations->len; i++) {
            Local local = {.declaration = g_array_index(declarations, Declaration, i)};
            g_array_append_val(list, local);
        }
        match_members(catalog, coroutine, list);
        mark_namesakes(list);
        g_array_sort(list, by_place);
        cache->locals = arena_elements(catalog_arena(catalog), list);
        cache->local_count = list->len;
    }
    *count = cache->local_count;
    return cache->locals;
}

static void add_captures(const Listing *listing, Value closure_pointer) {
    Value closure = value_dereference(&listing->reader, closure_pointer);
    uint32_t count = 0;
    const Member *captures = type_members(closure.error ? NULL : closure.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = captures[i].name;
        listing_add_value(listing, g_str_has_prefix(name, "__") ? name + strlen("__") : name,
                          value_at(captures[i].type, closure.address + captures[i].offset));
    }
}

static void add_local(const Listing *listing, const Coroutine *coroutine, const Local *local,
                      bool is_alive, bool in_scope) {
    Program *program = listing->reader.program;
    const char *name = local->declaration.name;
    bool is_this = strcmp(name, "this") == 0;
    bool is_closure = strcmp(name, "__closure") == 0 ||
                      (is_this && g_str_has_suffix(listing->layout->name, "<lambda>"));
    const Type *type = local->member ? local->member->type : NULL;
    if ((!type && !local->has_namesake) || (is_this && coroutine->compiler == COMPILER_CLANG)) {
        type = program_local_type(program, coroutine->resume, name);
    }
    if (!local->member || !type) {
        if (in_scope && !(is_closure && coroutine->compiler == COMPILER_GCC)) {
            listing_add_missing(listing, is_closure ? "(captures)" : name, type);
        }
        return;
    }
    Value value = value_at(type, listing->address + local->member->offset);
    if (is_closure) {
        add_captures(listing, value);
    } else {
        value.error = is_alive ? NULL : "has no value here";
        listing_add_value(listing, name, value)->out_of_scope = !in_scope;
    }
}

static void add_awaited(const Listing *listing, Awaited awaited) {
    static const char name[] = "(awaited)";
    if (awaited.type) {
        listing_add_value(listing, name, value_at(awaited.type, listing->address + awaited.offset));
    } else if (awaited.type_name) {
        listing_add_value(listing, name, (Value){"not known to be in the frame"})->type_name =
            awaited.type_name;
    }
}

static bool is_alive(const Local *local, const LogicalFrame *frame, const struct Source *source) {
    if (local->declaration.position.line == 0) {
        return true;
    }
    if (frame->state == FRAME_NOT_STARTED || frame->state == FRAME_FINISHED) {
        return false;
    }
    return frame->position.line == 0 ||
           declaration_is_alive(&local->declaration, source, frame->position);
}

bool locals_variables(Catalog *catalog, const LogicalFrame *frame, GArray *variables) {
    CoroutineFrame found;
    Listing listing;
    if (!listing_start(catalog, frame, variables, &found, &listing)) {
        return false;
    }
    const struct Source *source = context_source(catalog_context(catalog), frame->position.file);
    uint32_t count = 0;
    const Local *all = locals_of(catalog, found.coroutine, &count);
    g_autoptr(GHashTable) meant = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < count; i++) {
        if (is_alive(&all[i], frame, source)) {
            g_hash_table_insert(meant, (void *)all[i].declaration.name, (void *)&all[i]);
        }
    }
    /* What each name means here comes first; what is dead or hidden by another follows. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const Local *local = &all[i];
            bool in_scope = g_hash_table_lookup(meant, local->declaration.name) == local;
            if (in_scope == (pass == 0)) {
                add_local(&listing, found.coroutine, local, is_alive(local, frame, source),
                          in_scope);
            }
        }
    }
    if (frame->state == FRAME_WAITING) {
        add_awaited(&listing, awaited_by(catalog, &found));
    }
    listing_add_promise(&listing, "(promise)");
    return true;
}

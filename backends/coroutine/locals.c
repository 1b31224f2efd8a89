#include "coroutine/locals.h"

#include "coroutine/awaited.h"
#include "coroutine/declarations.h"
#include "decode/value.h"

#include <inttypes.h>
#include <string.h>

static const char OPTIMISED_OUT[] = "<optimised out>";

/* The names that the compilers give to members of their own. */
static const char INVENTED_PATTERN[] = "^(__|_Coro_|_D\\d|D\\.\\d|"
                                       "(Is|Fs|Aw\\d+|Yd\\d+|T\\d{3})(_\\d+_\\d+)?$|"
                                       "(PointerType|UnknownType|(struct|class|union)_.*)_\\d+$)";

typedef struct {
    Declaration declaration;
    const Member *member; /* NULL where the frame does not keep it */
    bool has_namesake;
} Local;

struct Locals {
    Catalog *catalog;
    GRegex *invented;
    GRegex *scope_suffix;    /* that g++ adds to a local's name */
    GHashTable *by_function; /* Coroutine to a GArray of Local */
    GHashTable *awaited;     /* a function's number and an index, to Awaited */
};

/* One frame whose rows are being made. */
typedef struct {
    ValueReader reader;
    const Layout *layout;
    Address address;
    GArray *rows;
} Listing;

Locals *locals_new(Catalog *catalog) {
    Locals *locals = g_new0(Locals, 1);
    locals->catalog = catalog;
    locals->invented = g_regex_new(INVENTED_PATTERN, G_REGEX_RAW, 0, NULL);
    locals->scope_suffix = g_regex_new("_\\d+_\\d+$", G_REGEX_RAW, 0, NULL);
    locals->by_function = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    locals->awaited = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    return locals;
}

void locals_free(Locals *locals) {
    g_regex_unref(locals->invented);
    g_regex_unref(locals->scope_suffix);
    g_hash_table_unref(locals->by_function);
    g_hash_table_unref(locals->awaited);
    g_free(locals);
}

static const Member *members_of(Debuggee *debuggee, const Type *type, uint32_t *count) {
    *count = 0;
    return type ? debuggee->ops->type_members(debuggee, type, count) : NULL;
}

/* g++ puts the parameters before the index, and the locals after it. */
static const char *source_name(const Locals *locals, const Coroutine *coroutine,
                               const Member *member) {
    if (coroutine->compiler != COMPILER_GCC ||
        member->offset < layout_of(locals->catalog, coroutine)->index_offset) {
        return member->name;
    }
    g_autofree char *name =
        g_regex_replace_literal(locals->scope_suffix, member->name, -1, 0, "", 0, NULL);
    return arena_string(catalog_arena(locals->catalog), name);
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
    const Declaration *first = &((const Local *)left)->declaration;
    const Declaration *second = &((const Local *)right)->declaration;
    return first->line != second->line ? (int)(first->line - second->line)
                                       : (int)(first->column - second->column);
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

static GArray *read_locals(const Locals *locals, const Coroutine *coroutine) {
    g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(Declaration));
    declarations_read(locals->catalog, coroutine, declarations);
    GArray *list = g_array_new(false, false, sizeof(Local));
    for (guint i = 0; i < declarations->len; i++) {
        Local local = {.declaration = g_array_index(declarations, Declaration, i)};
        g_array_append_val(list, local);
    }

    const Layout *layout = layout_of(locals->catalog, coroutine);
    uint32_t count = 0;
    const Member *members =
        members_of(catalog_debuggee(locals->catalog), layout->frame_type, &count);
    bool has_names = false;
    for (uint32_t i = 0; i < count; i++) {
        has_names |= strcmp(members[i].name, "__promise") == 0;
    }
    for (const Member *member = members; member < members + count; member++) {
        const char *name = source_name(locals, coroutine, member);
        Local *declared = find_declared(list, name, member->offset);
        /* Clang's member for `this` has an invented name even where the others have theirs. */
        Local *self = has_names ? find_declared(list, "this", member->offset) : NULL;
        if (self && self->declaration.offset == member->offset) {
            self->member = member;
        } else if (declared) {
            declared->member = member;
        } else if (strcmp(name, "__closure") == 0 ||
                   (*name && !g_regex_match(locals->invented, member->name, 0, NULL))) {
            Local local = {{.name = name}, member};
            g_array_append_val(list, local);
        }
    }
    mark_namesakes(list);
    g_array_sort(list, by_place);
    return list;
}

static const GArray *locals_of(Locals *locals, const Coroutine *coroutine) {
    GArray *list = g_hash_table_lookup(locals->by_function, coroutine);
    if (!list) {
        list = read_locals(locals, coroutine);
        g_hash_table_insert(locals->by_function, (void *)coroutine, list);
    }
    return list;
}

static Awaited awaited_at(Locals *locals, const CoroutineFrame *frame) {
    if (frame->state != FRAME_WAITING || frame->bad_index) {
        return (Awaited){0};
    }
    uint64_t key = (uint64_t)frame->coroutine->number << 32 | frame->index;
    Awaited *known = g_hash_table_lookup(locals->awaited, &key);
    if (!known) {
        known = g_new(Awaited, 1);
        *known = awaited_find(locals->catalog, frame->coroutine, frame->index);
        g_hash_table_insert(locals->awaited, g_memdup2(&key, sizeof key), known);
    }
    return *known;
}

const char *locals_waits_on(Locals *locals, const CoroutineFrame *frame) {
    return awaited_at(locals, frame).type_name;
}

static Variable *last_row(const Listing *listing) {
    return &g_array_index(listing->rows, Variable, listing->rows->len - 1);
}

static Variable *add_value(const Listing *listing, const char *name, Value value) {
    Debuggee *debuggee = listing->reader.debuggee;
    Variable row = debuggee->ops->describe(debuggee, listing->reader.arena, name, value);
    g_array_append_val(listing->rows, row);
    return last_row(listing);
}

static Variable *add_text(const Listing *listing, const char *name, const char *type,
                          const char *text) {
    Arena *arena = listing->reader.arena;
    Variable row = {.name = arena_string(arena, name),
                    .type = arena_printf(arena, "%.*s", VARIABLE_TEXT_LIMIT, type ? type : ""),
                    .value = arena_printf(arena, "%.*s", VARIABLE_TEXT_LIMIT, text)};
    g_array_append_val(listing->rows, row);
    return last_row(listing);
}

static void add_missing(const Listing *listing, const char *name, const char *type) {
    add_text(listing, name, type, OPTIMISED_OUT)->unavailable = true;
}

static void add_captures(const Listing *listing, Value closure_pointer) {
    Debuggee *debuggee = listing->reader.debuggee;
    Value closure = value_dereference(&listing->reader, closure_pointer);
    uint32_t count = 0;
    const Member *captures = members_of(debuggee, closure.error ? NULL : closure.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = captures[i].name;
        add_value(listing, g_str_has_prefix(name, "__") ? name + strlen("__") : name,
                  value_at(captures[i].type, closure.address + captures[i].offset));
    }
}

static void add_local(const Listing *listing, const Coroutine *coroutine, const Local *local,
                      bool in_scope) {
    Debuggee *debuggee = listing->reader.debuggee;
    const char *name = local->declaration.name;
    bool is_this = strcmp(name, "this") == 0;
    bool is_closure = strcmp(name, "__closure") == 0 ||
                      (is_this && g_str_has_suffix(listing->layout->name, "<lambda>"));
    const Type *type = local->member ? local->member->type : NULL;
    if ((!type && !local->has_namesake) || (is_this && coroutine->compiler == COMPILER_CLANG)) {
        type = debuggee->ops->local_type(debuggee, coroutine->resume, name);
    }
    if (!local->member || !type) {
        if (in_scope && !(is_closure && coroutine->compiler == COMPILER_GCC)) {
            add_missing(listing, is_closure ? "(captures)" : name, type ? type->name : NULL);
        }
        return;
    }
    Value value = value_at(type, listing->address + local->member->offset);
    if (is_closure) {
        add_captures(listing, value);
    } else {
        add_value(listing, name, value)->out_of_scope = !in_scope;
    }
}

static void add_promise(const Listing *listing, const char *name) {
    const Layout *layout = listing->layout;
    if (layout->promise_type) {
        add_value(listing, name,
                  value_at(layout->promise_type, listing->address + layout->promise_offset));
    } else {
        add_missing(listing, name, NULL);
    }
}

static void add_awaited(const Listing *listing, Awaited awaited) {
    static const char name[] = "(awaited)";
    if (awaited.type) {
        add_value(listing, name, value_at(awaited.type, listing->address + awaited.offset));
    } else if (awaited.type_name) {
        add_text(listing, name, awaited.type_name, "<not known to be in the frame>")->unavailable =
            true;
    }
}

static bool start_listing(Locals *locals, const LogicalFrame *shown, GArray *rows,
                          CoroutineFrame *frame, Listing *listing) {
    if (!coroutine_frame_read(locals->catalog, shown->address, frame) ||
        frame->coroutine != shown->decoder_data) {
        return false;
    }
    *listing = (Listing){
        .reader = {catalog_debuggee(locals->catalog), scene_arena(catalog_scene(locals->catalog))},
        .layout = layout_of(locals->catalog, frame->coroutine),
        .address = frame->address,
        .rows = rows,
    };
    return true;
}

static bool is_alive(const Local *local, const LogicalFrame *frame, const struct Source *source) {
    if (local->declaration.line == 0) {
        return true;
    }
    if (frame->state == FRAME_NOT_STARTED || frame->state == FRAME_FINISHED) {
        return false;
    }
    return frame->position.line == 0 ||
           declaration_is_alive(&local->declaration, source, frame->position);
}

bool locals_variables(Locals *locals, const LogicalFrame *frame, GArray *variables) {
    CoroutineFrame found;
    Listing listing;
    if (!start_listing(locals, frame, variables, &found, &listing)) {
        return false;
    }
    const char *file = frame->position.file;
    const struct Source *source = file ? scene_source(catalog_scene(locals->catalog), file) : NULL;
    const GArray *list = locals_of(locals, found.coroutine);
    g_autoptr(GHashTable) meant = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < list->len; i++) {
        Local *local = &g_array_index(list, Local, i);
        if (is_alive(local, frame, source)) {
            g_hash_table_insert(meant, (void *)local->declaration.name, local);
        }
    }
    /* What each name means here comes first; what is dead or hidden by another follows. */
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < list->len; i++) {
            const Local *local = &g_array_index(list, Local, i);
            bool in_scope = g_hash_table_lookup(meant, local->declaration.name) == local;
            if (in_scope == (pass == 0)) {
                add_local(&listing, found.coroutine, local, in_scope);
            }
        }
    }
    if (frame->state == FRAME_WAITING) {
        add_awaited(&listing, awaited_at(locals, &found));
    }
    add_promise(&listing, "(promise)");
    return true;
}

static const char *placed(const Listing *listing, uint64_t offset, uint64_t size,
                          const char *name) {
    return arena_printf(listing->reader.arena, "+%" PRIu64 " [%" PRIu64 "] %s", offset, size, name);
}

static void add_function_pointer(const Listing *listing, uint64_t offset, const char *name) {
    Debuggee *debuggee = listing->reader.debuggee;
    Address word = value_word_at(&listing->reader, listing->address + offset).value;
    const Symbol *symbol = word ? debuggee->ops->symbol_at(debuggee, word) : NULL;
    const char *suffix = symbol ? strrchr(symbol->name, '.') : NULL;
    g_autofree char *text =
        suffix ? g_strdup_printf("0x%" PRIx64 " %s%s", word, listing->layout->name, suffix)
               : g_strdup_printf("0x%" PRIx64, word);
    add_text(listing, placed(listing, offset, sizeof word, name), NULL, text);
}

static int by_offset(const void *left, const void *right) {
    uint64_t first = ((const Member *)left)->offset;
    uint64_t second = ((const Member *)right)->offset;
    return (first > second) - (first < second);
}

static void add_other_members(const Listing *listing) {
    static const char frame_scope[] = ".coro_frame_ty::";
    const Layout *layout = listing->layout;
    uint32_t count = 0;
    const Member *members = members_of(listing->reader.debuggee, layout->frame_type, &count);
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Member));
    g_array_sort(g_array_append_vals(sorted, members, count), by_offset);
    for (guint i = 0; i < sorted->len; i++) {
        const Member *member = &g_array_index(sorted, Member, i);
        if (!member->type || member->offset < FRAME_HEADER_SIZE ||
            (member->offset == layout->promise_offset && layout->promise_type) ||
            (member->offset == layout->index_offset && layout->index_width > 0)) {
            continue;
        }
        Variable *row =
            add_value(listing, placed(listing, member->offset, member->type->size, member->name),
                      value_at(member->type, listing->address + member->offset));
        const char *invented = row->type ? strstr(row->type, frame_scope) : NULL;
        row->type = invented ? invented + strlen(frame_scope) : row->type;
    }
}

bool locals_raw_frame(Locals *locals, const LogicalFrame *frame, GArray *rows) {
    CoroutineFrame found;
    Listing listing;
    if (!start_listing(locals, frame, rows, &found, &listing)) {
        return false;
    }
    const Layout *layout = listing.layout;
    Arena *arena = listing.reader.arena;
    add_text(&listing, "frame", NULL,
             arena_printf(arena, "0x%" PRIx64 ", %s%" PRIu64 " bytes", found.address,
                          layout->frame_type ? "" : "at least ",
                          MAX(layout->frame_size, FRAME_HEADER_SIZE)));
    add_function_pointer(&listing, 0, "resume");
    add_function_pointer(&listing, sizeof(Address), "destroy");
    add_promise(&listing, placed(&listing, layout->promise_offset,
                                 layout->promise_type ? layout->promise_type->size : 0, "promise"));
    if (layout->index_width > 0) {
        add_text(&listing, placed(&listing, layout->index_offset, layout->index_width, "index"),
                 NULL, arena_printf(arena, "%" PRIu32, found.index + found.destroyed));
    }
    if (layout->frame_type) {
        add_other_members(&listing);
    } else {
        add_missing(&listing, "members", NULL);
    }
    return true;
}

#include "coroutine/frames/locals.h"

#include "coroutine/functions/outline.h"
#include "coroutine/points/layout.h"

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

const Local *locals_of(const Coroutine *coroutine, uint32_t *count) {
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

bool frame_keeps_names(const Coroutine *coroutine) {
    const Layout *layout = layout_of(coroutine);
    return layout->frame_type &&
           (coroutine->compiler == COMPILER_GCC || layout->is_unoptimised_clang);
}

#include "coroutine/links/holders.h"

#include "coroutine/libraries.h"
#include "coroutine/links/slots.h"
#include "decode/frames.h"
#include "program/stacks/variables.h"

#include <inttypes.h>

enum {
    THREAD_LIMIT = 64,
    FRAME_LIMIT = 128, /* of each */
    VARIABLE_WORDS = 32,
    FUTEX_SIZE = 4,
};

struct Holders {
    uint64_t generation;
    GPtrArray *all; /* Holder */
    GPtrArray *blocked;
    GHashTable *by_word; /* a word of some variable -> its Holder */
};

static void free_holder(void *data) {
    Holder *holder = data;
    g_array_unref(holder->words);
    g_array_unref(holder->extents);
    g_free(holder);
}

Holders *holders_new(void) {
    Holders *holders = g_new(Holders, 1);
    *holders = (Holders){0, g_ptr_array_new_with_free_func(free_holder), g_ptr_array_new(),
                         g_hash_table_new(NULL, NULL)};
    return holders;
}

void holders_free(Holders *holders) {
    g_ptr_array_unref(holders->all);
    g_ptr_array_unref(holders->blocked);
    g_hash_table_unref(holders->by_word);
    g_free(holders);
}

static Holder *add_holder(Holders *holders, ThreadId thread, bool blocks) {
    Holder *holder = g_new(Holder, 1);
    *holder = (Holder){thread, blocks, .words = g_array_new(false, false, sizeof(Address)),
                       .extents = g_array_new(false, false, sizeof(Extent))};
    g_ptr_array_add(holders->all, holder);
    if (blocks) {
        g_ptr_array_add(holders->blocked, holder);
    }
    return holder;
}

static void add_word(Holders *holders, Holder *holder, Address word) {
    const Holder *known = g_hash_table_lookup(holders->by_word, GSIZE_TO_POINTER(word));
    if (may_be_pointer(word) && (!known || holder->blocks > known->blocks)) {
        g_array_append_val(holder->words, word);
        g_hash_table_insert(holders->by_word, GSIZE_TO_POINTER(word), holder);
    }
}

static void add_value(Catalog *catalog, Holder *holder, Value value) {
    ValueReader reader = {catalog->program, context_arena(catalog->context)};
    Address words[VARIABLE_WORDS];
    size_t count = value.error ? 0 : MIN(value.type->size / sizeof(Address), VARIABLE_WORDS);
    if (count == 0 || value_read(&reader, value, words, count * sizeof(Address))) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        add_word(catalog->holders, holder, program_untag(catalog->program, words[i]));
    }
    if (!value.copy) {
        Extent extent = {value.address, value.address + value.type->size};
        g_array_append_val(holder->extents, extent);
    }
}

/* A plain handle, or an entry of a queue, owns nothing. */
static bool owns_a_frame(Catalog *catalog, const Type *type) {
    return type && type->kind == TYPE_STRUCT && type_has_destructor(type) &&
           slots_of(catalog, type)->count > 0;
}

static GArray *variables_of(Catalog *catalog, ThreadId thread, uint32_t index) {
    GArray *variables = g_array_new(false, false, sizeof(NamedValue));
    Frame frame;
    if (program_frame(catalog->program, thread, index, &frame)) {
        frame_variables(&frame, context_arena(catalog->context), variables);
    }
    return variables;
}

static void read_waiting_frame(Catalog *catalog, Holder *holder, uint32_t index) {
    ValueReader reader = {catalog->program, context_arena(catalog->context)};
    g_autoptr(GArray) variables = variables_of(catalog, holder->thread, index);
    for (guint i = 0; i < variables->len; i++) {
        const NamedValue *variable = &g_array_index(variables, NamedValue, i);
        Value value = variable->value;
        if (!value.error && variable->name && !is_ambient_name(variable->name, value.type)) {
            add_value(catalog, holder, value);
            add_value(catalog, holder, value_pointee(&reader, value));
        }
    }
    holder->outermost = index;
}

static void read_owning_frame(Catalog *catalog, ThreadId thread, const NativeFrame *native) {
    g_autoptr(GArray) variables = variables_of(catalog, thread, native->index);
    Holder *holder = NULL;
    for (guint i = 0; i < variables->len; i++) {
        const NamedValue *variable = &g_array_index(variables, NamedValue, i);
        if (variable->is_artificial || !owns_a_frame(catalog, variable->value.type)) {
            continue;
        }
        if (!holder) {
            holder = add_holder(catalog->holders, thread, false);
            holder->sentence =
                arena_printf(context_arena(catalog->context), "owned by %s", native->name);
        }
        add_value(catalog, holder, variable->value);
    }
}

static void read_thread(Catalog *catalog, ThreadId thread) {
    StopContext *context = catalog->context;
    Arena *arena = context_arena(context);
    Holder *waiter = NULL;
    bool is_asleep = true;
    const NativeFrame *native = NULL;
    for (uint32_t i = 0; i < FRAME_LIMIT && (native = context_frame(context, thread, i)); i++) {
        if (library_is_blocking_wait(native->name)) {
            waiter = waiter ? waiter : add_holder(catalog->holders, thread, true);
            waiter->sentence = arena_printf(arena, "thread %" PRIu64 " blocks on it", thread);
            read_waiting_frame(catalog, waiter, i);
            Address futex = is_asleep ? frames_argument(context, thread, 0) : 0;
            g_array_append_val(waiter->extents, ((Extent){futex, futex + FUTEX_SIZE}));
        } else if (!native->is_library && native->name) {
            if (waiter) {
                waiter->sentence = arena_printf(arena, "%s, in %s", waiter->sentence, native->name);
            }
            waiter = NULL;
            is_asleep = false;
            read_owning_frame(catalog, thread, native);
        }
    }
}

static const Holders *holders_now(Catalog *catalog) {
    Holders *holders = catalog->holders;
    if (holders->generation != context_generation(catalog->context)) {
        holders->generation = context_generation(catalog->context);
        g_hash_table_remove_all(holders->by_word);
        g_ptr_array_set_size(holders->blocked, 0);
        g_ptr_array_set_size(holders->all, 0);
        uint32_t count = 0;
        const Thread *threads = context_threads(catalog->context, &count);
        for (uint32_t i = 0; i < MIN(count, THREAD_LIMIT); i++) {
            read_thread(catalog, threads[i].id);
        }
    }
    return holders;
}

static bool reports_to(const Trace *trace, const Holder *holder) {
    for (uint32_t i = 0; i < trace->object_count; i++) {
        Extent object = trace->objects[i];
        for (guint j = 0; j < holder->extents->len; j++) {
            Extent extent = g_array_index(holder->extents, Extent, j);
            bool is_futex = extent.end - extent.start == FUTEX_SIZE;
            if (is_futex ? extent_has(object, extent.start) : extent_has(extent, object.start)) {
                return true;
            }
        }
    }
    return false;
}

const Holder *holders_name(Catalog *catalog, Address frame, Address promise) {
    const Holders *holders = holders_now(catalog);
    if (holders->all->len == 0) {
        return NULL;
    }
    const Holder *holder = g_hash_table_lookup(holders->by_word, GSIZE_TO_POINTER(frame));
    return holder ? holder : g_hash_table_lookup(holders->by_word, GSIZE_TO_POINTER(promise));
}

const Holder *holder_of(const CoroutineFrame *frame, const Trace *trace) {
    const Holders *holders = holders_now(frame->coroutine->catalog);
    for (guint i = 0; trace && i < holders->blocked->len; i++) {
        if (reports_to(trace, holders->blocked->pdata[i])) {
            return holders->blocked->pdata[i];
        }
    }
    return holders_name(frame->coroutine->catalog, frame->address,
                        frame->address + layout_of(frame->coroutine)->promise_offset);
}

const Holder *holder_blocked_in(Catalog *catalog, ThreadId thread, uint32_t index) {
    const GPtrArray *blocked = holders_now(catalog)->blocked;
    for (guint i = 0; i < blocked->len; i++) {
        const Holder *holder = blocked->pdata[i];
        if (holder->thread == thread && holder->outermost == index) {
            return holder;
        }
    }
    return NULL;
}

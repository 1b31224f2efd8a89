/* A task is given an end count, which it lowers as it ends. The task that made the count has it on
 * its stack, and waits for it. */
#include "chapel/tasks.h"

#include "chapel/names.h"
#include "fibers/qthreads.h"
#include "fibers/scan.h"
#include "program/stacks/variables.h"
#include "program/values/dynamic_type.h"

#include <string.h>

enum {
    ARGUMENT_WORDS = 128,
    STACK_BYTE_LIMIT = 1 << 20,
    FRAME_LIMIT = 4096,
    WAIT_DEPTH = 16,
    RIVAL_LIMIT = 256,
};

/* The start of chpl_task_bundle_t. The task's arguments follow. */
typedef struct {
    uint32_t kind;
    int32_t line;
    uint32_t file;
    uint32_t sublocale;
    uint64_t function_number;
    Address function;
    uint64_t id;
    Address inherited_count[2]; /* that of its own `begin`s */
} Bundle;

typedef struct {
    GPtrArray *holders; /* Fiber: those that have it on their stacks, and were not given it */
    bool is_settled;
    Fiber *awaiter;
    const char *doubt;
} EndCount;

struct ChapelTasks {
    uint64_t generation;
    guint indexed;          /* how many of the stop's fibers the next two tell of */
    GHashTable *counts;     /* by address: EndCount */
    GHashTable *count_of;   /* by Fiber: that address */
    GHashTable *remembered; /* from stop to stop: by an end count, its awaiter's address */
};

static void end_count_free(void *count) {
    g_ptr_array_unref(((EndCount *)count)->holders);
    g_free(count);
}

ChapelTasks *chapel_tasks_new(void) {
    ChapelTasks tasks = {.counts = g_hash_table_new_full(NULL, NULL, NULL, end_count_free),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL)};
    return g_memdup2(&tasks, sizeof tasks);
}

void chapel_tasks_free(ChapelTasks *tasks) {
    g_hash_table_unref(tasks->counts);
    g_hash_table_unref(tasks->count_of);
    g_hash_table_unref(tasks->remembered);
    g_free(tasks);
}

/* The entry's name; NULL where that is no bundle of a spawned task. */
static const char *read_bundle(Program *program, Address address, Bundle *bundle) {
    bool is_read =
        address && program_read(program, address, bundle, sizeof *bundle) == sizeof *bundle;
    const Symbol *entry = is_read ? program_symbol_at(program, bundle->function) : NULL;
    return entry && entry->start == bundle->function && chapel_name_is_task_entry(entry->name)
               ? entry->name
               : NULL;
}

/* The entry keeps its argument in its frame or in a register. */
static Address bundle_on_thread(Chapel *chapel, ThreadId thread) {
    Program *program = context_program(chapel->context);
    const NativeFrame *native = NULL;
    uint32_t index = 0;
    while (index < FRAME_LIMIT && (native = context_frame(chapel->context, thread, index)) &&
           !chapel_name_is_task_entry(chapel_c_name(native))) {
        index++;
    }
    Frame frame;
    uint64_t sp = 0;
    if (!native || !program_frame(program, thread, index, &frame) ||
        !frame_register(&frame, program->architecture->stack_pointer, &sp)) {
        return 0;
    }
    for (uint32_t i = 0; i < GENERAL_REGISTER_LIMIT + ARGUMENT_WORDS; i++) {
        Address word = 0;
        Bundle bundle;
        if (i >= GENERAL_REGISTER_LIMIT) {
            Address slot = frame.cfa - (i - GENERAL_REGISTER_LIMIT + 1) * sizeof slot;
            word = slot >= sp ? program_word(program, slot) : 0;
        } else if (program->architecture->preserved >> i & 1) {
            frame_register(&frame, i, &word);
        }
        if (g_strcmp0(read_bundle(program, word, &bundle), chapel_c_name(native)) == 0) {
            return word;
        }
    }
    return 0;
}

static Address bundle_of(Chapel *chapel, Fiber *fiber) {
    if (fiber->state == FRAME_RUNNING && !fiber->argument) {
        fiber->argument = bundle_on_thread(chapel, fiber->stack);
    }
    return fiber->argument;
}

static Address find_end_count(Chapel *chapel, Fiber *fiber) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    Address bundle = bundle_of(chapel, fiber);
    if (!read_bundle(reader.program, bundle, &(Bundle){0})) {
        return 0;
    }
    for (uint32_t i = 0; i < ARGUMENT_WORDS; i++) {
        Address word = program_word(reader.program, bundle + sizeof(Bundle) + i * sizeof word);
        if (g_hash_table_contains(chapel->tasks->counts, GSIZE_TO_POINTER(word)) ||
            (word > UINT16_MAX && word % sizeof word == 0 &&
             g_str_has_prefix(chapel_class_name(&reader, word) ?: "", "_EndCount"))) {
            return word;
        }
    }
    return 0;
}

static void note_held_counts(Chapel *chapel, Fiber *fiber) {
    Program *program = context_program(chapel->context);
    Address sp = fiber_sp(program, fiber);
    size_t size = fiber->top > sp ? MIN(fiber->top - sp, STACK_BYTE_LIMIT) : 0;
    g_autofree Address *words = g_malloc(size + sizeof sp);
    const void *own = g_hash_table_lookup(chapel->tasks->count_of, fiber);
    for (size_t i = program_read(program, sp, words, size) / sizeof sp; i-- > 0;) {
        EndCount *count = g_hash_table_lookup(chapel->tasks->counts, GSIZE_TO_POINTER(words[i]));
        GPtrArray *holders = count && GSIZE_TO_POINTER(words[i]) != own ? count->holders : NULL;
        if (holders && (holders->len == 0 || holders->pdata[holders->len - 1] != fiber)) {
            g_ptr_array_add(holders, fiber);
        }
    }
}

static void index_counts(Chapel *chapel) {
    ChapelTasks *tasks = chapel->tasks;
    const GPtrArray *all = context_fibers(chapel->context)->all;
    if (tasks->generation == context_generation(chapel->context) && tasks->indexed == all->len) {
        return;
    }
    tasks->generation = context_generation(chapel->context);
    tasks->indexed = all->len;
    g_hash_table_remove_all(tasks->counts);
    g_hash_table_remove_all(tasks->count_of);
    for (guint i = 0; i < all->len; i++) {
        void *count = GSIZE_TO_POINTER(find_end_count(chapel, all->pdata[i]));
        g_hash_table_insert(tasks->count_of, all->pdata[i], count);
        if (count && !g_hash_table_contains(tasks->counts, count)) {
            g_hash_table_insert(tasks->counts, count,
                                g_memdup2(&(EndCount){g_ptr_array_new()}, sizeof(EndCount)));
        }
    }
    for (guint i = 0; i < all->len; i++) {
        note_held_counts(chapel, all->pdata[i]);
    }
}

/* Where the debug info has lost the count that it waits for, that is taken to be this one. */
static bool waits_for(Chapel *chapel, Fiber *fiber, Address count) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    StackId stack = fiber_stack(reader.program, fiber);
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0; i < WAIT_DEPTH && (frame = context_frame(chapel->context, stack, i));
         i++) {
        if (strstr(chapel_c_name(frame), "_waitEndCount")) {
            IntegerValue awaited = value_integer(
                &reader, program_frame_variable(reader.program, reader.arena, stack, i, "e"));
            return awaited.error || awaited.value == count;
        }
    }
    return false;
}

static EndCount *count_of(const ChapelTasks *tasks, const Fiber *fiber) {
    return g_hash_table_lookup(tasks->counts, g_hash_table_lookup(tasks->count_of, fiber));
}

/* A task that was spawned by another holder has only inherited the count. */
static bool is_spawned_by_any(const ChapelTasks *tasks, const Fiber *fiber, GPtrArray *others) {
    const EndCount *own = count_of(tasks, fiber);
    for (guint i = 0; own && i < MIN(own->holders->len, RIVAL_LIMIT); i++) {
        if (g_ptr_array_find(others, own->holders->pdata[i], NULL)) {
            return true;
        }
    }
    return false;
}

static void settle(Chapel *chapel, EndCount *count, Address address) {
    Fiber *waiter = NULL;
    Fiber *maker = NULL;
    uint32_t waiters = 0;
    uint32_t makers = 0;
    for (guint i = 0; i < count->holders->len; i++) {
        Fiber *holder = count->holders->pdata[i];
        if (waits_for(chapel, holder, address)) {
            waiter = holder;
            waiters++;
        } else if (count->holders->len <= RIVAL_LIMIT &&
                   !is_spawned_by_any(chapel->tasks, holder, count->holders)) {
            maker = holder;
            makers++;
        }
    }
    count->is_settled = true;
    count->awaiter = waiters == 1 ? waiter : waiters == 0 && makers == 1 ? maker : NULL;
    count->doubt = waiters == 1 ? NULL : "the task below has yet to wait for this one";
}

static const EndCount *settled_count(Chapel *chapel, const Fiber *fiber) {
    index_counts(chapel);
    EndCount *count = count_of(chapel->tasks, fiber);
    if (count && !count->is_settled) {
        settle(chapel, count,
               GPOINTER_TO_SIZE(g_hash_table_lookup(chapel->tasks->count_of, fiber)));
    }
    return count;
}

/* Each step asks again, so the awaiter is first sought where it was, which spares a scan. */
static const EndCount *find_awaiter(Chapel *chapel, Fiber *fiber) {
    ChapelTasks *tasks = chapel->tasks;
    const EndCount *count = settled_count(chapel, fiber);
    void *key = g_hash_table_lookup(tasks->count_of, fiber);
    if (!count || context_fibers(chapel->context)->is_scanned ||
        (count->awaiter && !count->doubt)) {
        return count;
    }
    Address earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(tasks->remembered, key));
    const Fiber *known = earlier ? qthreads_add_task(chapel->context, earlier) : NULL;
    count = settled_count(chapel, fiber);
    if (!known || !count || count->awaiter != known) {
        fibers_scan(chapel->context);
        count = settled_count(chapel, fiber);
    }
    if (count && count->awaiter && count->awaiter->state != FRAME_RUNNING) {
        g_hash_table_insert(tasks->remembered, key, GSIZE_TO_POINTER(count->awaiter->address));
    }
    return count;
}

Fiber *chapel_describe_task(Chapel *chapel, Fiber *fiber, const char **doubt) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    Bundle bundle;
    const char *entry = chapel_is_present(chapel, NULL)
                            ? read_bundle(reader.program, bundle_of(chapel, fiber), &bundle)
                            : NULL;
    if (!entry) {
        return NULL;
    }
    const char *file = bundle.line > 0 ? chapel_listed_path(chapel, bundle.file) : NULL;
    fiber->spawned_at = (Position){file, file ? (uint32_t)bundle.line : 0};
    if (fiber->state == FRAME_NOT_STARTED) {
        fiber->entry = bundle.function;
        fiber->entry_name = chapel_task_name(chapel, entry, fiber->spawned_at);
    }
    const EndCount *count = find_awaiter(chapel, fiber);
    *doubt = count && count->awaiter ? count->doubt : NULL;
    return count ? count->awaiter : NULL;
}

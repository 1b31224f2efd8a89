#include "python/futures.h"

#include "program/files/elf_file.h"
#include "python/items.h"
#include "python/states.h"

#include <inttypes.h>

enum {
    TASK_LIMIT = 50 * 1000 * 1000,
    CHAIN_LIMIT = 1 << 16,
    FORWARDER_LIMIT = 8,
    NESTING_LIMIT = 64,
    /* Words of the table that `_asyncio` publishes from 3.14. */
    PUBLISHED_TASK_NODE = 6,
    PUBLISHED_INTERPRETER_TASKS = 8,
    PUBLISHED_THREAD_TASKS = 12,
};

static Address field_of(Python *python, Address task, int32_t offset, const char *name) {
    return kind_of(python, task) == KIND_TASK ? python_word(python, task + offset)
                                              : attribute_of(python, task, name);
}

bool future_is_pending(Python *python, Address future) {
    Kind kind = kind_of(python, future);
    if (kind == KIND_FUTURE || kind == KIND_TASK) {
        return python_int(python, future + python->at.future_state) == 0;
    }
    Address state = kind == KIND_OTHER ? attribute_of(python, future, "_state") : 0;
    return kind == KIND_OTHER && (!state || object_is_text(python, state, "PENDING"));
}

bool future_is_task(Python *python, Address future) {
    Kind kind = kind_of(python, future);
    return kind == KIND_TASK || (kind == KIND_OTHER && attribute_of(python, future, "_coro"));
}

Address task_coroutine(Python *python, Address task) {
    return field_of(python, task, python->at.task_coroutine, "_coro");
}

Address task_awaited(Python *python, Address task) {
    Address future = field_of(python, task, python->at.task_awaited, "_fut_waiter");
    return future_is_pending(python, future) ? future : 0;
}

/* Until somebody asks for the usual name, a task has only its number. */
const char *task_name(Python *python, Address task) {
    Address name = field_of(python, task, python->at.task_name, "_name");
    int64_t number = 0;
    return object_integer(python, name, &number)
               ? arena_printf(python_arena(python), "Task-%" PRId64, number)
               : object_name(python, name);
}

static int by_address(const void *left, const void *right) {
    return (*(const Address *)left > *(const Address *)right) -
           (*(const Address *)left < *(const Address *)right);
}

/* Memory is read fastest in order. */
static void sort_addresses(GArray *addresses) {
    g_array_sort(addresses, by_address);
    Address *all = (Address *)addresses->data;
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        all[kept] = all[i];
        kept += all[i] && (kept == 0 || all[i] != all[kept - 1]);
    }
    g_array_set_size(addresses, kept);
}

static bool add_items(Python *python, Address container, GArray *objects) {
    Items items = items_of(python, container);
    while (objects->len < TASK_LIMIT && items_next(python, &items)) {
        g_array_append_val(objects, items.value);
    }
    return items.taken == items.count && !items.error;
}

static bool add_registered(Python *python, Address interpreter, GArray *tasks) {
    Address module = states_module(python, interpreter, "asyncio.tasks");
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(Address));
    bool is_whole =
        add_items(python,
                  attribute_of(python, module,
                               python->minor == 11 ? "_all_tasks.data" : "_scheduled_tasks.data"),
                  references);
    sort_addresses(references);
    for (guint i = 0; i < references->len; i++) {
        Address reference = g_array_index(references, Address, i);
        is_whole &= kind_of(python, reference) == KIND_WEAK_REFERENCE;
        g_array_append_vals(tasks, &(Address){object_member(python, reference, 0)}, 1);
    }
    return add_items(python, attribute_of(python, module, "_eager_tasks"), tasks) && is_whole;
}

static bool add_linked(Python *python, Address head, uint64_t node_offset, GArray *tasks) {
    Address last = head;
    for (Address node = python_word(python, head); node != head; node = python_word(python, node)) {
        /* Each links back, so no cycle can pass this. */
        if (python_word(python, node + WORD) != last || tasks->len == TASK_LIMIT) {
            return false;
        }
        g_array_append_vals(tasks, &(Address){node - node_offset}, 1);
        last = node;
    }
    return true;
}

static Address find_published(const Python *python) {
    const GPtrArray *modules = python->program->modules;
    for (guint i = 0; python->minor >= 14 && i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        GElf_Shdr section;
        if (section_named(module->elf, ".AsyncioDebug", &section)) {
            return section.sh_addr + module->bias;
        }
    }
    return 0;
}

void futures_list_tasks(Python *python, GArray *tasks) {
    g_autoptr(GArray) interpreters = g_array_new(false, false, sizeof(Address));
    states_list_interpreters(python, interpreters);
    uint64_t table[PUBLISHED_THREAD_TASKS + 1];
    bool has_lists = python_read(python, find_published(python), table, sizeof table);
    bool is_whole = true;
    for (guint i = 0; i < interpreters->len; i++) {
        Address interpreter = g_array_index(interpreters, Address, i);
        is_whole &= add_registered(python, interpreter, tasks);
        is_whole &=
            !has_lists || add_linked(python, interpreter + table[PUBLISHED_INTERPRETER_TASKS],
                                     table[PUBLISHED_TASK_NODE], tasks);
    }
    uint32_t count = 0;
    for (const ThreadState *state = states_all(python, &count); has_lists && count > 0;
         state++, count--) {
        is_whole &= add_linked(python, state->address + table[PUBLISHED_THREAD_TASKS],
                               table[PUBLISHED_TASK_NODE], tasks);
    }
    if (!is_whole) {
        context_warn(python->context,
                     "asyncio's list of tasks is damaged or being changed, so some may be missing");
    }
    sort_addresses(tasks);
}

const char *futures_list_frames(Python *python, Address coroutine, GArray *frames) {
    Address next = coroutine;
    Address marked = 0;
    for (uint32_t count = 1; next; count++) {
        Kind kind = kind_of(python, next);
        for (int i = 0; kind == KIND_FORWARDER && i < FORWARDER_LIMIT; i++) {
            kind = kind_of(python, next = object_member(python, next, 0));
        }
        if (kind != KIND_GENERATOR) {
            return kind == KIND_DAMAGED ? "what it awaits is damaged" : NULL;
        }
        if (next == marked || count == CHAIN_LIMIT) {
            g_array_set_size(frames, MIN(frames->len, NESTING_LIMIT));
            return "its coroutines await each other in a cycle";
        }
        marked = count & (count - 1) ? marked : next;
        PythonFrame frame = frames_read(python, next + python->at.generator_frame);
        g_array_append_val(frames, frame);
        next = frames_awaited(python, &frame);
    }
    return NULL;
}

/* What `shield` has been given is a variable of the callback that it has added. */
static Address shielded_by(Python *python, Address future) {
    const Layout *at = &python->at;
    Address callback = python_word(python, future + at->future_callback);
    const Code *code =
        kind_of(python, callback) == KIND_FUNCTION
            ? code_object_at(python, python_word(python, callback + at->function_code))
            : NULL;
    if (!code || !g_str_has_prefix(code->standard_name, "asyncio/tasks.py:shield.")) {
        return 0;
    }
    Address names = python_word(python, code->address + at->code_names);
    Items cells = items_of(python, python_word(python, callback + at->function_closure));
    while (items_next(python, &cells)) {
        uint64_t index = code->variable_count - cells.count + cells.taken - 1;
        if (object_is_text(python, tuple_item(python, names, index), "inner")) {
            return object_member(python, cells.value, 0);
        }
    }
    return 0;
}

typedef struct {
    Python *python;
    GArray *pending;
    GArray *tasks; /* NULL where only the name is wanted */
    GHashTable *opened;
    Join join;
} Joiner;

static const char *add_future(Joiner *joiner, Address future, int depth);

static void add_each(Joiner *joiner, Address container, int depth) {
    Items items = items_of(joiner->python, joiner->tasks && depth < NESTING_LIMIT ? container : 0);
    if (items.count == 0) {
        return;
    }
    joiner->opened = joiner->opened ?: g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) futures = g_array_new(false, false, sizeof(Address));
    if (g_hash_table_add(joiner->opened, GSIZE_TO_POINTER(container))) {
        add_items(joiner->python, container, futures);
    }
    for (guint i = 0; i < futures->len; i++) {
        Address future = g_array_index(futures, Address, i);
        if (g_array_binary_search(joiner->pending, &future, by_address, NULL)) {
            g_array_append_val(joiner->tasks, future);
        } else if (future_is_pending(joiner->python, future)) {
            add_future(joiner, future, depth + 1);
        }
    }
}

/* Gives the name of its way to wait for tasks, or NULL for a plain future. */
static const char *add_future(Joiner *joiner, Address future, int depth) {
    Python *python = joiner->python;
    if (future_is_task(python, future)) {
        if (joiner->tasks) {
            g_array_append_val(joiner->tasks, future);
        }
        return "Task";
    }
    const Class *class = class_of(python, future);
    if (!class->is_builtin && g_str_equal(class->name, "_GatheringFuture")) {
        add_each(joiner, attribute_of(python, future, "_children"), depth);
        return "gather";
    }
    Address inner =
        class->kind == KIND_FUTURE && depth < NESTING_LIMIT ? shielded_by(python, future) : 0;
    joiner->join.cancels &= !inner;
    return inner && add_future(joiner, inner, depth + 1) ? "shield" : NULL;
}

Join futures_join(Python *python, const PythonFrame *leaf, Address awaited, GArray *pending,
                  GArray *tasks) {
    Joiner joiner = {python, pending, tasks, .join = {.needs_all = true, .cancels = true}};
    Join *join = &joiner.join;
    const char *function = leaf->code ? leaf->code->standard_name : "";
    if (!awaited) {
        return (Join){0};
    }
    if (g_str_has_prefix(function, "asyncio/taskgroups.py:TaskGroup.")) {
        join->name = "TaskGroup";
        add_each(&joiner, attribute_of(python, frames_local(python, leaf, "self"), "_tasks"), 0);
    } else if (g_str_equal(function, "asyncio/tasks.py:_wait")) {
        Address until = frames_local(python, leaf, "return_when");
        *join = (Join){"wait", !object_is_text(python, until, "FIRST_COMPLETED")};
        add_each(&joiner, frames_local(python, leaf, "fs"), 0);
    } else if ((python->minor == 11 && g_str_equal(function, "asyncio/tasks.py:wait_for")) ||
               g_str_equal(function, "asyncio/tasks.py:_cancel_and_wait")) {
        join->name = add_future(&joiner, frames_local(python, leaf, "fut"), 0);
    }
    join->name = join->name ?: add_future(&joiner, awaited, 0);
    g_clear_pointer(&joiner.opened, g_hash_table_unref);
    return *join;
}

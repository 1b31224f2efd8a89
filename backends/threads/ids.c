#include "threads/ids.h"

#include "decode/frames.h"

/* Of a `struct pthread`. */
enum {
    HANDLE_ALIGNMENT = 16,
    HANDLE_SIZE = 2048,
};

struct ThreadIds {
    StopContext *context;
    uint64_t generation;
    GHashTable *by_own_id;
    GHashTable *by_handle;
    bool is_certain;
};

ThreadIds *thread_ids_new(StopContext *context) {
    return g_memdup2(
        &(ThreadIds){context, 0, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
        sizeof(ThreadIds));
}

void thread_ids_free(ThreadIds *ids) {
    g_hash_table_unref(ids->by_own_id);
    g_hash_table_unref(ids->by_handle);
    g_free(ids);
}

/* glibc tells debuggers where a thread keeps its id: a size, a count, then the offset. */
static uint32_t id_offset(Program *program) {
    const Symbol *field = program_find_symbol(program, "_thread_db_pthread_tid");
    uint32_t description[3] = {0};
    program_read(program, field ? field->start : 0, description, sizeof description);
    return description[2];
}

static void read_ids(ThreadIds *ids) {
    if (ids->generation == context_generation(ids->context)) {
        return;
    }
    ids->generation = context_generation(ids->context);
    g_hash_table_remove_all(ids->by_own_id);
    g_hash_table_remove_all(ids->by_handle);
    Program *program = context_program(ids->context);
    uint32_t offset = id_offset(program);
    uint32_t count = 0;
    ids->is_certain = true;
    for (const Thread *thread = context_threads(ids->context, &count); count > 0;
         thread++, count--) {
        Address handle =
            frames_register(ids->context, thread->id, 0, program->architecture->thread_pointer);
        uint32_t own_id = 0;
        program_read(program, handle && offset ? handle + offset : 0, &own_id, sizeof own_id);
        ids->is_certain &= own_id != 0;
        g_hash_table_insert(ids->by_own_id, GSIZE_TO_POINTER(own_id ? own_id : thread->id),
                            GSIZE_TO_POINTER(thread->id));
        g_hash_table_insert(ids->by_handle, GSIZE_TO_POINTER(handle), GSIZE_TO_POINTER(thread->id));
    }
}

ThreadId thread_ids_find(ThreadIds *ids, uint32_t own_id, bool *is_certain) {
    read_ids(ids);
    *is_certain = ids->is_certain;
    return GPOINTER_TO_SIZE(g_hash_table_lookup(ids->by_own_id, GUINT_TO_POINTER(own_id)));
}

ThreadId thread_ids_of_handle(ThreadIds *ids, Address handle) {
    read_ids(ids);
    return handle ? GPOINTER_TO_SIZE(g_hash_table_lookup(ids->by_handle, GSIZE_TO_POINTER(handle)))
                  : 0;
}

ThreadId thread_ids_around(ThreadIds *ids, Address word) {
    ThreadId thread = 0;
    Address handle = word - word % HANDLE_ALIGNMENT;
    for (; !thread && word - handle < HANDLE_SIZE; handle -= HANDLE_ALIGNMENT) {
        thread = thread_ids_of_handle(ids, handle);
    }
    return thread;
}

#include "rust/tasks/roots.h"

#include "program/demangle.h"
#include "program/stacks/variables.h"
#include "rust/call.h"
#include "rust/index.h"
#include "rust/parked.h"
#include "rust/tasks/search.h"

#include <string.h>

enum {
    FRAME_LIMIT = 2000, /* of each thread, from the innermost */
};

static TaskFrameId add_running(Search *search, const Call *call, TaskFrameId awaited) {
    LogicalFrame model = call_frame(call);
    Seen *seen = seen_add(search->seen, model.address, call->key, NO_TASK_FRAME);
    seen->is_running = true;
    g_hash_table_add(search->keys_met, (void *)call->key);
    model.on_thread = false;
    seen->frame = task_list_add_frame(
        search->task_list, task_list_add_site(search->task_list, &model, 0), model.address, true);
    if (awaited != NO_TASK_FRAME) {
        task_list_add_await(search->task_list, awaited, seen->frame);
    }
    return seen->frame;
}

/* `blocked` is the thread, where this call blocks it on a future. */
static void schedule_variables(Search *search, const Call *call, TaskFrameId frame,
                               ThreadId blocked) {
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Dwarf_Die));
    const Module *module = call->function.module;
    debug_info_variables(&call->scope, call->frame.site - module->bias, variables);
    for (guint i = 0; i < variables->len; i++) {
        Dwarf_Die *variable = &g_array_index(variables, Dwarf_Die, i);
        const Type *type = type_of_entry(module_debug_info(module), variable);
        const Shape *shape = shapes_of(search->rust->shapes, type);
        if (!shape->leads_to_future) {
            continue;
        }
        Value object = frame_value_of(&call->frame, search->reader.arena, variable);
        if (shape->key && call_is_scheduler(call) && strstr(call->scope.function, "::block_on")) {
            g_hash_table_insert(search->blocked_on, (void *)shape->key, (void *)shape);
            Address pinned = object.error ? call_pinned_future(call, shape->key) : 0;
            object = pinned ? value_at(type, pinned) : object;
        }
        if (!object.error) {
            TaskFrameId awaiter = die_name_begins(variable, AWAITEE_NAME) ? frame : NO_TASK_FRAME;
            search_schedule(search, (Visit){shape, object.address, object.copy, awaiter,
                                            TRUST_VARIABLE, .blocked = blocked});
        }
    }
}

/* By its symbol, which broken debug info leaves alone. Missing debug info has its own warning. */
static bool is_in_tokio(Rust *rust, const NativeFrame *native) {
    const Image *image = rust_image_named(rust, native->module);
    if (!image || !native->symbol || !module_debug_info(image->module)) {
        return false;
    }
    g_autofree char *name = demangled_name(native->symbol);
    return strstr(name, "tokio::runtime::scheduler::");
}

static void read_thread(Search *search, ThreadId thread) {
    StopContext *context = search->rust->context;
    TaskFrameId inner = NO_TASK_FRAME;
    const NativeFrame *native = NULL;
    bool is_idle = true; /* in libraries' frames alone, so far */
    for (uint32_t i = 0; i < FRAME_LIMIT && (native = context_frame(context, thread, i)); i++) {
        search->met_tokio_frame |= is_in_tokio(search->rust, native);
        Call call;
        if (!call_at_frame(search->rust, thread, native, &call)) {
            continue;
        }
        is_idle &= is_library_function(call.function) && !call.key;
        if (call_is_scheduler(&call)) {
            inner = NO_TASK_FRAME;
        }
        if (call.key) {
            inner = add_running(search, &call, inner);
        }
        schedule_variables(search, &call, call.key ? inner : NO_TASK_FRAME,
                           is_idle && strstr(call.scope.function, "::block_on") ? thread : 0);
    }
}

/* A runtime may have no thread that leads to it. */
static void schedule_statics(Search *search) {
    const GArray *statics = index_statics(search->rust);
    for (guint i = 0; statics && i < statics->len; i++) {
        FunctionDie entry = g_array_index(statics, FunctionDie, i);
        const Type *type = type_of_entry(module_debug_info(entry.module), &entry.die);
        const Shape *shape = shapes_of(search->rust->shapes, type);
        Value object = shape->leads_to_future
                           ? frame_value_of(&(Frame){search->rust->program, entry.module},
                                            search->reader.arena, &entry.die)
                           : (Value){OPTIMISED_OUT};
        if (!object.error && !object.copy) {
            search_schedule(search, (Visit){shape, object.address, NULL, NO_TASK_FRAME, TRUST_FULL,
                                            .is_static = true});
        }
    }
}

static void add_if_lost(void *key, void *value, void *payload) {
    Search *search = payload;
    const Shape *future = value;
    if (g_hash_table_contains(search->keys_met, key)) {
        return;
    }
    LogicalFrame model = parked_frame(search->rust, future, &g_array_index(future->parts, Part, 0));
    model.state = FRAME_WAITING;
    model.decoder_data = NULL;
    model.inferred = true;
    model.note = "a thread is blocked on this future, but where it waits is optimised out";
    task_list_add_frame(search->task_list, task_list_add_site(search->task_list, &model, 0), 0,
                        true);
}

static void run(Search *search) {
    StopContext *context = search->rust->context;
    uint32_t count = 0;
    const Thread *threads = context_threads(context, &count);
    for (uint32_t i = 0; i < count && !search->cancelled; i++) {
        read_thread(search, threads[i].id);
        search->cancelled =
            !progress_report(context_progress(context), "reading threads", i, count);
    }
    schedule_statics(search);
    search_run(search);
    g_hash_table_foreach(search->blocked_on, add_if_lost, search);
    if (search->steps >= SEARCH_STEP_LIMIT) {
        context_warn(context, "the search for futures stopped at its limit of %d objects",
                     SEARCH_STEP_LIMIT);
    } else if (search->met_tokio_frame && !search->met_task_list && !search->cancelled) {
        context_warn(context,
                     "Tokio's tasks are not listed: no variable that can be read leads to its "
                     "runtime, or its layout is not one that ltui knows");
    }
}

bool search_futures(Decoder *decoder, TaskList *task_list) {
    Rust *rust = (Rust *)decoder;
    /* The program's own module comes first. */
    const Module *first = rust->images->len ? ((Image *)rust->images->pdata[0])->module : NULL;
    if (first && first->is_program && !module_debug_info(first)) {
        context_warn(rust->context,
                     "Rust futures cannot be listed without debug info: build %s "
                     "with `debug = true` in its Cargo profile",
                     first->path);
    }
    if (!index_statics(rust)) {
        return false;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(SeenSet) seen = seen_set_new();
    g_autoptr(GHashTable) task_layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) keys_met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) blocked_on = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) awaited = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GArray) trusted = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GArray) doubtful = g_array_new(false, false, sizeof(Visit));
    Search search = {
        .rust = rust,
        .task_list = task_list,
        .reader = {rust->program, arena},
        .seen = seen,
        .task_layouts = task_layouts,
        .sites = sites,
        .keys_met = keys_met,
        .blocked_on = blocked_on,
        .awaited = awaited,
        .later = {trusted, doubtful},
    };
    run(&search);
    return !search.cancelled;
}

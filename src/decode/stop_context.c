#include "decode/stop_context.h"

#include "decode/fold.h"
#include "program/interpreters.h"
#include "program/stacks/stack.h"
#include "source/source.h"

enum {
    /* Pages grow with the stack, so that both its top and the whole are quick to read. */
    SMALLEST_PAGE = 16,
    LARGEST_PAGE = 512,
    DEEPEST_STACK = 4000000,
    WARNINGS_PER_STOP = 100,
};

typedef struct {
    GPtrArray *frames; /* const NativeFrame, in the arena */
    bool complete;
} NativeStack;

typedef struct {
    Source *source; /* NULL where it cannot be read */
    uint64_t checked_generation;
} KeptSource;

struct StopContext {
    Target *target;
    const TargetSetup *setup;
    bool detail;
    Project *project;
    const Module *project_module; /* the program for which that was made */

    GHashTable *sources;     /* path -> KeptSource */
    GPtrArray *every_source; /* owns them, stale ones too: a decoder may point into those */

    uint64_t generation;
    Arena *arena;
    const Thread *threads;
    uint32_t thread_count;
    GHashTable *stacks; /* ThreadId -> NativeStack */
    GHashTable *warned;
    FiberSet *fibers;
};

static void native_stack_free(void *data) {
    NativeStack *stack = data;
    g_ptr_array_unref(stack->frames);
    g_free(stack);
}

StopContext *context_new(Target *target, const TargetSetup *setup) {
    StopContext *context = g_new(StopContext, 1);
    *context = (StopContext){
        .target = target,
        .setup = setup,
        .detail = setup->options->detail,

        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .every_source = g_ptr_array_new_with_free_func((GDestroyNotify)source_unref),
        .generation = 1,
        .arena = arena_new(),
        .stacks = g_hash_table_new_full(NULL, NULL, NULL, native_stack_free),
        .warned = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return context;
}

void context_free(StopContext *context) {
    g_clear_pointer(&context->project, project_free);
    g_hash_table_unref(context->sources);
    g_ptr_array_unref(context->every_source);
    g_hash_table_unref(context->stacks);
    g_hash_table_unref(context->warned);
    g_clear_pointer(&context->fibers, fiber_set_free);
    arena_unref(context->arena);
    g_free(context);
}

void context_reset(StopContext *context) {
    g_hash_table_remove_all(context->stacks);
    g_hash_table_remove_all(context->warned);
    g_clear_pointer(&context->fibers, fiber_set_free);
    context->threads = NULL;
    arena_unref(context->arena);
    context->arena = arena_new();
    context->generation++;
}

Target *context_target(const StopContext *context) {
    return context->target;
}

Program *context_program(const StopContext *context) {
    return context->target->ops->program(context->target);
}

/* The unit's file, since a library may define `main` in a header. */
static const char *main_file(const Module *module) {
    const Symbol *symbol = module && !module_only_runs_scripts(module)
                               ? symbols_named(module_symbols(module), "main")
                               : NULL;
    DebugInfo *info = symbol ? module_debug_info(module) : NULL;
    return info ? debug_info_unit_file(info, symbol->start - module->bias) : NULL;
}

Project *context_project(StopContext *context) {
    const Program *program = context_program(context);
    const Module *module = program && program->modules->len ? program->modules->pdata[0] : NULL;
    if (!context->project || context->project_module != module) {
        g_autofree char *directory = g_get_current_dir();
        g_clear_pointer(&context->project, project_free);
        context->project = project_new(main_file(module), directory);
        context->project_module = module;
    }
    return context->project;
}

bool context_folds(StopContext *context, const char *function, const char *file) {
    return is_folded(context_options(context), function, file,
                     is_outside_project(context_project(context), function, file));
}

const Options *context_options(const StopContext *context) {
    return context->setup->options;
}

Progress *context_progress(const StopContext *context) {
    return context->setup->progress;
}

Arena *context_arena(const StopContext *context) {
    return context->arena;
}

uint64_t context_generation(const StopContext *context) {
    return context->generation;
}

const Thread *context_threads(StopContext *context, uint32_t *count) {
    if (!context->threads) {
        g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(Thread));
        context->target->ops->threads(context->target, context->arena, threads);
        context->threads = arena_elements(context->arena, threads);
        context->thread_count = threads->len;
    }
    *count = context->thread_count;
    return context->threads;
}

static void read_page(StopContext *context, ThreadId thread, NativeStack *stack) {
    uint32_t first = stack->frames->len;
    uint32_t wanted = CLAMP(first, SMALLEST_PAGE, LARGEST_PAGE);
    g_autoptr(GArray) page = g_array_sized_new(FALSE, FALSE, sizeof(NativeFrame), wanted);
    if (context->target->ops->frames) {
        context->target->ops->frames(context->target, context->arena, thread, first, wanted, page);
    } else {
        for (NativeFrame frame;
             page->len < wanted &&
             program_native_frame(context_program(context), thread, first + page->len, &frame);) {
            g_array_append_val(page, frame);
        }
    }
    NativeFrame *frames = arena_elements(context->arena, page);
    Project *project = context_project(context);
    for (guint i = 0; i < page->len; i++) {
        frames[i].is_library = is_library_frame(project, context_program(context), &frames[i]);
        g_ptr_array_add(stack->frames, &frames[i]);
    }
    stack->complete = page->len < wanted && !progress_cancelled(context_progress(context));
    if (stack->frames->len >= DEEPEST_STACK) {
        context_warn(context, "a stack is cut off at the limit of %d frames", DEEPEST_STACK);
        stack->complete = true;
    }
}

const NativeFrame *context_frame(StopContext *context, ThreadId thread, uint32_t index) {
    NativeStack *stack = g_hash_table_lookup(context->stacks, GSIZE_TO_POINTER(thread));
    if (!stack) {
        stack = g_new0(NativeStack, 1);
        stack->frames = g_ptr_array_new();
        g_hash_table_insert(context->stacks, GSIZE_TO_POINTER(thread), stack);
    }
    while (index >= stack->frames->len && !stack->complete &&
           !progress_cancelled(context_progress(context))) {
        read_page(context, thread, stack);
    }
    return index < stack->frames->len ? stack->frames->pdata[index] : NULL;
}

FiberSet *context_fibers(StopContext *context) {
    if (!context->fibers) {
        uint32_t count = 0;
        const Thread *threads = context_threads(context, &count);
        context->fibers = fiber_set_new(context_program(context), context->arena, threads, count);
    }
    return context->fibers;
}

void context_enter_fiber(StopContext *context, StackRef *stack, LogicalFrame *frame) {
    Fiber *fiber = frame->in_fiber ? fiber_set_owner(context_fibers(context), frame) : NULL;
    if (fiber && fiber_stack(context_program(context), fiber)) {
        *stack = (StackRef){fiber->stack};
        frame->on_thread = true;
        frame->state = FRAME_RUNNING;
    }
}

const Source *context_source(StopContext *context, const char *path) {
    if (!path) {
        return NULL;
    }
    KeptSource *kept = g_hash_table_lookup(context->sources, path);
    if (!kept) {
        kept = g_new0(KeptSource, 1);
        g_hash_table_insert(context->sources, g_strdup(path), kept);
    }
    if (kept->checked_generation != context->generation &&
        (!kept->source || source_is_stale(kept->source))) {
        kept->source = source_load(path, NULL);
        if (kept->source) {
            g_ptr_array_add(context->every_source, kept->source);
        }
    }
    kept->checked_generation = context->generation;
    return kept->source;
}

bool context_detail(const StopContext *context) {
    return context->detail;
}

void context_set_detail(StopContext *context, bool detail) {
    context->detail = detail;
}

void context_warn(StopContext *context, const char *format, ...) {
    if (g_hash_table_size(context->warned) >= WARNINGS_PER_STOP) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_hash_table_contains(context->warned, message)) {
        g_hash_table_add(context->warned, (void *)arena_string(context->arena, message));
        context->setup->warn(context->setup->payload, message);
    }
}

#include "decode/scene.h"

#include "program/stacks/stack.h"
#include "source/source.h"

enum {
    /* Pages grow with the stack, so that a glance is quick and a drain is too. */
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

struct Scene {
    Target *target;
    const TargetSetup *setup;
    bool detail;

    GHashTable *sources;     /* path -> KeptSource */
    GPtrArray *every_source; /* owns them, stale ones too: a decoder may point into those */

    uint64_t generation;
    Arena *arena;
    const Thread *threads;
    uint32_t thread_count;
    GHashTable *stacks; /* ThreadId -> NativeStack */
    GHashTable *warned;
};

static void native_stack_free(void *data) {
    NativeStack *stack = data;
    g_ptr_array_unref(stack->frames);
    g_free(stack);
}

Scene *scene_new(Target *target, const TargetSetup *setup) {
    Scene *scene = g_new(Scene, 1);
    *scene = (Scene){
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
    return scene;
}

void scene_free(Scene *scene) {

    g_hash_table_unref(scene->sources);
    g_ptr_array_unref(scene->every_source);
    g_hash_table_unref(scene->stacks);
    g_hash_table_unref(scene->warned);
    arena_unref(scene->arena);
    g_free(scene);
}

void scene_reset(Scene *scene) {
    g_hash_table_remove_all(scene->stacks);
    g_hash_table_remove_all(scene->warned);
    scene->threads = NULL;
    arena_unref(scene->arena);
    scene->arena = arena_new();
    scene->generation++;
}

Target *scene_target(const Scene *scene) {
    return scene->target;
}

Program *scene_program(const Scene *scene) {
    return scene->target->ops->program(scene->target);
}

const Options *scene_options(const Scene *scene) {
    return scene->setup->options;
}

Progress *scene_progress(const Scene *scene) {
    return scene->setup->progress;
}

Arena *scene_arena(const Scene *scene) {
    return scene->arena;
}

uint64_t scene_generation(const Scene *scene) {
    return scene->generation;
}

const Thread *scene_threads(Scene *scene, uint32_t *count) {
    if (!scene->threads) {
        g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(Thread));
        scene->target->ops->threads(scene->target, scene->arena, threads);
        scene->threads = arena_elements(scene->arena, threads);
        scene->thread_count = threads->len;
    }
    *count = scene->thread_count;
    return scene->threads;
}

static void read_page(Scene *scene, ThreadId thread, NativeStack *stack) {
    uint32_t first = stack->frames->len;
    uint32_t wanted = CLAMP(first, SMALLEST_PAGE, LARGEST_PAGE);
    g_autoptr(GArray) page = g_array_sized_new(FALSE, FALSE, sizeof(NativeFrame), wanted);
    if (scene->target->ops->frames) {
        scene->target->ops->frames(scene->target, scene->arena, thread, first, wanted, page);
    } else {
        for (NativeFrame frame;
             page->len < wanted &&
             program_native_frame(scene_program(scene), thread, first + page->len, &frame);) {
            g_array_append_val(page, frame);
        }
    }
    NativeFrame *frames = arena_elements(scene->arena, page);
    for (guint i = 0; i < page->len; i++) {
        g_ptr_array_add(stack->frames, &frames[i]);
    }
    stack->complete = page->len < wanted && !progress_cancelled(scene_progress(scene));
    if (stack->frames->len >= DEEPEST_STACK) {
        scene_warn(scene, "a stack is cut off at the limit of %d frames", DEEPEST_STACK);
        stack->complete = true;
    }
}

const NativeFrame *scene_frame(Scene *scene, ThreadId thread, uint32_t index) {
    NativeStack *stack = g_hash_table_lookup(scene->stacks, GSIZE_TO_POINTER(thread));
    if (!stack) {
        stack = g_new0(NativeStack, 1);
        stack->frames = g_ptr_array_new();
        g_hash_table_insert(scene->stacks, GSIZE_TO_POINTER(thread), stack);
    }
    while (index >= stack->frames->len && !stack->complete &&
           !progress_cancelled(scene_progress(scene))) {
        read_page(scene, thread, stack);
    }
    return index < stack->frames->len ? stack->frames->pdata[index] : NULL;
}

const Source *scene_source(Scene *scene, const char *path) {
    if (!path) {
        return NULL;
    }
    KeptSource *kept = g_hash_table_lookup(scene->sources, path);
    if (!kept) {
        kept = g_new0(KeptSource, 1);
        g_hash_table_insert(scene->sources, g_strdup(path), kept);
    }
    if (kept->checked_generation != scene->generation &&
        (!kept->source || source_is_stale(kept->source))) {
        kept->source = source_load(path, NULL);
        if (kept->source) {
            g_ptr_array_add(scene->every_source, kept->source);
        }
    }
    kept->checked_generation = scene->generation;
    return kept->source;
}

bool scene_detail(const Scene *scene) {
    return scene->detail;
}

void scene_set_detail(Scene *scene, bool detail) {
    scene->detail = detail;
}

void scene_warn(Scene *scene, const char *format, ...) {
    if (g_hash_table_size(scene->warned) >= WARNINGS_PER_STOP) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_hash_table_contains(scene->warned, message)) {
        g_hash_table_add(scene->warned, (void *)arena_string(scene->arena, message));
        scene->setup->warn(scene->setup->payload, message);
    }
}

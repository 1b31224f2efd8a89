#include "heap/heap.h"

#include "heap/jemalloc.h"

enum {
    TCMALLOC_LARGEST_CLASS = 256 * 1024,
    SHADOW_SCALE = 8,
    SHADOW_OFFSET = 0x7fff8000, /* on x86-64 */
    SHADOW_REDZONE = 0xfa,
    SHADOW_FREED = 0xfd,
    SHADOW_REACH = 16, /* shadow bytes read on either side of an object */
};

typedef enum {
    MALLOC_OTHER,
    MALLOC_JEMALLOC,
    MALLOC_TCMALLOC,
    MALLOC_MIMALLOC,
    MALLOC_ASAN,
} MallocKind;

struct Heap {
    Program *program;
    MallocKind kind;
    bool new_is_replaced;
    Jemalloc *jemalloc;
};

static MallocKind kind_of(const Module *module) {
    static const char *const marks[] = {[MALLOC_JEMALLOC] = "mallctl",
                                        [MALLOC_TCMALLOC] = "tc_malloc",
                                        [MALLOC_MIMALLOC] = "mi_malloc",
                                        [MALLOC_ASAN] = "__asan_init"};
    for (size_t kind = MALLOC_JEMALLOC; kind < G_N_ELEMENTS(marks); kind++) {
        if (symbols_named(module_symbols(module), marks[kind])) {
            return (MallocKind)kind;
        }
    }
    return MALLOC_OTHER;
}

Heap *heap_open(StopContext *context) {
    Heap *heap = g_new0(Heap, 1);
    heap->program = context_program(context);
    for (guint i = 0; i < heap->program->modules->len; i++) {
        const Module *module = heap->program->modules->pdata[i];
        MallocKind kind = kind_of(module);
        heap->kind = heap->kind ? heap->kind : kind;
        heap->new_is_replaced |=
            !kind && !module->is_system && symbols_named(module_symbols(module), "_Znwm");
    }
    heap->jemalloc = heap->kind == MALLOC_JEMALLOC ? jemalloc_read(context) : NULL;
    return heap;
}

void heap_free(Heap *heap) {
    g_clear_pointer(&heap->jemalloc, jemalloc_free);
    g_free(heap);
}

/* How far from the address the next red zone lies, if it is near. */
static uint64_t distance_to_redzone(Program *program, Address address, bool backward) {
    uint8_t shadow[SHADOW_REACH] = {0};
    Address first = address / SHADOW_SCALE + SHADOW_OFFSET - (backward ? SHADOW_REACH : 0);
    program_read(program, first, shadow, sizeof shadow);
    uint64_t count = 0;
    while (count < SHADOW_REACH &&
           shadow[backward ? SHADOW_REACH - 1 - count : count] != SHADOW_REDZONE) {
        count++;
    }
    return count < SHADOW_REACH ? count * SHADOW_SCALE : UINT32_MAX;
}

static Block asan_block_at(Program *program, Address address, uint64_t size) {
    uint8_t shadow = 0;
    if (program_module_at(program, address) ||
        !program_read(program, address / SHADOW_SCALE + SHADOW_OFFSET, &shadow, 1)) {
        return (Block){BLOCK_UNKNOWN};
    }
    if (shadow == SHADOW_FREED || shadow == SHADOW_REDZONE) {
        return (Block){BLOCK_FREE};
    }
    uint64_t before = distance_to_redzone(program, address, true);
    uint64_t after = distance_to_redzone(program, address + size, false);
    return before == UINT32_MAX ? (Block){BLOCK_UNKNOWN}
                                : (Block){BLOCK_CLASSED, address - before, address + size + after};
}

Block heap_block_at(const Heap *heap, Address address, uint64_t size) {
    if (heap->kind == MALLOC_ASAN && strcmp(heap->program->architecture->name, "x86_64") == 0) {
        return asan_block_at(heap->program, address, size);
    }
    return heap->jemalloc ? jemalloc_block_at(heap->jemalloc, address) : (Block){BLOCK_UNKNOWN};
}

bool heap_marks_freed(const Heap *heap, uint64_t size) {
    return heap->kind == MALLOC_MIMALLOC ||
           (heap->kind == MALLOC_TCMALLOC && size <= TCMALLOC_LARGEST_CLASS);
}

bool heap_new_is_replaced(const Heap *heap) {
    return heap->new_is_replaced;
}

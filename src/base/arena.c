#include "base/arena.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 1024,
    LARGEST_BLOCK_SIZE = 256 * 1024,
};

struct Arena {
    atomic_int references;
    GPtrArray *blocks;
    char *next;
    size_t room;
    size_t block_size;
};

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    atomic_init(&arena->references, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    arena->block_size = FIRST_BLOCK_SIZE;
    return arena;
}

Arena *arena_ref(Arena *arena) {
    atomic_fetch_add(&arena->references, 1);
    return arena;
}

void arena_unref(Arena *arena) {
    if (arena && atomic_fetch_sub(&arena->references, 1) == 1) {
        g_ptr_array_unref(arena->blocks);
        g_free(arena);
    }
}

static char *add_block(Arena *arena, size_t size) {
    char *block = g_malloc0(size);
    g_ptr_array_add(arena->blocks, block);
    return block;
}

void *arena_alloc(Arena *arena, size_t size) {
    const size_t alignment = alignof(max_align_t);
    size = (MAX(size, 1) + alignment - 1) & ~(alignment - 1);
    if (size > arena->room) {
        if (size > arena->block_size / 2) {
            return add_block(arena, size);
        }
        arena->next = add_block(arena, arena->block_size);
        arena->room = arena->block_size;
        arena->block_size = MIN(arena->block_size * 2, LARGEST_BLOCK_SIZE);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

const char *arena_string(Arena *arena, const char *text) {
    return text ? arena_substring(arena, text, strlen(text)) : NULL;
}

const char *arena_substring(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

const char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return arena_string(arena, text);
}

const char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_elements(Arena *arena, GArray *array) {
    return arena_copy(arena, array->data, (size_t)array->len * g_array_get_element_size(array));
}

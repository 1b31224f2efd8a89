/* Append-only memory that is freed all at once. One thread allocates; any may read or unref. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct Arena Arena;

Arena *arena_new(void);
Arena *arena_ref(Arena *arena);
void arena_unref(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_unref)

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
#define arena_array(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))

/* NULL stays NULL. */
const char *arena_string(Arena *arena, const char *text);
const char *arena_substring(Arena *arena, const char *text, size_t length);
const char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *arena_vprintf(Arena *arena, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

/* The elements of a GArray, copied. */
void *arena_elements(Arena *arena, GArray *array);

G_END_DECLS

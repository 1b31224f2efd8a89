#include "coroutine/frames/rows.h"

#include <inttypes.h>
#include <string.h>

static const char *placed(Arena *arena, uint64_t offset, uint64_t size, const char *name) {
    return arena_printf(arena, "+%" PRIu64 " [%" PRIu64 "] %s", offset, size, name);
}

static void add_text(GArray *rows, const char *name, const char *text) {
    g_array_append_val(rows, ((NamedValue){name, .text = text}));
}

static void add_function_pointer(const CoroutineFrame *frame, Arena *arena, uint64_t offset,
                                 const char *name, GArray *rows) {
    Program *program = frame->coroutine->catalog->program;
    Address word = program_word(program, frame->address + offset);
    const Symbol *symbol = program_symbol_at(program, word);
    const char *suffix = symbol ? strrchr(symbol->name, '.') : NULL;
    add_text(rows, placed(arena, offset, sizeof word, name),
             suffix ? arena_printf(arena, "0x%" PRIx64 " %s%s", word,
                                   coroutine_name(frame->coroutine), suffix)
                    : arena_printf(arena, "0x%" PRIx64, word));
}

static int by_offset(const void *left, const void *right) {
    uint64_t first = ((const Member *)left)->offset;
    uint64_t second = ((const Member *)right)->offset;
    return (first > second) - (first < second);
}

/* Those from `start` up to `end`, but for the promise. */
static void add_members(const CoroutineFrame *frame, Arena *arena, uint64_t start, uint64_t end,
                        GArray *rows) {
    static const char frame_scope[] = ".coro_frame_ty::";
    const Layout *layout = layout_of(frame->coroutine);
    uint32_t count = 0;
    const Member *members = type_members(layout->frame_type, &count);
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Member));
    g_array_sort(g_array_append_vals(sorted, members, count), by_offset);
    for (guint i = 0; i < sorted->len; i++) {
        const Member *member = &g_array_index(sorted, Member, i);
        if (member->offset < start || member->offset >= end ||
            (member->offset == layout->promise_offset && layout->promise_type)) {
            continue;
        }
        const char *invented = strstr(type_name(member->type), frame_scope);
        NamedValue row = {placed(arena, member->offset, member->type->size, member->name),
                          value_at(member->type, frame->address + member->offset),
                          .type_name = invented ? invented + strlen(frame_scope) : NULL};
        g_array_append_val(rows, row);
    }
}

void rows_of_layout(const CoroutineFrame *frame, GArray *rows) {
    const Layout *layout = layout_of(frame->coroutine);
    Arena *arena = context_arena(frame->coroutine->catalog->context);
    add_text(rows, "frame",
             arena_printf(arena, "0x%" PRIx64 ", %s%" PRIu64 " bytes", frame->address,
                          layout->frame_size_is_exact ? "" : "at least ",
                          MAX(layout->frame_size, FRAME_HEADER_SIZE)));
    add_function_pointer(frame, arena, 0, "resume", rows);
    add_function_pointer(frame, arena, sizeof(Address), "destroy", rows);
    Value promise = coroutine_frame_promise(frame);
    const char *name =
        placed(arena, layout->promise_offset, promise.type ? promise.type->size : 0, "promise");
    g_array_append_val(rows, ((NamedValue){name, promise}));
    add_members(frame, arena, FRAME_HEADER_SIZE, layout->index_offset, rows);
    if (layout->index_width > 0) {
        add_text(rows, placed(arena, layout->index_offset, layout->index_width, "index"),
                 arena_printf(arena, "%" PRIu32, frame->index + frame->destroyed));
    }
    add_members(frame, arena, MAX(layout->index_offset + layout->index_width, FRAME_HEADER_SIZE),
                UINT64_MAX, rows);
    if (!layout->frame_type) {
        g_array_append_val(rows, ((NamedValue){"members", {OPTIMISED_OUT}}));
    }
}

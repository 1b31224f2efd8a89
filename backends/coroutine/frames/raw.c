#include "coroutine/frames/raw.h"

#include "coroutine/frames/listing.h"
#include "program/dwarf/type_names.h"

#include <inttypes.h>
#include <string.h>

static const char *placed(const Listing *listing, uint64_t offset, uint64_t size,
                          const char *name) {
    return arena_printf(listing->reader.arena, "+%" PRIu64 " [%" PRIu64 "] %s", offset, size, name);
}

static void add_function_pointer(const Listing *listing, uint64_t offset, const char *name) {
    Program *program = listing->reader.program;
    Address word = value_word_at(&listing->reader, listing->address + offset).value;
    const Symbol *symbol = word ? program_symbol_at(program, word) : NULL;
    const char *suffix = symbol ? strrchr(symbol->name, '.') : NULL;
    g_autofree char *text =
        suffix ? g_strdup_printf("0x%" PRIx64 " %s%s", word, listing->layout->name, suffix)
               : g_strdup_printf("0x%" PRIx64, word);
    listing_add_text(listing, placed(listing, offset, sizeof word, name), NULL, text);
}

static int by_offset(const void *left, const void *right) {
    uint64_t first = ((const Member *)left)->offset;
    uint64_t second = ((const Member *)right)->offset;
    return (first > second) - (first < second);
}

/* Those from `start` up to `end`, but for the promise. */
static void add_members(const Listing *listing, uint64_t start, uint64_t end) {
    static const char frame_scope[] = ".coro_frame_ty::";
    const Layout *layout = listing->layout;
    uint32_t count = 0;
    const Member *members = type_members(layout->frame_type, &count);
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Member));
    g_array_sort(g_array_append_vals(sorted, members, count), by_offset);
    for (guint i = 0; i < sorted->len; i++) {
        const Member *member = &g_array_index(sorted, Member, i);
        if (!member->type || member->offset < start || member->offset >= end ||
            (member->offset == layout->promise_offset && layout->promise_type)) {
            continue;
        }
        NamedValue *row = listing_add_value(
            listing, placed(listing, member->offset, member->type->size, member->name),
            value_at(member->type, listing->address + member->offset));
        const char *invented = strstr(type_name(member->type), frame_scope);
        row->type_name = invented ? invented + strlen(frame_scope) : NULL;
    }
}

bool raw_frame_rows(Catalog *catalog, const LogicalFrame *frame, GArray *rows) {
    CoroutineFrame found;
    Listing listing;
    if (!listing_start(catalog, frame, rows, &found, &listing)) {
        return false;
    }
    const Layout *layout = listing.layout;
    Arena *arena = listing.reader.arena;
    listing_add_text(&listing, "frame", NULL,
                     arena_printf(arena, "0x%" PRIx64 ", %s%" PRIu64 " bytes", found.address,
                                  layout->frame_size_is_exact ? "" : "at least ",
                                  MAX(layout->frame_size, FRAME_HEADER_SIZE)));
    add_function_pointer(&listing, 0, "resume");
    add_function_pointer(&listing, sizeof(Address), "destroy");
    listing_add_promise(&listing,
                        placed(&listing, layout->promise_offset,
                               layout->promise_type ? layout->promise_type->size : 0, "promise"));
    add_members(&listing, FRAME_HEADER_SIZE, layout->index_offset);
    if (layout->index_width > 0) {
        listing_add_text(&listing,
                         placed(&listing, layout->index_offset, layout->index_width, "index"), NULL,
                         arena_printf(arena, "%" PRIu32, found.index + found.destroyed));
    }
    add_members(&listing, MAX(layout->index_offset + layout->index_width, FRAME_HEADER_SIZE),
                UINT64_MAX);
    if (!layout->frame_type) {
        listing_add_missing(&listing, "members", NULL);
    }
    return true;
}

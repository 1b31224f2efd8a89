#include "coroutine/links/around.h"

#include "coroutine/links/evidence.h"

enum {
    WORD = sizeof(Address),
    PAGE_SIZE = 4096,
    REACH = 64 * 1024, /* back from an address to the start of its frame */
};

/* The unfinished frames whose second word is in one page, in order, up to one that ends at 0. */
static const Extent *frames_in_page(Catalog *catalog, Address page) {
    Arena *arena = context_arena(catalog->context);
    if (catalog->pages_generation != context_generation(catalog->context)) {
        catalog->pages_generation = context_generation(catalog->context);
        g_hash_table_remove_all(catalog->frames_by_page);
    }
    const Extent *known = g_hash_table_lookup(catalog->frames_by_page, GSIZE_TO_POINTER(page));
    if (known) {
        return known;
    }
    Address words[PAGE_SIZE / WORD];
    size_t count = program_read_pointers(catalog->program, page, words, sizeof words) / WORD;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Extent));
    for (size_t i = 0; i < count; i++) {
        CoroutineFrame frame;
        if (words[i] >= LOWEST_POINTER && catalog_is_destroy(catalog, words[i]) &&
            coroutine_frame_read(catalog, page + i * WORD - WORD, &frame) &&
            frame.state != FRAME_FINISHED && !frame.destroyed && !frame.bad_index) {
            Extent extent = {frame.address, frame.address + layout_of(frame.coroutine)->frame_size};
            g_array_append_val(frames, extent);
        }
    }
    g_array_append_val(frames, (Extent){0});
    known = arena_elements(arena, frames);
    g_hash_table_insert(catalog->frames_by_page, GSIZE_TO_POINTER(page), (void *)known);
    return known;
}

bool frame_around(Catalog *catalog, Address address, CoroutineFrame *frame) {
    Address last = address - address % PAGE_SIZE;
    for (Address page = last; page >= LOWEST_POINTER && last - page <= REACH; page -= PAGE_SIZE) {
        Address innermost = 0;
        for (const Extent *extent = frames_in_page(catalog, page); extent->end; extent++) {
            innermost = extent_has(*extent, address) ? extent->start : innermost;
        }
        if (innermost) {
            return coroutine_frame_read(catalog, innermost, frame);
        }
    }
    return false;
}

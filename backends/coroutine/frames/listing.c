#include "coroutine/frames/listing.h"

static Variable *last_row(const Listing *listing) {
    return &g_array_index(listing->rows, Variable, listing->rows->len - 1);
}

Variable *listing_add_value(const Listing *listing, const char *name, Value value) {
    Debuggee *debuggee = listing->reader.debuggee;
    Variable row = debuggee->ops->describe(debuggee, listing->reader.arena, name, value);
    g_array_append_val(listing->rows, row);
    return last_row(listing);
}

Variable *listing_add_text(const Listing *listing, const char *name, const char *type,
                           const char *text) {
    Arena *arena = listing->reader.arena;
    Variable row = {.name = arena_string(arena, name),
                    .type = arena_printf(arena, "%.*s", VARIABLE_TEXT_LIMIT, type ? type : ""),
                    .value = arena_printf(arena, "%.*s", VARIABLE_TEXT_LIMIT, text)};
    g_array_append_val(listing->rows, row);
    return last_row(listing);
}

void listing_add_missing(const Listing *listing, const char *name, const char *type) {
    listing_add_text(listing, name, type, "<optimised out>")->unavailable = true;
}

void listing_add_promise(const Listing *listing, const char *name) {
    const Layout *layout = listing->layout;
    if (layout->promise_type) {
        listing_add_value(
            listing, name,
            value_at(layout->promise_type, listing->address + layout->promise_offset));
    } else {
        listing_add_missing(listing, name, NULL);
    }
}

bool listing_start(Catalog *catalog, const LogicalFrame *shown, GArray *rows, CoroutineFrame *frame,
                   Listing *listing) {
    if (!coroutine_frame_read(catalog, shown->address, frame) ||
        frame->coroutine != shown->decoder_data) {
        return false;
    }
    *listing = (Listing){
        .reader = {catalog_debuggee(catalog), scene_arena(catalog_scene(catalog))},
        .layout = layout_of(catalog, frame->coroutine),
        .address = frame->address,
        .rows = rows,
    };
    return true;
}

#include "coroutine/frames/listing.h"

static NamedValue *add_row(const Listing *listing, NamedValue row) {
    g_array_append_val(listing->rows, row);
    return &g_array_index(listing->rows, NamedValue, listing->rows->len - 1);
}

NamedValue *listing_add_value(const Listing *listing, const char *name, Value value) {
    return add_row(listing, (NamedValue){name, value});
}

NamedValue *listing_add_text(const Listing *listing, const char *name, const char *type,
                             const char *text) {
    return add_row(listing, (NamedValue){name, .text = arena_string(listing->reader.arena, text),
                                         .type_name = type});
}

void listing_add_missing(const Listing *listing, const char *name, const Type *type) {
    listing_add_value(listing, name, (Value){OPTIMISED_OUT, type});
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
        .reader = {catalog_program(catalog), context_arena(catalog_context(catalog))},
        .layout = layout_of(catalog, frame->coroutine),
        .address = frame->address,
        .rows = rows,
    };
    return true;
}

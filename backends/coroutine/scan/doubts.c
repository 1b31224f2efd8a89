#include "coroutine/scan/doubts.h"

#include "coroutine/scan/calls.h"
#include "coroutine/scan/owners.h"

enum {
    NESTING_LIMIT = 256, /* of frames within frames */
};

/* Whatever awaits a listed frame is as alive as that frame. */
static void trust_upward(const Scan *scan, uint32_t index, uint8_t trust) {
    while (index != NO_HEADER && !is_listed(header_at(scan, index))) {
        header_at(scan, index)->trust = trust;
        index = header_at(scan, index)->awaiter;
    }
}

static void trust_awaiters(const Scan *scan) {
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        const Header *header = header_at(scan, i);
        if (is_listed(header)) {
            trust_upward(scan, header->awaiter, header->trust);
        }
    }
    for (guint i = 0; i < scan->more_edges->len; i++) {
        Edge edge = g_array_index(scan->more_edges, Edge, i);
        if (is_listed(header_at(scan, edge.awaited))) {
            trust_upward(scan, edge.awaiter, header_at(scan, edge.awaited)->trust);
        }
    }
}

static Trust trust_from_awaiter(const Scan *scan, const Header *header) {
    const Header *awaiter = header_at(scan, header->awaiter);
    Appearance *shown = appearance_of(scan, header);
    const LogicalFrame *above = &appearance_of(scan, awaiter)->model;
    if (state_of(scan, awaiter) != FRAME_WAITING) {
        return TRUST_DEAD;
    }
    if (shown->model.machinery || above->machinery) {
        return awaiter->trust;
    }
    if (shown->judged_under != above) {
        shown->judged_under = above;
        shown->verdict = trust_by_source(scan->context, above, shown->model.function);
        if (shown->verdict == TRUST_UNVOUCHED &&
            creates_nested(above->decoder_data, shown->model.decoder_data)) {
            shown->verdict = TRUST_UNVERIFIED;
        }
    }
    return MIN(shown->verdict, (Trust)awaiter->trust);
}

static bool may_hang_from_awaiter(const Scan *scan, const Header *header) {
    return !is_listed(header) && header->trust != TRUST_DEAD &&
           headers_kind(&scan->headers, header)->sample.embedded &&
           state_of(scan, header) == FRAME_WAITING && header->awaiter != NO_HEADER;
}

static bool contains(const Scan *scan, const Header *outer, const Header *inner) {
    return inner->address - outer->address < headers_kind(&scan->headers, outer)->frame_size;
}

/* A frame that clang placed within another counts while it waits for an awaiter that counts. On a
 * stack, a frame that holds such a child is no stray copy of a header. */
static void trust_nested(const Scan *scan, uint32_t index) {
    Header *path[NESTING_LIMIT];
    uint32_t depth = 0;
    Header *top = header_at(scan, index);
    while (depth < NESTING_LIMIT && may_hang_from_awaiter(scan, top)) {
        path[depth++] = top;
        top = header_at(scan, top->awaiter);
    }
    if (depth > 0 && top->trust == TRUST_ON_STACK && state_of(scan, top) == FRAME_WAITING &&
        contains(scan, top, path[depth - 1])) {
        top->trust = TRUST_UNVERIFIED;
    }
    while (depth > 0 && is_listed(top)) {
        Header *below = path[--depth];
        below->trust = trust_from_awaiter(scan, below);
        top = below;
    }
}

void settle_doubts(Scan *scan, Catalog *catalog) {
    if (scan->headers.has_unvouched) {
        owners_vouch(&scan->headers, catalog);
    }
    trust_awaiters(scan);
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        trust_nested(scan, i);
    }
}

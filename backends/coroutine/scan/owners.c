#include "coroutine/scan/owners.h"

#include "coroutine/frames/rows.h"
#include "coroutine/links/links.h"
#include "coroutine/points/points.h"
#include "coroutine/scan/calls.h"
#include "coroutine/scan/handles.h"
#include "heap/blocks.h"

enum {
    WORD = sizeof(Address),
    VALUE_LIMIT = 2000000,
    /* Finished frames alone are not worth a long search. */
    SHORT_VALUE_LIMIT = 200000,
    PROMISE_BYTES = 1024,
    AWAITER_DEPTH_LIMIT = 4096,
};

typedef struct {
    Headers *headers;
    uint32_t doubt_count;
} Vouching;

static bool is_unfinished(const Headers *headers, const Header *header) {
    return headers_kind(headers, header)->sample.state != FRAME_FINISHED;
}

/* Whatever awaits a live frame is alive too. */
static void vouch(Vouching *vouching, uint32_t index) {
    Header *all = vouching->headers->all;
    while (index != NO_HEADER && all[index].trust == TRUST_UNVOUCHED) {
        all[index].trust = TRUST_VERIFIED;
        vouching->doubt_count--;
        index = all[index].awaiter;
    }
}

/* A stale link may name an awaiter that has moved on, or a newer frame in its place. */
static Trust trust_by_awaiter(const Headers *headers, const Header *header) {
    CoroutineFrame frame = headers_frame(headers, header);
    CoroutineFrame awaiter = headers_frame(headers, &headers->all[header->awaiter]);
    if (frame.state == FRAME_FINISHED || awaiter.state != FRAME_WAITING) {
        return TRUST_DEAD;
    }
    if (header->has_mutual_link || !header->has_quick_link) {
        return header->has_mutual_link ? TRUST_VERIFIED : TRUST_UNVOUCHED;
    }
    if (!frame_holds_frame(&awaiter, &frame)) {
        return TRUST_DEAD;
    }
    /* It keeps the handles of its earlier awaits too, and those of the block's earlier frames. */
    LogicalFrame shown = coroutine_frame_logical(&awaiter);
    Trust trust = trust_by_source(awaiter.coroutine->catalog->context, &shown,
                                  coroutine_name(frame.coroutine));
    return trust == TRUST_UNVOUCHED && layout_of(awaiter.coroutine)->is_library ? TRUST_VERIFIED
                                                                                : trust;
}

/* Whether it was last seen to wait, whatever its first word says now. */
static bool has_unfinished_index(const CoroutineFrame *frame) {
    const Points *points = points_of(frame->coroutine);
    return points_count(points, POINT_FINAL) > 0 &&
           points_at(points, frame->index)->kind != POINT_FINAL;
}

/* A bare handle outlives its frame, so it does not count where the frame's own links speak against
 * it: one that has been awaited belongs to its awaiter. */
static bool is_left_over(const Headers *headers, const Header *header) {
    CoroutineFrame frame = headers_frame(headers, header);
    if (frame.state == FRAME_FINISHED) {
        uint8_t bytes[PROMISE_BYTES];
        size_t size =
            program_read(frame.coroutine->catalog->program, frame.address, bytes, sizeof bytes);
        Address awaiter = 0;
        return has_unfinished_index(&frame) ||
               (links_find_quickly(frame.coroutine, frame.address, bytes, size, &awaiter) &&
                awaiter);
    }
    return header->awaiter != NO_HEADER && trust_by_awaiter(headers, header) == TRUST_DEAD;
}

static bool take_handle(void *payload, Address frame, bool is_owned) {
    Vouching *vouching = payload;
    const Headers *headers = vouching->headers;
    uint32_t index = headers_find(headers, frame, 0);
    if (index != NO_HEADER && headers->all[index].trust == TRUST_UNVOUCHED &&
        (is_owned || !is_left_over(headers, &headers->all[index]))) {
        vouch(vouching, index);
    }
    return vouching->doubt_count > 0;
}

static void vouch_for_awaited(Vouching *vouching) {
    const Headers *headers = vouching->headers;
    for (uint32_t i = 0; i < headers->count; i++) {
        const Header *top = &headers->all[i];
        if (top->trust == TRUST_VERIFIED) {
            vouch(vouching, top->awaiter);
        }
    }
    for (uint32_t i = 0; i < headers->count && vouching->doubt_count > 0; i++) {
        const Header *top = &headers->all[i];
        for (uint32_t depth = 0;
             depth < AWAITER_DEPTH_LIMIT && top->trust == TRUST_UNVOUCHED &&
             top->awaiter != NO_HEADER && trust_by_awaiter(headers, top) == TRUST_VERIFIED;
             depth++) {
            top = &headers->all[top->awaiter];
        }
        if (top->trust == TRUST_VERIFIED) {
            vouch(vouching, i);
        }
    }
}

/* The last header at or before the address, if its frame reaches that far. */
static uint32_t header_around(const Headers *headers, Address address) {
    uint32_t low = 0;
    for (uint32_t high = headers->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (headers->all[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Header *header = low > 0 ? &headers->all[low - 1] : NULL;
    return header && address - header->address < headers_kind(headers, header)->frame_size
               ? low - 1
               : NO_HEADER;
}

static bool is_library_doubt(const Headers *headers, const Header *header) {
    return header->trust == TRUST_UNVOUCHED && headers_kind(headers, header)->is_library &&
           is_unfinished(headers, header);
}

static void search_block(void *payload, Window *window, const Block *block) {
    Vouching *vouching = payload;
    const Headers *headers = vouching->headers;
    Address lowest = headers->all[0].address;
    Address span = headers->all[headers->count - 1].address + EVIDENCE_BYTE_LIMIT - lowest;
    for (Address at = block->start; at < block->end; at += WORD) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        Address word = 0;
        if (size < WORD) {
            return;
        }
        memcpy(&word, bytes, WORD);
        word = program_untag(window->program, word);
        uint32_t target = word - lowest < span ? header_around(headers, word) : NO_HEADER;
        /* A pool's blocks hold the remains of frames, and those point to each other. */
        if (target != NO_HEADER && is_library_doubt(headers, &headers->all[target]) &&
            (word < block->start || word >= block->end) &&
            header_around(headers, at) == NO_HEADER) {
            vouch(vouching, target);
        }
    }
}

static void search_frames(const Vouching *vouching, HandleSearch *search) {
    const Headers *headers = vouching->headers;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(NamedValue));
    for (uint32_t i = 0; i < headers->count && !handles_are_done(search); i++) {
        CoroutineFrame frame = headers_frame(headers, &headers->all[i]);
        if (headers->all[i].trust == TRUST_VERIFIED && frame.state == FRAME_WAITING) {
            LogicalFrame shown = coroutine_frame_logical(&frame);
            rows_of_locals(&frame, &shown, g_array_set_size(rows, 0));
            handles_in_variables(search, rows);
        }
    }
}

static uint32_t count_doubts(const Headers *headers,
                             bool (*counts)(const Headers *, const Header *)) {
    uint32_t count = 0;
    for (const Header *header = headers->all; header < headers->all + headers->count; header++) {
        count += header->trust == TRUST_UNVOUCHED && (!counts || counts(headers, header));
    }
    return count;
}

void owners_vouch(Headers *headers, Catalog *catalog) {
    Vouching vouching = {headers, count_doubts(headers, NULL)};
    vouch_for_awaited(&vouching);
    /* A library parks a task in an operation whose type is erased, so there any pointer counts. */
    if (count_doubts(headers, is_library_doubt) > 0) {
        blocks_visit(catalog->context, NULL, search_block, &vouching);
        vouch_for_awaited(&vouching);
    }
    if (vouching.doubt_count > 0) {
        HandleSearch *search = handles_begin(
            catalog, count_doubts(headers, is_unfinished) ? VALUE_LIMIT : SHORT_VALUE_LIMIT,
            take_handle, &vouching);
        handles_in_threads(search);
        handles_in_globals(search);
        vouch_for_awaited(&vouching);
        search_frames(&vouching, search);
        vouch_for_awaited(&vouching);
        handles_end(search);
    }
}

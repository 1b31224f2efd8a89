/* The first half of a scan: every place in memory that looks like a coroutine frame and is not
 * known to be dead, with how far it can be trusted. */
#pragma once

#include "coroutine/frames/frame.h"
#include "coroutine/scan/allocator.h"

typedef enum {
    TRUST_DEAD,
    TRUST_ON_STACK,   /* perhaps a stray copy: listed only where links speak for it */
    TRUST_NESTED,     /* within another frame, and perhaps left over there: likewise */
    TRUST_UNVOUCHED,  /* its allocator cannot tell: listed only where an owner speaks for it */
    TRUST_UNVERIFIED, /* listed, on evidence that falls short of proof */
    TRUST_VERIFIED,
} Trust;

/* What the frames of one function at one suspension point have in common. */
typedef struct {
    CoroutineFrame sample;
    uint64_t frame_size;
    bool size_is_exact;
    bool is_library; /* its promise is from outside the project */
    Allocator allocator;
    uint64_t proven_block_size;    /* of the last block that such a frame had to itself */
    struct Appearance *appearance; /* the second half's */
} FrameKind;

/* Kept small: for a million of these, the time goes on getting their memory. */
typedef struct {
    Address address;
    union {
        /* With `has_quick_link`: in words, how far off its awaiter starts; 0 for none. */
        int32_t quick_link;
        uint32_t awaiter; /* the second half's, once it has used that */
    };
    uint32_t frame_kind : 26;
    uint32_t trust : 3;
    uint32_t has_quick_link : 1; /* later: its link is a direct one */
    uint32_t has_mutual_link : 1;
    uint32_t is_awaiting : 1; /* the second half's */
} Header;

typedef struct {
    Header *all; /* in order of address */
    uint32_t count;
    GArray *frame_kinds; /* FrameKind */
    bool has_doubtful;
    bool has_unvouched;
} Headers;

/* False if it was cancelled. Either way, the caller clears them. */
bool headers_collect(Headers *headers, Catalog *catalog);
void headers_clear(Headers *headers);

static inline FrameKind *headers_kind(const Headers *headers, const Header *header) {
    return &g_array_index(headers->frame_kinds, FrameKind, header->frame_kind);
}

static inline CoroutineFrame headers_frame(const Headers *headers, const Header *header) {
    CoroutineFrame frame = headers_kind(headers, header)->sample;
    frame.address = header->address;
    return frame;
}

static inline bool is_listed(const Header *header) {
    return header->trust >= TRUST_UNVERIFIED;
}

#define NO_HEADER UINT32_MAX

/* The index of the one at that address. The search is quickest where it is close to `near`. */
uint32_t headers_find(const Headers *headers, Address address, uint32_t near);

/* The first half of a scan: every place in memory that looks like a coroutine frame and is not
 * known to be dead, with how far it can be trusted. */
#pragma once

#include "coroutine/declarations.h"
#include "coroutine/links.h"

typedef enum {
    TRUST_DEAD,       /* no sighting is kept of it */
    TRUST_ON_STACK,   /* perhaps a stray copy: listed only where links speak for it */
    TRUST_NESTED,     /* within another frame, and perhaps left over there: likewise */
    TRUST_UNVERIFIED, /* in memory whose allocator cannot be asked */
    TRUST_VERIFIED,
} Trust;

/* What the frames of one function at one suspension point have in common. */
typedef struct {
    CoroutineFrame sample;
    uint64_t frame_size;
    bool size_is_exact;
    bool is_library; /* its promise is from one that ltui knows */
    Allocator allocator;
} Stand;

typedef struct {
    Address address;
    union {
        Address glance; /* with `glanced`: what `links_glance` said */
        struct {        /* the second half's, once it has used that */
            uint32_t awaiter;
            uint32_t id;
        };
    };
    uint32_t stand;
    uint8_t trust;
    bool glanced;
    uint8_t note; /* the second half's, as is the next */
    bool is_awaiting;
} Sighting;

typedef struct {
    GArray *all;    /* Sighting, in order of address */
    GArray *stands; /* Stand */
    bool has_doubtful;
} Sightings;

/* False if it was cancelled. Either way, the caller clears them. */
bool sightings_collect(Sightings *sightings, Catalog *catalog, Links *links);
void sightings_clear(Sightings *sightings);

#define NO_SIGHTING UINT32_MAX

/* The index of the one at that address. The search is quickest where it is close to `near`. */
uint32_t sightings_find(const Sightings *sightings, Address address, uint32_t near);

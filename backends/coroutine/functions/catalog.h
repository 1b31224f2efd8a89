/* The program's C++ coroutine functions, found by their symbols. They and their strings last
 * as long as the catalog. */
#pragma once

#include "decode/stop_context.h"

typedef struct {
    StopContext *context;
    Program *program;
    Arena *arena;               /* for what is learnt about a coroutine */
    struct Links *links;        /* the decoder's, for links/links.c */
    struct Holders *holders;    /* likewise, for links/holders.c */
    GHashTable *slots_by_type;  /* for links/slots.c */
    GHashTable *frames_by_page; /* for links/around.c, at the stop of that generation */
    uint64_t pages_generation;
    uint32_t count;    /* of all that were ever found */
    GPtrArray *loaded; /* Coroutine */

    GHashTable *by_module; /* each that was searched, to a GPtrArray of Coroutine */
    /* Of those that are loaded. */
    GHashTable *by_destroy; /* word 1, to a GPtrArray of Coroutine */
    GHashTable *by_word;    /* likewise; empty until it is needed */
    GArray *parts;          /* CodePart, by address */
} Catalog;

/* What other files have learnt of one coroutine. */
typedef struct {
    const char *name;
    const struct Layout *layout;
    const struct Outline *outline;
    const struct Flow *flow;
    struct Points *points;
    struct Body *body;
    struct LinkPlan *link_plan;
    const bool *ramp_stores; /* by word of the frame */
    const struct RootPlan *root_plan;
    const struct Local *locals;
    uint32_t local_count;
    const struct Awaited **awaited;     /* by index */
    const struct WaitPlan **wait_plans; /* likewise */
} CoroutineCache;

typedef enum {
    COMPILER_CLANG,
    COMPILER_GCC,
} Compiler;

/* One coroutine function: each instance of a template and each lambda is its own. */
typedef struct Coroutine {
    Catalog *catalog;
    uint32_t number; /* unique, and small */
    Compiler compiler;
    const Module *module;
    const char *symbol; /* the mangled name of the ramp, the function that callers call */
    Address resume;     /* word 0 of a frame that has not finished */
    Address destroy;    /* word 1; 0 where clang kept only `cleanup` */
    Address cleanup;    /* clang's word 1 of a frame that has no heap block of its own, or 0 */
    GArray *parts;      /* CodePart; the one at `resume` comes first */
    CoroutineCache *cache;
    struct Coroutine *namesake; /* static functions of different files can share a symbol */
} Coroutine;

typedef enum {
    ROLE_RAMP,
    ROLE_RESUME,  /* the body, with its cold parts */
    ROLE_DESTROY, /* clang's `cleanup` too */
} CodeRole;

/* A symbol that holds some of a coroutine's code. */
typedef struct {
    const Coroutine *coroutine;
    CodeRole role;
    Address start;
    Address end;
} CodePart;

/* By address, for sorting. */
int code_parts_compare(const void *left, const void *right);

Catalog *catalog_new(StopContext *context);
void catalog_free(Catalog *catalog);
/* Takes in the modules that have been loaded or unloaded since. */
void catalog_refresh(Catalog *catalog);

/* Whose frames start with these two words, or NULL. Where the linker has merged identical code
 * several may, and `is_ambiguous` is set. */
const Coroutine *catalog_by_header(const Catalog *catalog, const Address header[2],
                                   bool *is_ambiguous);
/* Whether some frame has this word 1. */
bool catalog_is_destroy(const Catalog *catalog, Address word);
/* Those whose name ends in this word, as `name_last_word` gives it; NULL if there is none. */
const GPtrArray *catalog_by_word(Catalog *catalog, const char *word);

const CodePart *catalog_part_at(const Catalog *catalog, Address pc);

/* As the programmer wrote it, with namespaces; interned. */
const char *coroutine_name(const Coroutine *coroutine);

/* The program's C++ coroutine functions, found by their symbols. Records and their strings last
 * as long as the catalog. */
#pragma once

#include "decode/stop_context.h"
#include "program/dwarf/die.h"

typedef struct Catalog Catalog;

typedef enum {
    COMPILER_CLANG,
    COMPILER_GCC,
} Compiler;

/* One coroutine function: each instance of a template and each lambda is its own. */
typedef struct Coroutine {
    uint32_t number; /* from 0, below `catalog_count`: an index for tables of one's own */
    Compiler compiler;
    const Module *module;
    const char *symbol; /* the mangled name of the ramp, the function that callers call */
    Address resume;     /* word 0 of a frame that has not finished */
    Address destroy;    /* word 1; 0 where clang kept only `cleanup` */
    Address cleanup;    /* clang's word 1 of a frame that has no heap block of its own, or 0 */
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
/* Takes in the modules that have been loaded or unloaded since. Numbers are never reused. */
void catalog_refresh(Catalog *catalog);

StopContext *catalog_context(const Catalog *catalog);
Program *catalog_program(const Catalog *catalog);
/* For what is learnt about a coroutine and kept for as long as the catalog. */
Arena *catalog_arena(const Catalog *catalog);

uint32_t catalog_count(const Catalog *catalog);
/* NULL for one whose module is gone. */
const Coroutine *catalog_at(const Catalog *catalog, uint32_t number);

/* Whose frames start with these two words, or NULL. Where the linker has merged identical code
 * several may, and `is_ambiguous` is set. */
const Coroutine *catalog_by_header(const Catalog *catalog, const Address header[2],
                                   bool *is_ambiguous);
/* Whether some frame has this word 1. */
bool catalog_is_destroy(const Catalog *catalog, Address word);
/* Those whose name ends in this word, as `name_last_word` gives it; NULL if there is none. */
const GPtrArray *catalog_by_word(Catalog *catalog, const char *word);

/* The resume function's DWARF entry, valid until the next refresh. */
bool coroutine_entry(const Coroutine *coroutine, Dwarf_Die *function);

const CodePart *catalog_part_at(const Catalog *catalog, Address pc);
/* The part at `resume` comes first. */
const CodePart *catalog_parts(const Catalog *catalog, const Coroutine *coroutine, uint32_t *count);

/* Where other files keep what they have learnt, in the catalog's arena. */
typedef struct {
    const struct Layout *layout;
    const struct Outline *outline;
    const struct Flow *flow;
    struct Points *points;
    struct Body *body;
    const struct Local *locals;
    uint32_t local_count;
    const struct Awaited **awaited; /* by index */
} CoroutineCache;

CoroutineCache *catalog_cache(Catalog *catalog, const Coroutine *coroutine);

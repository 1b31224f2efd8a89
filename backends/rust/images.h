/* The decoder's state, and the modules that rustc built. */
#pragma once

#include "decode/decoder.h"

#define FRAME_KIND_RUST "rust"

typedef struct {
    const Module *module;
    bool is_searched_for_panic;
    Address panic_start;
} Image;

typedef struct {
    Decoder base;
    StopContext *context;
    Program *program;
    GPtrArray *images;           /* those that are loaded now */
    GHashTable *image_by_module; /* owns all that ever were; NULL for one that is not Rust's */
    struct Index *index;         /* NULL until it is needed */
    struct Shapes *shapes;
    struct WaitTables *wait_tables; /* NULL until they are needed */
    GHashTable *parked_moves;       /* a state's Member -> its Move, plus one */
    uint64_t moves_generation;      /* the context's, for which those hold */
} Rust;

/* Whether an image has been loaded or unloaded. */
bool rust_refresh(Rust *rust);

/* NULL for a module that is not Rust's. */
const Image *rust_image_named(Rust *rust, const char *path);
const Image *rust_image_at(Rust *rust, Address code);
/* Innermost first. There are none outside the functions of Rust's modules. */
const Scope *rust_scopes_at(Rust *rust, Address code, uint32_t *count);
/* NULL where it cannot be read, or `file` is NULL. */
const struct Source *rust_source(Rust *rust, const char *file);
ValueReader rust_reader(const Rust *rust);

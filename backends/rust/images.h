/* The modules that rustc built. */
#pragma once

#include "decode/decoder.h"
#include "program/dwarf/debug_info.h"
#include "program/dwarf/die.h"
#include "program/values/value.h"

#define FRAME_KIND_RUST "rust"

typedef struct {
    const Module *module;

    bool is_searched_for_panic;
    Address panic_start;
} Image;

typedef struct {
    Decoder *decoder;
    StopContext *context;
    Program *program;

    GPtrArray *images; /* those that are loaded now */
    /* Owns all that ever were, since names and shapes point into them; NULL if it is not Rust's. */
    GHashTable *image_by_module;
    struct Index *index; /* see index_of() */
} Rust;

void rust_init(Rust *rust, Decoder *decoder, StopContext *context);
void rust_clear(Rust *rust);
/* Whether an image has been loaded or unloaded. */
bool rust_refresh(Rust *rust);

/* NULL for a module that is not Rust's. */
Image *rust_image_named(const Rust *rust, const char *path);
Image *rust_image_at(const Rust *rust, Address code);
/* NULL where the module has none. */
DebugInfo *image_debug_info(const Image *image);
ValueReader rust_reader(const Rust *rust);

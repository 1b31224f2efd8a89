/* The modules that rustc built, and their DWARF. LLDB lays Rust's enums out wrongly, and so every
 * future, so all that this decoder knows of types comes from libdw. */
#pragma once

#include "decode/decoder.h"
#include "dwarf/object.h"
#include "program/debug_info.h"
#include "program/die_names.h"

#define FRAME_KIND_RUST "rust"

typedef struct {
    const Module *module;
    DebugInfo *info; /* once image_debug_info() was asked */
    bool is_searched_for_panic;
    Address panic_start;
} Image;

typedef struct {
    Decoder *decoder;
    Scene *scene;
    Debuggee *debuggee;
    ObjectMemory memory;
    DieNames *names;
    GPtrArray *images; /* those that are loaded now */
    /* Owns all that ever were, since names and shapes point into them; NULL if it is not Rust's. */
    GHashTable *image_by_module;
    struct Index *index; /* see index_of() */
} Program;

void program_init(Program *program, Decoder *decoder, Scene *scene);
void program_clear(Program *program);
/* Whether an image has been loaded or unloaded. */
bool program_refresh(Program *program);

/* NULL for a module that is not Rust's. */
Image *program_image_named(const Program *program, const char *path);
Image *program_image_at(const Program *program, Address code);
/* Read on first use; NULL where the module has none. */
DebugInfo *image_debug_info(const Program *program, Image *image);

/* An unsigned number of up to 8 bytes. */
bool program_read(const Program *program, Address address, size_t size, uint64_t *number);
DwarfObject program_object(const Program *program, Dwarf_Die type, Address address);

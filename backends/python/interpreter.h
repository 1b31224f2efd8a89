/* The interpreter of a process: where it is, how it lays things out, and its memory. */
#pragma once

#include "decode/decoder.h"

typedef struct {
#define FIELD(name, ...) int32_t name;
#define PRIVATE FIELD
#define PUBLISHED(...)
#include "python/layout_table.h"
#undef FIELD
#undef PRIVATE
#undef PUBLISHED
} Layout;

enum {
    WORD = sizeof(Address),
    OBJECT_BODY = 2 * WORD, /* what follows the count of references and the type */
    RECENT_CLASS_COUNT = 61,
    UNIT = 2, /* bytes of bytecode: an operation and its argument */
};

/* What is kept until the program moves. Keys are addresses, and values are in the stop's arena. */
typedef enum {
    CACHE_CLASSES,
    CACHE_CODES,
    CACHE_THREADS,
    CACHE_TASKS,
    CACHE_COUNT,
} Cache;

typedef struct Python {
    Decoder base;
    StopContext *context;
    Program *program;
    const Module *module; /* NULL until one is loaded that ltui can read */
    const Module *refused;
    bool is_program; /* the process is `python` itself, and no host that embeds it */
    Address runtime;
    int minor;
    Layout at;

    uint64_t generation;
    GHashTable *caches[CACHE_COUNT];
    const struct Class *recent_classes[RECENT_CLASS_COUNT]; /* of those, by a hash of the address */
    struct Block *blocks;
    uint8_t *block_bytes;
    struct ThreadIds *ids;
    const struct Type *object_type;
    Arena *arena; /* lasts as long as the decoder */
} Python;

/* Whether a program has an interpreter, or is sure to load one. It reads no symbols of any other.
 */
bool interpreter_is_expected(Program *program);
/* Sets `module` and what follows from it, or warns once of a build that cannot be read. */
void interpreter_find(Python *python);
void interpreter_clear(Python *python);

GHashTable *python_cache(Python *python, Cache cache);
static inline Arena *python_arena(const Python *python) {
    return context_arena(python->context);
}

/* All of it, or else zeros and false. */
bool python_read(Python *python, Address address, void *buffer, size_t size);
/* Each is 0 where it cannot be read. */
static inline uint64_t python_word(Python *python, Address address) {
    uint64_t word;
    python_read(python, address, &word, sizeof word);
    return word;
}
static inline int32_t python_int(Python *python, Address address) {
    int32_t number;
    python_read(python, address, &number, sizeof number);
    return number;
}
static inline uint8_t python_byte(Python *python, Address address) {
    uint8_t byte;
    python_read(python, address, &byte, sizeof byte);
    return byte;
}

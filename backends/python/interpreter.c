#include "python/interpreter.h"

#include "base/path.h"
#include "program/files/elf_file.h"
#include "program/interpreters.h"

#include <string.h>

enum {
    FIRST_MINOR = 11,
    LAST_MINOR = 14,
    FIRST_TO_PUBLISH = 13,
    RELEASE_CANDIDATE = 0xc,
    PUBLISHED_FREE_THREADED = 16,
    OFFSET_LIMIT = 1 << 20,

    /* A pool of Python's allocator. Objects that were made together lie in a few of them. */
    BLOCK_SIZE = 16 << 10,
    BLOCK_COUNT = 1024,
};

typedef struct Block {
    Address start;
    uint64_t generation; /* plus one */
    size_t length;
} Block;

static bool is_named_python(const Module *module) {
    const char *name = path_base_name(module->path);
    return g_str_has_prefix(name, "python") || g_str_has_prefix(name, "libpython");
}

static bool has_interpreter(const Module *module) {
    return !module->is_system &&
           (section_named(module->elf, ".PyRuntime", NULL) ||
            (is_named_python(module) && symbols_named(module_symbols(module), "PyEval_EvalCode")));
}

static const Module *first_module(Program *program, bool (*fits)(const Module *)) {
    for (guint i = 0; i < program->modules->len; i++) {
        if (fits(program->modules->pdata[i])) {
            return program->modules->pdata[i];
        }
    }
    return NULL;
}

bool interpreter_is_expected(Program *program) {
    return first_module(program, has_interpreter) ||
           first_module(program, module_only_runs_scripts);
}

static Address symbol_in(const Module *module, const char *name) {
    const Symbol *symbol = symbols_named(module_symbols(module), name);
    return symbol ? symbol->start : 0;
}

static Layout layout_of(int minor) {
    return (Layout){
#define FIELD(name, ...) .name = (const int32_t[]){__VA_ARGS__}[minor - FIRST_MINOR],
#define PRIVATE FIELD
#define PUBLISHED(...)
#include "python/layout_table.h"
#undef FIELD
#undef PRIVATE
#undef PUBLISHED
    };
}

static const char *take_published(Python *python) {
    Program *program = python->program;
    uint64_t cookie = program_word(program, python->runtime);
    if (memcmp(&cookie, "xdebugpy", sizeof cookie) != 0) {
        return "its table of offsets cannot be read";
    }
    if (program_word(program, python->runtime + PUBLISHED_FREE_THREADED)) {
        return "it is a free-threaded build";
    }
    const struct {
        int32_t *field;
        int32_t places[LAST_MINOR - FIRST_TO_PUBLISH + 1];
    } rows[] = {
#define FIELD(...)
#define PRIVATE(...)
#define PUBLISHED(name, ...) {&python->at.name, {__VA_ARGS__}},
#include "python/layout_table.h"
#undef FIELD
#undef PRIVATE
#undef PUBLISHED
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        uint64_t offset = program_word(
            program, python->runtime + rows[i].places[python->minor - FIRST_TO_PUBLISH]);
        if (offset > OFFSET_LIMIT) {
            return "its table of offsets is damaged";
        }
        *rows[i].field = (int32_t)offset;
    }
    return NULL;
}

/* Gives NULL, or why it cannot be read. */
static const char *adopt(Python *python, const Module *module, uint32_t version) {
    python->minor = (int)(version >> 16 & 0xff);
    if (version >> 24 != 3 || python->minor < FIRST_MINOR || python->minor > LAST_MINOR) {
        return "ltui reads 3.11 to 3.14";
    }
    if ((version >> 4 & 0xf) < RELEASE_CANDIDATE) {
        return "it is a preview, whose layout is not final";
    }
    if (python->program->architecture->word_size != WORD) {
        return "it is no 64-bit build";
    }
    GElf_Shdr section = {0};
    section_named(module->elf, ".PyRuntime", &section);
    python->runtime = symbol_in(module, "_PyRuntime") ?: section.sh_addr + module->bias;
    python->at = layout_of(python->minor);
    const char *fault = python->minor >= FIRST_TO_PUBLISH ? take_published(python) : NULL;
    Address code_type = symbol_in(module, "PyCode_Type");
    bool fits = !code_type || program_word(python->program, code_type + python->at.type_size) ==
                                  (uint64_t)python->at.code_units;
    return fault ?: fits ? NULL : "its objects are laid out in an unusual way";
}

void interpreter_find(Python *python) {
    Program *program = python->program = context_program(python->context);
    const Module *module = first_module(program, has_interpreter);
    python->is_program = first_module(program, module_only_runs_scripts) != NULL;
    if (module && (module == python->module || module == python->refused)) {
        return;
    }
    python->module = NULL;
    if (!module) {
        return;
    }
    Address place = symbol_in(module, "Py_Version");
    uint32_t version = place ? (uint32_t)program_word(program, place) : 0;
    const char *fault = version ? adopt(python, module, version)
                        : place ? "its version cannot be read"
                                : "it is older than 3.11, or hides its symbols";
    *(fault ? &python->refused : &python->module) = module;
    if (fault) {
        g_autofree char *name =
            version ? g_strdup_printf("Python %u.%u", version >> 24, version >> 16 & 0xff)
                    : g_strdup(path_base_name(module->path));
        context_warn(python->context, "the frames of %s are not shown, only the native stack: %s",
                     name, fault);
    }
}

void interpreter_clear(Python *python) {
    for (int i = 0; i < CACHE_COUNT; i++) {
        g_clear_pointer(&python->caches[i], g_hash_table_unref);
    }
    g_clear_pointer(&python->blocks, g_free);
    g_clear_pointer(&python->block_bytes, g_free);
}

GHashTable *python_cache(Python *python, Cache cache) {
    uint64_t generation = context_generation(python->context);
    if (python->generation != generation) {
        python->generation = generation;
        memset(python->recent_classes, 0, sizeof python->recent_classes);
        for (int i = 0; i < CACHE_COUNT; i++) {
            g_clear_pointer(&python->caches[i], g_hash_table_unref);
        }
    }
    python->caches[cache] = python->caches[cache] ?: g_hash_table_new(NULL, NULL);
    return python->caches[cache];
}

bool python_read(Python *python, Address address, void *buffer, size_t size) {
    if (!python->blocks) {
        python->blocks = g_new0(Block, BLOCK_COUNT);
        python->block_bytes = g_malloc((size_t)BLOCK_COUNT * BLOCK_SIZE);
    }
    size_t offset = address % BLOCK_SIZE;
    size_t index = address / BLOCK_SIZE % BLOCK_COUNT;
    Block *block = &python->blocks[index];
    uint8_t *bytes = python->block_bytes + index * BLOCK_SIZE;
    uint64_t generation = context_generation(python->context) + 1;
    if (address >= BLOCK_SIZE &&
        (block->start != address - offset || block->generation != generation)) {
        *block = (Block){address - offset, generation,
                         program_read(python->program, address - offset, bytes, BLOCK_SIZE)};
    }
    if (address >= BLOCK_SIZE && offset + size <= block->length) {
        memcpy(buffer, bytes + offset, size);
        return true;
    }
    if (address >= BLOCK_SIZE && program_read(python->program, address, buffer, size) == size) {
        return true;
    }
    memset(buffer, 0, size);
    return false;
}

/* A program under a debugger, as every decoder reads it: its memory, its modules and their code.
 * Nothing here or in the folders below runs its code or writes to it. Addresses are load addresses.
 * Modules, symbols and types stay valid until the target closes or restarts. */
#pragma once

#include "program/code/graph.h"
#include "program/module.h"

G_BEGIN_DECLS

struct Frame;
struct NamedValue;
struct Value;
struct ValueReader;

typedef struct {
    Address start;
    Address end;
    bool writable;
    const char *name; /* "[heap]", a path, or NULL */
} Region;

typedef struct {
    const char *name;
    Address start;
    Address body; /* past the prologue, where parameters can be read */
    Position declaration;
} Function;

/* What a target supplies. Every operation after the first is optional. */
typedef struct {
    /* How many bytes could be read from the start. Cheap for a word and for a megabyte alike;
     * code reads as it is in the file, without breakpoint instructions. */
    size_t (*read)(void *target, Address address, void *buffer, size_t size);
    const char *(*why_unreadable)(void *target, Address address);
    /* The readable ones, in order of address; none where the target has no map. */
    void (*regions)(void *target, Arena *arena, GArray *regions /* Region */);
    bool (*is_executable)(void *target, Address address);
    /* The id under which /proc has it; 0 unless it is alive on this machine. */
    int (*local_process)(void *target);
    /* These are for a process that has run on since it was read; `stopped_us` says when that was.
     * The first moves `at` as `touched_pages_next` would, or leaves that to the kernel. */
    bool (*next_touched)(void *target, Address *at, Address end, bool is_touched);
    bool (*had_descriptor)(void *target, int number, const char *path);

    /* Its first `size` bytes, as they are in the thread now. */
    bool (*read_register)(void *target, ThreadId thread, const char *name, void *buffer,
                          size_t size);
    /* How many of the calls that are inlined at its pc the thread is not yet taken to be in. */
    uint32_t (*unentered_calls)(void *target, ThreadId thread, Address pc);
    /* For a machine whose stacks are not in its memory. */
    bool (*frame)(void *target, ThreadId thread, uint32_t index, struct Frame *frame);
    /* Fills in the text, and maybe a handle, for a type that the target or its user shows in their
     * own way. Else false. */
    bool (*format)(void *target, const struct ValueReader *reader, const struct Value *value,
                   struct NamedValue *shown);
} ProgramSource;

typedef struct Program {
    const ProgramSource *source;
    void *target;
    const Architecture *architecture;
    GPtrArray *modules; /* those that are loaded, the program's own first */
    gint64 stopped_us;  /* of the monotonic clock; 0 while the process stands still */

    DebugInfoSetup setup;
    GPtrArray *every_module; /* owns them, unloaded ones too: decoders have borrowed those */
    const Module *last_found;
    GHashTable *functions; /* by their start */
    GHashTable *graphs;    /* likewise */
    GPtrArray *every_graph;
    /* Kept for the folders below. */
    GHashTable *stacks;    /* until the program moves */
    GHashTable *shapes;    /* likewise */
    GHashTable *sockets;   /* likewise, by inode */
    GArray *found_regions; /* likewise; NULL unless the target has no map, and they were wanted */
    uint64_t frames_read;  /* so that a caller can tell whether anybody has looked into one */
    size_t socket_tables_read;
    GHashTable *descriptions;  /* of frames, until its modules change */
    GHashTable *dynamic_types; /* likewise, by vtable */
    GHashTable *tail_calls;    /* likewise */
    GHashTable *chapel_files;  /* likewise */
    /* A decoder's text for the types that it knows, or NULL for another type. It is optional. */
    const char *(*spell_value)(const struct ValueReader *reader, const struct Value *value);
} Program;

Program *program_new(const ProgramSource *source, void *target, const Architecture *architecture,
                     const SourceMap *source_map, Progress *progress);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
/* Takes `elf`. The target puts the result among `modules`, and then calls `program_note_modules`.
 */
Module *program_open_module(Program *program, Elf *elf, const char *path, const char *file,
                            Address bias);
/* The modules have changed, or one has gained debug info. */
void program_note_modules(Program *program);
/* It has run, or its registers were changed. */
void program_forget_stacks(Program *program);

/* Where a pointer leads. Tags, as of AArch64's memory tagging, make no difference to a read. */
static inline Address program_untag(const Program *program, Address pointer) {
    return pointer & ~program->architecture->tag_mask;
}
size_t program_read(Program *program, Address address, void *buffer, size_t size);
/* The same for words that are only wanted as pointers, and so lose their tags. */
static inline size_t program_read_pointers(Program *program, Address address, Address *words,
                                           size_t size) {
    size = program_read(program, address, words, size);
    for (size_t i = 0; program->architecture->tag_mask && i < size / sizeof *words; i++) {
        words[i] = program_untag(program, words[i]);
    }
    return size;
}
/* 0 where it cannot be read. */
uint64_t program_word(Program *program, Address address);
void program_regions(Program *program, Arena *arena, GArray *regions /* Region */);
int program_local_process(Program *program);
/* NULL where it is unknown. */
const char *program_working_directory(Program *program, Arena *arena);

/* Each of these gives NULL where there is none. */
const Module *program_module_at(Program *program, Address address);
const Symbol *program_symbol_at(Program *program, Address address);
/* By mangled name, code or data, in any module. */
const Symbol *program_find_symbol(Program *program, const char *name);
const struct Type *program_find_type(Program *program, const char *name);
/* From debug info; valid until the modules change. */
const Function *program_function_at(Program *program, Address address);
/* Of the function around that address. */
Graph *program_graph(Program *program, Address address);

/* Whether it lies in a module's instructions. */
bool program_is_code(Program *program, Address address);
/* `name` may be qualified, and has no parameters. */
void program_find_functions(Program *program, const char *name,
                            GPtrArray *functions /* const Function */);
/* Innermost first. */
const Scope *program_scopes_at(Program *program, Address address, uint32_t *count);
/* Within one function. None is empty. */
void program_line_rows(Program *program, Address start, Address end, GArray *rows /* LineRow */);

G_END_DECLS

#include "program/stacks/stack.h"

#include "base/intern.h"
#include "program/demangle.h"
#include "program/stacks/call_sites.h"
#include "program/stacks/unwinder.h"
#include "program/values/value.h"

#define FIRST_TASK_STACK (UINT64_C(1) << 48) /* above every thread's id */

enum {
    /* How often a caller may lie below its callee, as where the program has changed stacks. */
    DESCENT_LIMIT = 64,
};

/* A frame of the machine's. A deep stack has millions, so only the known registers are kept. */
typedef struct {
    Address pc;
    Address cfa;
    uint32_t known;
    uint32_t live;
    uint32_t first_value;
    bool is_caller;
    uint8_t unwound;
} Level;

typedef struct {
    uint32_t level; /* of a function that has left by a tail call: its caller's */
    uint32_t scope;
    Address jump; /* the address after that tail call; else 0 */
} Row;

typedef struct {
    GArray *levels;
    GArray *values;
    GArray *rows;
    ThreadId thread;
    Frame next;
    bool is_complete;
    uint32_t unentered;
    uint32_t descents;
} Stack;

static void stack_free(void *data) {
    Stack *stack = data;
    g_array_unref(stack->levels);
    g_array_unref(stack->values);
    g_array_unref(stack->rows);
    g_free(stack);
}

static Stack *add_stack(Program *program, StackId id, Frame first) {
    if (!program->stacks) {
        program->stacks = g_hash_table_new_full(NULL, NULL, NULL, stack_free);
    }
    Stack *stack = g_new(Stack, 1);
    *stack = (Stack){g_array_new(FALSE, FALSE, sizeof(Level)),
                     g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                     g_array_new(FALSE, FALSE, sizeof(Row)), first.thread, first};
    g_hash_table_insert(program->stacks, GSIZE_TO_POINTER(id), stack);
    return stack;
}

StackId program_add_stack(Program *program, const Registers *saved) {
    StackId id = FIRST_TASK_STACK + (program->stacks ? g_hash_table_size(program->stacks) : 0);
    add_stack(program, id, frame_new(program, saved, true));
    return id;
}

/* Each register costs a question to the target, so only those that every frame needs are read. */
static Stack *add_thread(Program *program, ThreadId thread) {
    const Architecture *architecture = program->architecture;
    const ProgramSource *source = program->source;
    Registers registers = {.live = UINT32_MAX};
    if (!source->read_register || !source->read_register(program->target, thread, architecture->pc,
                                                         &registers.pc, architecture->word_size)) {
        return NULL;
    }
    Frame frame = frame_new(program, &registers, false);
    frame.thread = thread;
    const uint32_t pointers[] = {architecture->stack_pointer, architecture->frame_pointer};
    for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++) {
        bool is_read = frame_register(&frame, pointers[i], &frame.registers.values[pointers[i]]);
        frame.registers.known |= (uint32_t)is_read << pointers[i];
    }
    uint32_t unentered = source->unentered_calls
                             ? source->unentered_calls(program->target, thread, registers.pc)
                             : 0;
    Stack *stack = add_stack(program, thread, frame);
    stack->unentered = unentered;
    return stack;
}

static void add_rows(Program *program, Stack *stack, Address site, Row row) {
    uint32_t count = 0;
    program_scopes_at(program, site, &count);
    for (row.scope = MIN(row.scope, MAX(count, 1) - 1); row.scope < MAX(count, 1); row.scope++) {
        g_array_append_val(stack->rows, row);
    }
}

static void add_level(Program *program, Stack *stack) {
    Frame frame = stack->next;
    Unwound how = frame_unwind(&frame, &stack->next);
    uint32_t level = stack->levels->len;
    if (level > 0 && frame.cfa <= g_array_index(stack->levels, Level, level - 1).cfa &&
        (++stack->descents > DESCENT_LIMIT ||
         frame.registers.pc == g_array_index(stack->levels, Level, level - 1).pc)) {
        how = MAX(how, UNWOUND_IN_VAIN);
    }
    const Registers *registers = &frame.registers;
    g_array_append_vals(stack->levels,
                        &(Level){registers->pc, frame.cfa, registers->known, registers->live,
                                 stack->values->len, frame.site != registers->pc, how},
                        1);
    for (uint32_t left = registers->known; left; left &= left - 1) {
        g_array_append_val(stack->values, registers->values[__builtin_ctz(left)]);
    }
    add_rows(program, stack, frame.site, (Row){level, level ? 0 : stack->unentered});
    stack->is_complete = how >= UNWOUND_TO_END;
    const GArray *jumps = stack->is_complete ? NULL : call_sites_tail_calls(&frame, &stack->next);
    for (guint i = 0; jumps && i < jumps->len; i++) {
        Address jump = g_array_index(jumps, Address, i);
        add_rows(program, stack, jump - 1, (Row){level + 1, 0, jump});
    }
}

/* NULL past the end. */
static const Row *find_row(Program *program, StackId id, uint32_t index, Stack **found) {
    Stack *stack =
        program->stacks ? g_hash_table_lookup(program->stacks, GSIZE_TO_POINTER(id)) : NULL;
    *found = stack = stack || id >= FIRST_TASK_STACK ? stack : add_thread(program, id);
    while (stack && !stack->is_complete &&
           (index >= stack->rows->len ||
            g_array_index(stack->rows, Row, index).level == stack->levels->len)) {
        add_level(program, stack);
    }
    return stack && index < stack->rows->len ? &g_array_index(stack->rows, Row, index) : NULL;
}

bool program_frame(Program *program, StackId id, uint32_t index, Frame *frame) {
    program->frames_read++;
    if (program->source->frame) {
        return program->source->frame(program->target, id, index, frame);
    }
    Stack *stack = NULL;
    const Row *row = find_row(program, id, index, &stack);
    if (!row) {
        return false;
    }
    const Level *level = &g_array_index(stack->levels, Level, row->level);
    Address site = row->jump ? row->jump - 1 : level->pc - level->is_caller;
    *frame = (Frame){program,
                     program_module_at(program, site),
                     {.pc = level->pc, .known = level->known, .live = level->live},
                     site,
                     level[row->jump ? -1 : 0].cfa,
                     row->scope,
                     id,
                     index,
                     stack->thread,
                     .is_innermost = row->level == 0 && stack->thread,
                     .error = row->jump ? OPTIMISED_OUT : NULL};
    uint32_t next = level->first_value;
    for (uint32_t left = level->known; left; left &= left - 1) {
        frame->registers.values[__builtin_ctz(left)] =
            g_array_index(stack->values, uint64_t, next++);
    }
    return true;
}

Address program_stack_top(Program *program, StackId stack, uint32_t limit) {
    Address top = 0;
    Frame frame;
    for (uint32_t index = 0; program_frame(program, stack, index, &frame); index++) {
        bool is_interrupted = !frame.is_innermost && frame.site == frame.registers.pc;
        if (index == limit || is_interrupted || (frame.cfa && frame.cfa < top)) {
            return 0;
        }
        top = MAX(top, frame.cfa);
    }
    return top;
}

bool program_stack_is_fiber(Program *program, StackId id, uint32_t limit) {
    Stack *stack = NULL;
    return !program->source->frame && !find_row(program, id, limit, &stack) && stack &&
           g_array_index(stack->levels, Level, stack->levels->len - 1).unwound ==
               UNWOUND_TO_FIBER_ENTRY;
}

bool frame_has_left(const Frame *frame) {
    return frame->error == OPTIMISED_OUT;
}

/* What all frames at one site share: an array, with an entry for each of its scopes. */
static NativeFrame *describe_site(Program *program, Address site) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(program, site, &count);
    const Module *module = program_module_at(program, site);
    const Symbol *symbol = program_symbol_at(program, site);
    NativeFrame *frames = g_new(NativeFrame, MAX(count, 1));
    bool lacks_lines = module && count > 0 && !scopes->position.line &&
                       debug_info_lacks_lines(module_debug_info(module), site - module->bias);
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        Scope scope = i < count ? scopes[i] : (Scope){0};
        const char *own = scope.die.addr ? die_linkage_name(&scope.die) : NULL;
        /* g++ gives a function that only its own unit can call no linkage name. */
        const char *mangled = own || i + 1 < count || !symbol ? own : symbol->name;
        const char *name = own ? NULL : intern_taken(demangle(mangled, DEMANGLE_NAME));
        name = name ? name : scope.function;
        name = name || !mangled ? name : intern_taken(demangled_name(mangled));
        const char *signature = intern_taken(demangle(mangled, DEMANGLE_SIGNATURE));
        frames[i] = (NativeFrame){
            .function = signature ? signature : name,
            .name = name,
            .symbol = symbol ? intern(symbol->name) : NULL,
            .module = module ? module->path : NULL,
            .module_offset = module ? -module->bias : 0,
            .position = scope.position,
            .function_line = scope.function_line,
            .inlined = i + 1 < count,
            .in_system_module = module && module->is_system,
            .note = lacks_lines ? "its table of lines is damaged, or more than elfutils can read"
                                : NULL,
        };
    }
    return frames;
}

static const char *note_on(const Row *row, const Level *level, const Module *module) {
    if (row->jump) {
        return "left the stack by a tail call; inferred from the debug info";
    }
    if (module && module->lacks_code) {
        return "its file is missing, so the frames after it are inferred and may lack some";
    }
    if (level->unwound == UNWOUND_BY_GUESS) {
        return "it has no unwind table, so the frames after it are inferred and may lack some";
    }
    return level->unwound == UNWOUND_IN_VAIN ? "its caller cannot be found" : NULL;
}

bool program_native_frame(Program *program, StackId id, uint32_t index, NativeFrame *native) {
    Stack *stack = NULL;
    const Row *row = find_row(program, id, index, &stack);
    if (!row) {
        return false;
    }
    const Level *level = &g_array_index(stack->levels, Level, row->level);
    Address site = row->jump ? row->jump - 1 : level->pc - level->is_caller;
    if (!program->descriptions) {
        program->descriptions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    NativeFrame *frames = g_hash_table_lookup(program->descriptions, GSIZE_TO_POINTER(site));
    if (!frames) {
        frames = describe_site(program, site);
        g_hash_table_insert(program->descriptions, GSIZE_TO_POINTER(site), frames);
    }
    *native = frames[row->scope];
    native->index = index;
    native->pc = row->jump ? row->jump : level->pc;
    native->module_offset += native->module ? native->pc : 0;
    if (row->jump || !native->inlined) {
        const char *note = note_on(row, level, program_module_at(program, site));
        native->note = note ? note : native->note;
    }
    return true;
}

bool program_frame_register(Program *program, StackId stack, uint32_t index, const char *name,
                            uint64_t *value) {
    Frame frame;
    if (!program_frame(program, stack, index, &frame)) {
        return false;
    }
    if (g_str_equal(name, "pc") || g_str_equal(name, "cfa")) {
        *value = *name == 'p' ? frame.registers.pc : frame.cfa;
        return *name == 'p' || frame.cfa != 0;
    }
    *value = 0;
    int number = architecture_register(program->architecture, name);
    return number >= 0
               ? frame_register(&frame, (uint64_t)number, value)
               : frame.is_innermost && frame.thread &&
                     program->source->read_register(program->target, frame.thread, name, value,
                                                    program->architecture->word_size);
}

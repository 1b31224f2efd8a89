#include "decode/fiber.h"

#include <string.h>

enum {
    WORD_SKIPPED = -1,
    WORD_PC = -2,
    RUNNING_DEPTH_LIMIT = 10000,
};

const char *fiber_layout_parse(FiberLayout *layout, const Architecture *architecture,
                               const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, " \t,", -1);
    *layout = (FiberLayout){0};
    for (char **word = words; *word; word++) {
        g_autofree char *name = g_ascii_strdown(*word, -1);
        bool is_pc = g_str_equal(name, "pc") || g_strcmp0(name, architecture->pc) == 0;
        int number = is_pc ? WORD_PC : architecture_register(architecture, name);
        if (!*name) {
            continue;
        }
        if (number == WORD_SKIPPED && !g_str_equal(name, "-")) {
            return "each word must be a general register, 'sp', 'pc' or '-'";
        }
        if (layout->count == FIBER_LAYOUT_LIMIT) {
            return "it has over 64 words";
        }
        layout->registers[layout->count++] = (int8_t)number;
    }
    return NULL;
}

/* On AArch64, `swapcontext` saves a pc within itself, and its return address as the second
 * argument. */
static void leave_swapcontext(Program *program, Registers *saved) {
    uint32_t holder = program->architecture->arguments[1];
    if (!program->architecture->link_register || !(saved->known >> holder & 1)) {
        return;
    }
    const Symbol *symbol = program_symbol_at(program, saved->pc);
    if (symbol && symbol->start != saved->pc && g_str_has_suffix(symbol->name, "swapcontext")) {
        saved->pc = saved->values[holder];
    }
    saved->known &= ~(1U << holder);
}

void fiber_read_stack(Fiber *fiber, Program *program, const FiberLayout *layout, Address address,
                      StackBytes near) {
    uint32_t sp = program->architecture->stack_pointer;
    Address words[FIBER_LAYOUT_LIMIT] = {0};
    size_t size = layout->count * sizeof *words;
    if (address - near.start < near.size && near.size - (address - near.start) >= size) {
        memcpy(words, near.bytes + (address - near.start), size);
    } else {
        program_read(program, address, words, size);
    }
    Registers *saved = &fiber->saved;
    bool has_pc = false;
    *saved = (Registers){.known = 1U << sp};
    saved->values[sp] = address + size;
    for (uint32_t i = 0; i < layout->count; i++) {
        int8_t number = layout->registers[i];
        if (number == WORD_PC) {
            saved->pc = words[i];
            has_pc = true;
        } else if (number != WORD_SKIPPED) {
            saved->values[(uint8_t)number] = words[i];
            saved->known |= 1U << number;
        }
    }
    uint32_t link = program->architecture->link_register;
    if (!has_pc && link && saved->known >> link & 1) {
        saved->pc = saved->values[link];
    } else if (!has_pc) {
        saved->pc = program_word(program, saved->values[sp]);
        saved->values[sp] += sizeof(Address);
    }
    saved->pc &= program->architecture->code_mask;
    leave_swapcontext(program, saved);
    fiber->shape = shape_of_stack(program, saved, near, &fiber->top);
    fiber->top = program_untag(program, fiber->top);
}

StackId fiber_stack(Program *program, Fiber *fiber) {
    if (!fiber->stack && fiber->shape) {
        fiber->stack = program_add_stack(program, &fiber->saved);
    }
    return fiber->stack;
}

FiberSet *fiber_set_new(Program *program, Arena *arena, const Thread *threads, uint32_t count) {
    FiberSet *set = g_new(FiberSet, 1);
    *set = (FiberSet){program, arena, g_ptr_array_new(), g_hash_table_new(NULL, NULL),
                      g_hash_table_new(NULL, NULL)};
    for (uint32_t i = 0; i < count; i++) {
        Address top =
            program_untag(program, program_stack_top(program, threads[i].id, RUNNING_DEPTH_LIMIT));
        Fiber running = {top ?: threads[i].id, FRAME_RUNNING, .top = top, threads[i].id};
        program_frame_register(program, threads[i].id, 0, "sp",
                               &running.saved.values[program->architecture->stack_pointer]);
        fiber_set_add(set, arena_copy(arena, &running, sizeof running));
    }
    return set;
}

void fiber_set_free(FiberSet *set) {
    g_ptr_array_unref(set->all);
    g_hash_table_unref(set->by_address);
    g_hash_table_unref(set->by_top);
    g_free(set);
}

Fiber *fiber_set_add(FiberSet *set, Fiber *fiber) {
    Fiber *known = g_hash_table_lookup(set->by_top, GSIZE_TO_POINTER(fiber->top))
                       ?: g_hash_table_lookup(set->by_address, GSIZE_TO_POINTER(fiber->address));
    if (known) {
        return known;
    }
    g_ptr_array_add(set->all, fiber);
    g_hash_table_insert(set->by_address, GSIZE_TO_POINTER(fiber->address), fiber);
    if (fiber->top) {
        g_hash_table_insert(set->by_top, GSIZE_TO_POINTER(fiber->top), fiber);
    }
    return fiber;
}

Fiber *fiber_set_owner(const FiberSet *set, const LogicalFrame *frame) {
    return frame->in_fiber ? g_hash_table_lookup(set->by_address,
                                                 GSIZE_TO_POINTER(frame->fiber ?: frame->address))
                           : NULL;
}

void fiber_park_frame(LogicalFrame *frame, Address fiber) {
    if (frame->on_thread) {
        frame->on_thread = false;
        frame->in_fiber = true;
        frame->state = FRAME_WAITING;
        frame->fiber = fiber;
        frame->address = frame->address ?: fiber;
    }
}

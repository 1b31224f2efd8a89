/* What must hold of any symbol, source text and machine code; shared with the fuzz target. */
#pragma once

#include "coroutine/code/calls.h"
#include "coroutine/code/solver.h"
#include "coroutine/functions/keywords.h"
#include "coroutine/functions/symbols.h"

#include <string.h>

enum {
    CODE_ADDRESS = 0x10000,
};

static inline void check_symbol(const char *symbol) {
    CloneName name = symbol_parse(symbol);
    g_assert_true(name.ramp >= symbol && name.ramp + name.ramp_length <= symbol + strlen(symbol));
    g_autofree char *source_name = symbol_source_name(symbol);
    const char *word = name_last_word(source_name);
    g_assert_cmpstr(word, !=, "");
}

static inline void check_keywords(const char *text, size_t length) {
    g_autoptr(Source) source = source_from_text("a.cpp", text, length);
    g_autoptr(Arena) arena = arena_new();
    FunctionBody body;
    if (!source_function_body(source, 1, 0, &body)) {
        return;
    }
    const Keywords *keywords = keywords_read(arena, source, body);
    for (uint32_t i = 0; i < keywords->count; i++) {
        const Keyword *keyword = &keywords->keywords[i];
        g_assert_true(keyword->token <= keyword->operand_end && keyword->operand_end <= body.close);
        Match match = keywords_match(keywords, keyword->token->line, keyword->token->column);
        g_assert_true(match.kind == MATCH_KEYWORD && match.token == keyword->token);
    }
    for (const Token *token = body.open; token <= body.close; token++) {
        Match match = keywords_match(keywords, token->line, token->column);
        g_assert_true(match.kind == MATCH_NONE ||
                      (match.token > body.open && match.token < body.close));
        g_assert_cmpuint(keywords->statement_lines[token->line - body.open->line], <=, token->line);
    }
}

/* A debuggee whose whole memory is one function. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} CodeOnly;

static inline size_t read_code(void *payload, Address address, void *buffer, size_t size) {
    const CodeOnly *code = payload;
    if (address - CODE_ADDRESS >= code->size) {
        return 0;
    }
    size = MIN(size, code->size - (address - CODE_ADDRESS));
    memcpy(buffer, code->bytes + (address - CODE_ADDRESS), size);
    return size;
}

static inline void note_home(void *payload, G_GNUC_UNUSED uint32_t node, const Machine *before) {
    *(Home *)payload = machine_home(before);
}

/* Follows the bytes as a resume function, and gives the frame's home at the last instruction that
 * can be reached. */
static inline Home last_home_in(const Architecture *architecture, const uint8_t *bytes,
                                size_t size) {
    static const ProgramSource source = {.read = read_code};
    CodeOnly code = {bytes, size};
    g_autoptr(Program) program = program_new(&source, &code, architecture, NULL, NULL);
    g_autoptr(GArray) decoded = nodes_decode(program, CODE_ADDRESS, size);
    Node *nodes = (Node *)decoded->data;
    Address next = CODE_ADDRESS;
    for (uint32_t i = 0; i < decoded->len; i++) {
        g_assert_cmpuint(nodes[i].op.address, ==, next);
        next += nodes[i].op.length;
    }
    g_assert_cmpuint(next, ==, CODE_ADDRESS + size);

    Flow flow = {nodes, decoded->len, .resume = decoded->len ? 0 : NO_NODE};
    calls_refine(program, COMPILER_GCC, &flow);
    Solver *solver = solver_new(program, CODE_ADDRESS, &flow);
    Home home = {.base = REGISTER_NONE};
    for (uint32_t node = 0; node < flow.count; node++) {
        Machine machine;
        if (solver_starts_block(solver, node)) {
            solver_run(solver, node, &machine, note_home, &home);
        }
    }
    solver_free(solver);
    return home;
}

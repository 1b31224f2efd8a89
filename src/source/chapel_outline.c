#include "source/chapel_outline.h"

enum {
    NESTING_LIMIT = 256,
};

typedef struct {
    const Source *source;
    Arena *arena;
    GArray *tokens;     /* without comments */
    uint32_t *partners; /* by token: the index of an opening bracket's closing one */
    GArray *found;
} Parser;

/* What holds within a block. */
typedef struct {
    uint32_t end; /* a token */
    bool is_outer;
    bool is_global;
    const char *receiver;
    int depth;
} Block;

static const Token *token_at(const Parser *parser, uint32_t index) {
    return &g_array_index(parser->tokens, Token, MIN(index, parser->tokens->len - 1));
}

/* `words` are parted by spaces. */
static bool is(const Parser *parser, uint32_t index, const char *words) {
    const Token *token = token_at(parser, index);
    const char *text = source_token_text(parser->source, token);
    for (size_t length = 0; index < parser->tokens->len && *words;
         words += length + !!words[length]) {
        length = strcspn(words, " ");
        if (token->kind != TOKEN_STRING && length == token->length &&
            memcmp(words, text, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_name(const Parser *parser, uint32_t index) {
    return index < parser->tokens->len && token_at(parser, index)->kind == TOKEN_IDENTIFIER;
}

static const char *text_at(const Parser *parser, uint32_t index) {
    const Token *token = token_at(parser, index);
    return arena_substring(parser->arena, source_token_text(parser->source, token), token->length);
}

/* Past that token, and all within it if it opens a bracket. */
static uint32_t skip(const Parser *parser, uint32_t index) {
    return MAX(index, parser->partners[index]) + 1;
}

/* The first of those words outside brackets; else `end`. */
static uint32_t find(const Parser *parser, uint32_t index, uint32_t end, const char *words) {
    while (index < end && !is(parser, index, words)) {
        index = skip(parser, index);
    }
    return MIN(index, end);
}

/* The last token of the statement that begins there, or of a loop's or a procedure's rest. */
static uint32_t statement_end(const Parser *parser, uint32_t index, uint32_t end) {
    for (; (index = find(parser, index, end, "{ ;")) < end; index = skip(parser, index)) {
        uint32_t next = skip(parser, index);
        bool is_literal = is(parser, index, "{") && is(parser, index - 1, "in = dmapped");
        if (!is_literal && !is(parser, next, "else catch")) {
            return next - 1;
        }
    }
    return end;
}

static ChapelDeclaration *declare(Parser *parser, uint32_t index, ChapelDeclaration model) {
    model.name = text_at(parser, index);
    model.line = token_at(parser, index)->line;
    g_array_append_val(parser->found, model);
    return &g_array_index(parser->found, ChapelDeclaration, parser->found->len - 1);
}

/* A name, or a tuple of them. */
static void declare_pattern(Parser *parser, uint32_t index, ChapelDeclaration model) {
    for (uint32_t end = skip(parser, index); index < end; index++) {
        if (is_name(parser, index) && !is(parser, index, "_")) {
            declare(parser, index, model);
        }
    }
}

/* Each item has its name first, after any intent. */
static void declare_list(Parser *parser, uint32_t index, uint32_t end, ChapelDeclaration model) {
    for (; index < end; index = find(parser, index, end, ",") + 1) {
        while (is(parser, index, "const ref in out inout var")) {
            index++;
        }
        if (index < end && (is_name(parser, index) || is(parser, index, "("))) {
            declare_pattern(parser, index, model);
        }
    }
}

static const char *iterand_of(const Parser *parser, uint32_t index, uint32_t end) {
    uint32_t stop = find(parser, index + is(parser, index, "{"), end, "{ do with }");
    for (uint32_t at = index + is(parser, index, "{"); at < stop; at = skip(parser, at)) {
        const char *text = source_token_text(parser->source, token_at(parser, at));
        bool ends_in_dot = token_at(parser, at)->kind != TOKEN_STRING &&
                           text[token_at(parser, at)->length - 1] == '.';
        if ((ends_in_dot && at + 1 < stop && text[token_at(parser, at)->length] == '.') ||
            (token_at(parser, at)->kind == TOKEN_NUMBER &&
             g_strstr_len(text, token_at(parser, at)->length, "..")) ||
            (at + 1 == stop && is(parser, at, "domain indices"))) {
            return is(parser, index, "{") || is(parser, at, "domain indices") ? CHAPEL_OF_DOMAIN
                                                                              : CHAPEL_OF_RANGE;
        }
    }
    return index + 1 == stop && is_name(parser, index) ? text_at(parser, index) : NULL;
}

static void read_block(Parser *parser, uint32_t index, Block block);

/* Gives its last token. */
static uint32_t read_routine(Parser *parser, uint32_t start, Block block) {
    uint32_t head_end = find(parser, start + 1, block.end, "{ ; do return where throws");
    uint32_t name = start + 1;
    while (is(parser, name, "ref const type param") && name + 1 < head_end) {
        name++;
    }
    const char *receiver = block.receiver;
    for (; skip(parser, name) + 1 < head_end && is(parser, skip(parser, name), ".");
         name = skip(parser, name) + 1) {
        receiver = text_at(parser, name + is(parser, name, "("));
    }
    uint32_t last = statement_end(parser, head_end, block.end);
    ChapelDeclaration model = {.kind = is(parser, start, "iter") ? CHAPEL_ITERATOR
                                       : is_name(parser, name) ||
                                               token_at(parser, name)->kind != TOKEN_PUNCTUATION
                                           ? CHAPEL_PROCEDURE
                                           : CHAPEL_OPERATOR,
                               token_at(parser, start)->line,
                               .last_line = token_at(parser, last)->line,
                               .receiver = receiver};
    uint32_t formals = find(parser, name + 1, head_end, "(");
    ChapelDeclaration *routine = declare(parser, name, model);
    for (uint32_t at = name + 1;
         at < formals && token_at(parser, at)->kind == TOKEN_PUNCTUATION && !is(parser, at, ":");
         at++) {
        routine->name = arena_printf(parser->arena, "%s%s", routine->name, text_at(parser, at));
    }
    if (formals < head_end) {
        model.kind = CHAPEL_FORMAL;
        declare_list(parser, formals + 1, parser->partners[formals], model);
    }
    read_block(parser, head_end, (Block){MIN(last + 1, block.end), .depth = block.depth + 1});
    return last;
}

static void read_loop(Parser *parser, uint32_t start, Block block) {
    uint32_t pattern = start + 1;
    if (pattern < block.end && is(parser, skip(parser, pattern), "in")) {
        uint32_t iterand = skip(parser, pattern) + 1;
        bool is_bracketed = is(parser, start, "[");
        uint32_t last =
            statement_end(parser, is_bracketed ? skip(parser, start) : iterand, block.end);
        declare_pattern(
            parser, pattern,
            (ChapelDeclaration){
                .kind = CHAPEL_INDEX,
                token_at(parser, start)->line,
                .last_line = token_at(parser, last)->line,
                block.is_outer,
                .is_parallel = is(parser, start, "forall coforall ["),
                iterand_of(parser, iterand, is_bracketed ? parser->partners[start] : block.end)});
    }
}

static void read_block(Parser *parser, uint32_t index, Block block) {
    for (; index < block.end && block.depth < NESTING_LIMIT; index = skip(parser, index)) {
        ChapelDeclaration variable = {.first_line = token_at(parser, index)->line,
                                      .last_line = token_at(parser, block.end)->line,
                                      block.is_outer,
                                      block.is_global};
        if (is(parser, index, "proc iter operator")) {
            uint32_t last = read_routine(parser, index, block);
            index = MIN(last, block.end - 1);
        } else if (is(parser, index, "record class union module") && is_name(parser, index + 1)) {
            bool is_module = is(parser, index, "module");
            const char *name = text_at(parser, index + 1);
            index = MIN(find(parser, index, block.end, "{ ;"), block.end - 1);
            read_block(parser, index + 1,
                       (Block){parser->partners[index], is_module, is_module,
                               is_module ? NULL : name, block.depth + 1});
        } else if (is(parser, index, "var const ref") && !is(parser, index - 1, "const") &&
                   !block.receiver) {
            declare_list(parser, index, find(parser, index, block.end, ";"), variable);
        } else if (is(parser, index, "for forall coforall foreach [")) {
            read_loop(parser, index, block);
        } else if (is(parser, index, "catch") && is_name(parser, index + 1)) {
            variable.last_line =
                token_at(parser,
                         skip(parser, MIN(find(parser, index, block.end, "{"), block.end - 1)) - 1)
                    ->line;
            variable.is_global = false;
            declare(parser, index + 1, variable);
        } else if (is(parser, index, "{")) {
            read_block(parser, index + 1,
                       (Block){parser->partners[index], block.is_outer, .depth = block.depth + 1});
        }
    }
}

static void match_brackets(Parser *parser) {
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < parser->tokens->len; i++) {
        if (is(parser, i, "( [ {")) {
            g_array_append_val(open, i);
            parser->partners[i] = parser->tokens->len - 1;
        } else if (is(parser, i, ") ] }") && open->len > 0) {
            parser->partners[g_array_index(open, uint32_t, --open->len)] = i;
        }
    }
}

const ChapelDeclaration *chapel_outline(const Source *source, Arena *arena, uint32_t *count) {
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(ChapelDeclaration));
    uint32_t total = 0;
    for (const Token *token = source_tokens(source, &total); total > 0; token++, total--) {
        g_array_append_vals(tokens, token, token->kind != TOKEN_COMMENT);
    }
    /* With room for the looks ahead. */
    g_autofree uint32_t *partners = g_new0(uint32_t, tokens->len + 8);
    Parser parser = {source, arena, tokens, partners, found};
    match_brackets(&parser);
    read_block(&parser, 0, (Block){tokens->len, true, true});
    *count = found->len;
    return arena_elements(arena, found);
}

#include "source/outline.h"

#include "source/lexer.h"

enum {
    NO_BODY = -1,
};

/* What the next `{` of a statement would open. */
typedef enum {
    EXPECT_BLOCK,
    EXPECT_MEMBERS, /* of a class or namespace */
    EXPECT_FUNCTION,
    EXPECT_INITIALIZERS, /* a constructor's, with braces of their own, and then its body */
    EXPECT_LAMBDA,
    EXPECT_CLOSURE_PARAMETERS,
} Expectation;

typedef struct {
    Expectation expectation;
    bool begun;
    uint32_t head;
    uint32_t angles; /* open template brackets */
    bool assigned;   /* an initialiser follows, so `name(` is a call */
    bool names_operator;
    bool lists_requirements; /* the next braces are a requires-expression's */
} Statement;

/* The inside of one pair of brackets. */
typedef struct {
    char closer; /* 0 for the file, and for an async closure without braces */
    bool declares;
    int body;
    int last_body; /* the latest that was opened directly inside */
    Statement statement;
} Level;

typedef struct {
    const TokenList *list;
    const Token *tokens;
    uint32_t count;
    uint32_t index;
    uint32_t previous; /* the last token of code; `index` where there is none */
    GArray *levels;
    GArray *bodies;
    GArray *conditional_depths; /* how many levels were open at each #if */
} Parser;

static Level *top(const Parser *parser) {
    return &g_array_index(parser->levels, Level, parser->levels->len - 1);
}

static bool is(const Parser *parser, uint32_t index, const char *text) {
    return index < parser->count && token_is(parser->list, &parser->tokens[index], text);
}

static bool is_any(const Parser *parser, uint32_t index, const char *const *texts) {
    while (*texts && !is(parser, index, *texts)) {
        texts++;
    }
    return *texts != NULL;
}
#define IS_ANY(parser, index, ...) is_any((parser), (index), (const char *[]){__VA_ARGS__, NULL})

static TokenKind kind_of(const Parser *parser, uint32_t index) {
    return index < parser->count ? parser->tokens[index].kind : TOKEN_PUNCTUATION;
}

static uint32_t next_code(const Parser *parser) {
    uint32_t index = parser->index + 1;
    while (kind_of(parser, index) == TOKEN_COMMENT) {
        index++;
    }
    return index;
}

static bool follows_value(const Parser *parser) {
    TokenKind kind = kind_of(parser, parser->previous);
    return kind == TOKEN_IDENTIFIER || kind == TOKEN_TYPE || kind == TOKEN_NUMBER ||
           kind == TOKEN_STRING || is(parser, parser->previous, "]");
}

static void expect(Parser *parser, Expectation expectation) {
    top(parser)->statement.expectation = expectation;
    top(parser)->statement.head = parser->index;
}

static void open_level(Parser *parser, char closer, bool declares, bool is_body) {
    Level level = {.closer = closer, .declares = declares, .body = NO_BODY, .last_body = NO_BODY};
    if (is_body && top(parser)->last_body != NO_BODY &&
        is(parser, top(parser)->statement.head, "catch")) {
        /* The handlers of a function-try-block are part of its body. */
        level.body = top(parser)->last_body;
    } else if (is_body) {
        OutlineBody body = {.head = top(parser)->statement.head, .open = parser->index};
        level.body = top(parser)->last_body = (int)parser->bodies->len;
        g_array_append_val(parser->bodies, body);
    }
    g_array_append_val(parser->levels, level);
}

static void close_level(Parser *parser, uint32_t last) {
    if (top(parser)->body != NO_BODY) {
        g_array_index(parser->bodies, OutlineBody, top(parser)->body).close = last;
    }
    parser->levels->len--;
}

static void close_braceless(Parser *parser) {
    while (parser->levels->len > 1 && !top(parser)->closer) {
        close_level(parser, parser->previous);
    }
}

static void close_bracket(Parser *parser, char closer) {
    close_braceless(parser);
    /* A brace closes the brackets that were left open inside it. */
    while (closer == '}' && parser->levels->len > 1 && top(parser)->closer != closer) {
        close_level(parser, 0);
    }
    if (top(parser)->closer == closer) {
        close_level(parser, parser->index);
    }
}

static void open_brace(Parser *parser) {
    Statement *statement = &top(parser)->statement;
    Expectation expected = statement->expectation;
    bool inside_head = expected == EXPECT_INITIALIZERS
                           ? !IS_ANY(parser, parser->previous, ")", "}", ".")
                           : statement->lists_requirements;
    if (inside_head) {
        statement->lists_requirements = false;
        open_level(parser, '}', false, false);
        return;
    }
    bool is_body =
        expected == EXPECT_FUNCTION || expected == EXPECT_INITIALIZERS || expected == EXPECT_LAMBDA;
    *statement = (Statement){.head = statement->head, .assigned = statement->assigned};
    open_level(parser, '}', expected == EXPECT_MEMBERS, is_body);
}

static void read_c_keyword(Parser *parser) {
    Statement *statement = &top(parser)->statement;
    if (is(parser, parser->index, "operator")) {
        statement->names_operator = true;
    } else if (is(parser, parser->index, "requires")) {
        statement->lists_requirements = IS_ANY(parser, parser->previous, "requires", "&", "|");
    } else if (statement->angles == 0 && !is(parser, parser->previous, "->") &&
               IS_ANY(parser, parser->index, "struct", "class", "union", "namespace", "extern")) {
        statement->expectation = EXPECT_MEMBERS;
    }
}

static void read_c_parenthesis(Parser *parser, Level *level) {
    Statement *statement = &level->statement;
    bool undecided =
        statement->expectation == EXPECT_BLOCK || statement->expectation == EXPECT_MEMBERS;
    if (undecided && statement->angles == 0 &&
        !IS_ANY(parser, parser->previous, "alignas", "decltype", "__attribute__", "__declspec")) {
        bool declares = level->declares && !statement->assigned;
        statement->expectation = declares ? EXPECT_FUNCTION : EXPECT_BLOCK;
    }
    statement->names_operator = false;
}

static bool starts_lambda(const Parser *parser) {
    return parser->list->language == LANGUAGE_CPP && !follows_value(parser) &&
           !IS_ANY(parser, parser->previous, "[", ">", "auto", "delete", "new", "this") &&
           !is(parser, parser->index + 1, "[");
}

static void read_c_punctuation(Parser *parser, char mark) {
    Level *level = top(parser);
    Statement *statement = &level->statement;
    Expectation expected = statement->expectation;
    if (mark == '(') {
        read_c_parenthesis(parser, level);
    } else if (statement->names_operator) {
        return;
    } else if (mark == '<') {
        statement->angles += expected == EXPECT_LAMBDA || (level->declares && !statement->assigned);
    } else if (statement->angles > 0) {
        statement->angles -= mark == '>';
    } else if (mark == '[' && starts_lambda(parser)) {
        expect(parser, EXPECT_LAMBDA);
    } else if (mark == '=') {
        statement->assigned = true;
        statement->expectation = EXPECT_BLOCK;
    } else if (mark == ':' && IS_ANY(parser, parser->previous, "public", "protected", "private")) {
        *statement = (Statement){0};
    } else if (mark == ':' && expected == EXPECT_FUNCTION) {
        statement->expectation = EXPECT_INITIALIZERS;
    } else if ((mark == ':' || mark == ',') && expected == EXPECT_LAMBDA) {
        statement->expectation = EXPECT_BLOCK;
    }
}

static void read_rust_bar(Parser *parser) {
    Statement *statement = &top(parser)->statement;
    if (statement->expectation == EXPECT_CLOSURE_PARAMETERS) {
        bool has_braces = IS_ANY(parser, next_code(parser), "{", "->");
        statement->expectation = has_braces ? EXPECT_FUNCTION : EXPECT_BLOCK;
        if (!has_braces && is(parser, statement->head, "async")) {
            open_level(parser, 0, false, true);
        }
    } else if (statement->expectation == EXPECT_LAMBDA) {
        statement->expectation = EXPECT_CLOSURE_PARAMETERS;
    } else if (!follows_value(parser) && !IS_ANY(parser, parser->previous, ")", "}", "?", "|",
                                                 "await", "self", "true", "false")) {
        expect(parser, EXPECT_CLOSURE_PARAMETERS);
    }
}

static void read_rust(Parser *parser, char mark) {
    uint32_t index = parser->index;
    if (mark == '|') {
        read_rust_bar(parser);
    } else if (is(parser, index, "=>")) {
        top(parser)->statement.expectation = EXPECT_BLOCK; /* those bars were a pattern's */
    } else if (is(parser, index, "fn") && kind_of(parser, next_code(parser)) == TOKEN_IDENTIFIER) {
        expect(parser, EXPECT_FUNCTION);
    } else if (is(parser, index, "async") && IS_ANY(parser, next_code(parser), "{", "move", "|")) {
        expect(parser, EXPECT_LAMBDA);
    }
}

static void read_structure(Parser *parser, char mark) {
    switch (mark) {
    case '{':
        open_brace(parser);
        break;
    case '(':
    case '[':
        open_level(parser, mark == '(' ? ')' : ']', false, false);
        break;
    case '}':
    case ')':
    case ']':
        close_bracket(parser, mark);
        break;
    case ',':
        close_braceless(parser);
        break;
    case ';':
        close_braceless(parser);
        top(parser)->statement = (Statement){0};
        break;
    default:
        break;
    }
}

static void read_code(Parser *parser, const Token *token) {
    Statement *statement = &top(parser)->statement;
    if (!statement->begun) {
        statement->begun = true;
        statement->head = parser->index;
    }
    if (token->kind != TOKEN_PUNCTUATION && token->kind != TOKEN_KEYWORD) {
        return;
    }
    char mark = 0;
    if (token->kind == TOKEN_PUNCTUATION && token->length == 1) {
        mark = *token_text(parser->list, token);
    }
    if (parser->list->language == LANGUAGE_RUST) {
        read_rust(parser, mark);
    } else if (parser->list->language == LANGUAGE_CHAPEL) {
        if (IS_ANY(parser, parser->index, "proc", "iter", "operator", "lambda")) {
            expect(parser, EXPECT_FUNCTION);
        }
    } else if (token->kind == TOKEN_KEYWORD) {
        read_c_keyword(parser);
    } else if (mark) {
        read_c_punctuation(parser, mark);
    }
    read_structure(parser, mark);
}

static Conditional conditional_at(const Parser *parser, uint32_t index) {
    const Token *token = &parser->tokens[index];
    return token->kind == TOKEN_PREPROCESSOR ? lexer_conditional(token_text(parser->list, token))
                                             : CONDITIONAL_NONE;
}

/* Where one branch of an #if leaves a bracket open, the others would open it again: skip them. */
static void read_directive(Parser *parser) {
    GArray *depths = parser->conditional_depths;
    Conditional conditional = conditional_at(parser, parser->index);
    if (conditional == CONDITIONAL_IF) {
        g_array_append_val(depths, parser->levels->len);
    } else if (conditional == CONDITIONAL_END && depths->len > 0) {
        depths->len--;
    } else if (conditional == CONDITIONAL_ELSE && depths->len > 0 &&
               g_array_index(depths, guint, depths->len - 1) != parser->levels->len) {
        for (size_t open = 1; open > 0 && parser->index + 1 < parser->count;) {
            conditional = conditional_at(parser, ++parser->index);
            open = open + (conditional == CONDITIONAL_IF) - (conditional == CONDITIONAL_END);
        }
        depths->len--;
    }
}

GArray *outline_new(const TokenList *list) {
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_autoptr(GArray) conditional_depths = g_array_new(false, false, sizeof(guint));
    Parser parser = {
        .list = list,
        .tokens = list->tokens,
        .count = list->count,
        .levels = levels,
        .conditional_depths = conditional_depths,
        .bodies = g_array_new(false, false, sizeof(OutlineBody)),
    };

    open_level(&parser, 0, true, false);
    /* Python's braces hold no code. */
    for (; parser.index < parser.count && list->language != LANGUAGE_PYTHON; parser.index++) {
        const Token *token = &parser.tokens[parser.index];
        if (token->kind == TOKEN_PREPROCESSOR) {
            read_directive(&parser);
        } else if (token->kind != TOKEN_COMMENT) {
            read_code(&parser, token);
            parser.previous = parser.index;
        }
    }
    return parser.bodies;
}

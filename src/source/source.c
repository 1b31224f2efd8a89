#include "source/source.h"

#include "source/lexer.h"
#include "source/outline.h"
#include "source/text_file.h"

#include <stdatomic.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct Source {
    atomic_int references;
    char *name;

    bool on_disk;
    FileStamp stamp;

    char *bytes;

    size_t length;
    uint32_t line_count;
    TokenList list; /* its text is past a byte-order mark */
    GArray *outline;
};

static void index_lines(Source *source) {
    GArray *starts = g_array_new(false, false, sizeof(uint32_t));
    uint32_t offset = 0;
    while (offset < source->length) {
        g_array_append_val(starts, offset);
        const char *newline = memchr(source->list.text + offset, '\n', source->length - offset);
        offset = (uint32_t)(newline ? (size_t)(newline - source->list.text) + 1 : source->length);
    }
    source->line_count = starts->len;
    g_array_append_val(starts, offset);
    source->list.line_starts = (uint32_t *)g_array_free(starts, false);
}

/* Takes `bytes`, which end with a NUL. */
static Source *source_new(const char *name, char *bytes, size_t length) {
    Source *source = g_new0(Source, 1);
    atomic_init(&source->references, 1);
    source->name = g_strdup(name);
    source->bytes = bytes;
    if (!memchr(bytes, '\n', length)) {
        g_strdelimit(bytes, "\r", '\n'); /* compilers count a lone CR as a line's end */
    }
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t skipped = strncmp(bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    source->list.text = bytes + skipped;
    source->length = length - skipped;
    index_lines(source);

    const Syntax *syntax = syntax_for_name(name);
    if (syntax) {
        source->list.language = syntax->language;
        source->list.tokens =
            lexer_run(syntax, source->list.text, source->length, &source->list.count);
    }
    source->outline = outline_new(&source->list);
    return source;
}

Source *source_load(const char *path, GError **error) {
    FileStamp stamp = file_stamp(path);
    size_t length = 0;
    char *bytes = text_file_read(path, SOURCE_SIZE_LIMIT, &length, error);
    if (!bytes) {
        return NULL;
    }
    Source *source = source_new(path, bytes, length);
    source->on_disk = true;
    source->stamp = stamp;
    return source;
}

Source *source_from_text(const char *name, const char *text, size_t length) {
    length = MIN(length, (size_t)SOURCE_SIZE_LIMIT);
    return source_new(name, g_string_free(g_string_new_len(text, (gssize)length), false), length);
}

Source *source_ref(Source *source) {
    atomic_fetch_add(&source->references, 1);
    return source;
}

void source_unref(Source *source) {
    if (!source || atomic_fetch_sub(&source->references, 1) > 1) {
        return;
    }
    g_array_unref(source->outline);
    g_free(source->list.tokens);
    g_free(source->list.line_starts);
    g_free(source->bytes);
    g_free(source->name);
    g_free(source);
}

const char *source_name(const Source *source) {
    return source->name;
}

bool source_is_stale(const Source *source) {
    return source->on_disk && !file_stamp_equal(source->stamp, file_stamp(source->name));
}

uint32_t source_line_count(const Source *source) {
    return source->line_count;
}

const char *source_line(const Source *source, uint32_t line, size_t *length) {
    if (line == 0 || line > source->line_count) {
        *length = 0;
        return NULL;
    }
    const char *start = source->list.text + source->list.line_starts[line - 1];
    const char *end = source->list.text + source->list.line_starts[line];
    end -= end[-1] == '\n';
    end -= end > start && end[-1] == '\r';
    *length = (size_t)(end - start);
    return start;
}

const Token *source_tokens(const Source *source, uint32_t *count) {
    *count = source->list.count;
    return source->list.tokens;
}

uint32_t source_token_index(const Source *source, uint32_t line, uint32_t column) {
    uint32_t low = 0;
    uint32_t high = source->list.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const Token *token = &source->list.tokens[middle];
        if (token->line < line ||
            (token->line == line && token->column + token->length <= column)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const Token *source_line_tokens(const Source *source, uint32_t line, uint32_t *count) {
    uint32_t first = source_token_index(source, line, 0);
    *count = source_token_index(source, line, UINT32_MAX) - first;
    return *count ? &source->list.tokens[first] : NULL;
}

const Token *source_token_at(const Source *source, uint32_t line, uint32_t column) {
    uint32_t index = source_token_index(source, line, column);
    const Token *token = index < source->list.count ? &source->list.tokens[index] : NULL;
    return token && token->line == line && token->column <= column ? token : NULL;
}

const char *source_token_text(const Source *source, const Token *token) {
    return token_text(&source->list, token);
}

bool source_token_is(const Source *source, const Token *token, const char *text) {
    return token_is(&source->list, token, text);
}

const GArray *source_outline(const Source *source) {
    return source->outline;
}

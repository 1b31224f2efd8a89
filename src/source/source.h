/* A source file's lines and tokens. Immutable and reference-counted, so any thread may read it. */
#pragma once

#include "model/frame.h"
#include "source/outline.h"

G_BEGIN_DECLS

enum {
    SOURCE_SIZE_LIMIT = 64 << 20,
};

typedef struct Source Source;

/* Refuses, with the reason, what is missing, no regular file, or above SOURCE_SIZE_LIMIT. */
Source *source_load(const char *path, GError **error);
/* Copies the text. `name` chooses the language, as a path does. */
Source *source_from_text(const char *name, const char *text, size_t length);
Source *source_ref(Source *source);
void source_unref(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

const char *source_name(const Source *source); /* the path or name, as given */

/* Whether the file on disk is no longer the one that was read. Costs one stat(). */
bool source_is_stale(const Source *source);

uint32_t source_line_count(const Source *source);
/* A line's raw bytes, without its ending or a byte-order mark; not NUL-ended, and not yet fit for
 * a terminal. Past either end of the file: NULL, with length 0. */
const char *source_line(const Source *source, uint32_t line, size_t *length);

/* In order of position. A line's tokens are a slice of the file's. */
const Token *source_tokens(const Source *source, uint32_t *count);
const Token *source_line_tokens(const Source *source, uint32_t line, uint32_t *count);
/* Of OutlineBody. */
const GArray *source_outline(const Source *source);
/* Of the token that covers that byte, else of the next one; their count where there is none. */
uint32_t source_token_index(const Source *source, uint32_t line, uint32_t column);
/* The token that covers that byte, or NULL. */
const Token *source_token_at(const Source *source, uint32_t line, uint32_t column);
/* `token->length` bytes, not NUL-ended. */
const char *source_token_text(const Source *source, const Token *token);
bool source_token_is(const Source *source, const Token *token, const char *text);

G_END_DECLS

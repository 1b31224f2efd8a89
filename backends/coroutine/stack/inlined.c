#include "coroutine/stack/inlined.h"

#include "coroutine/functions/outline.h"
#include "coroutine/functions/symbols.h"

/* A lambda inside a coroutine lambda has its name, and lies in its text. */
static bool is_own_text(const Outline *outline, Position position) {
    FunctionBody body;
    if (!outline->keywords || !outline_in_body(outline, position)) {
        return outline_in_text(outline, position);
    }
    return !source_enclosing_body(outline->keywords->source, position.line, position.column,
                                  &body) ||
           body.open == outline->keywords->body.open;
}

const Coroutine *inlined_coroutine(Catalog *catalog, const Scope *scope) {
    if (!scope->function || !scope->position.file) {
        return NULL;
    }
    const GPtrArray *namesakes = catalog_by_word(catalog, name_last_word(scope->function));
    const Coroutine *found = NULL;
    for (uint32_t i = 0; namesakes && i < namesakes->len; i++) {
        const Coroutine *coroutine = namesakes->pdata[i];
        if (is_own_text(outline_of(coroutine), scope->position) &&
            (!found || g_str_equal(coroutine_name(coroutine), scope->function))) {
            found = coroutine;
        }
    }
    return found;
}

#include "coroutine/scan/calls.h"

#include "coroutine/code/flow.h"
#include "source/source.h"

#include <string.h>

enum {
    STATEMENT_TOKEN_LIMIT = 200,
};

/* Whether the function's own name stands in the statement from that place on. */
static bool is_called_at(const Source *source, SuspensionPoint place, const char *function) {
    g_autofree char *plain = g_strndup(function, strcspn(function, "<"));
    const char *name = strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain;
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    uint32_t first = source_token_index(source, place.line, place.column);
    for (uint32_t i = first; i < MIN(count, first + STATEMENT_TOKEN_LIMIT); i++) {
        if (source_token_is(source, &tokens[i], name)) {
            return true;
        }
        if (source_token_is(source, &tokens[i], ";")) {
            break;
        }
    }
    return false;
}

Trust trust_by_source(StopContext *context, const LogicalFrame *awaiter, const char *function) {
    Position here = awaiter->position;
    const Source *source =
        here.file && !awaiter->inferred ? context_source(context, here.file) : NULL;
    if (!source) {
        return TRUST_UNVERIFIED;
    }
    if (is_called_at(source, (SuspensionPoint){here.line, here.column}, function)) {
        return TRUST_VERIFIED;
    }
    for (uint32_t i = 0; i < awaiter->suspension_point_count; i++) {
        if (is_called_at(source, awaiter->suspension_points[i], function)) {
            return TRUST_DEAD;
        }
    }
    return TRUST_UNVOUCHED;
}

bool creates_nested(const Coroutine *awaiter, const Coroutine *child) {
    const Flow *flow = flow_of(awaiter);
    for (uint32_t i = 0; i < flow->store_count; i++) {
        if (flow->stores[i].known && flow->stores[i].value == child->resume) {
            return true;
        }
    }
    return false;
}

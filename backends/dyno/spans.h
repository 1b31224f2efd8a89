/* Cuts the resolver's native stack into spans, one for each logical frame. */
#pragma once

#include "dyno/locator.h"

/* What a native frame means to the resolver. */
typedef enum {
    ROLE_FOREIGN,
    ROLE_PLAIN,     /* any other function of Dyno */
    ROLE_FN_CALL,   /* resolveFnCall, which the Chapel project's `dbt` lists */
    ROLE_CALL,      /* takes a call's node and its CallInfo */
    ROLE_GENERATED, /* the same, for a call that is not written */
    ROLE_CALL_NODE, /* takes the node alone, and makes the CallInfo */
    ROLE_TRAVERSE,  /* visits one node */
    ROLE_STATEMENT, /* of a module */
    ROLE_MODULE,
    /* The roles of detail, which come only when the user asks for it. */
    ROLE_BODY,
    ROLE_CANDIDATE,
    ROLE_QUERY,
} Role;

/* One thread's stack at the current stop. */
typedef struct {
    StopContext *context;
    ThreadId thread;
    ValueReader reader;
    Locator *locator;
} ResolverStack;

/* Native frames, from the innermost. A span runs out to the next one's anchor, so that all but the
 * stack's first begin with the frame that resolves their call. */
typedef struct {
    Role role; /* the anchor's; ROLE_PLAIN for frames that lead to none */
    uint32_t first;
    uint32_t anchor;
    uint32_t last_anchor; /* from `anchor` to here they have its variables */
    uint32_t visit;       /* when this one returns, the call or node is resolved */
    uint32_t last;
} Span;

/* By name alone, and so never one of the three roles of detail. */
Role role_of(const NativeFrame *frame);
bool role_is_call(Role role);
bool role_is_detail(Role role);

/* The span that begins at that frame. `wants_expression` lets a mere node be its anchor. */
Span span_from(const ResolverStack *stack, uint32_t first, bool wants_expression);

/* NULL past its end. */
const NativeFrame *stack_frame(const ResolverStack *stack, uint32_t frame);
Value stack_variable(const ResolverStack *stack, uint32_t frame, const char *name);
/* The pointer to the chpl::Context that the frame works for. */
Value stack_context(const ResolverStack *stack, uint32_t frame);
/* The node of the call that the frame deals with. */
Value stack_node(const ResolverStack *stack, uint32_t frame);
/* The syntax node that a call's or a traversal's span is about. Optimised code may have lost a
 * parameter, so this and the next take the innermost copy that is left. */
Value span_node(const ResolverStack *stack, const Span *span);
Value span_call_info(const ResolverStack *stack, const Span *span);
bool span_is_implicit_call(const ResolverStack *stack, const Span *span);
/* Dyno may go at one written call several times: first with `a.b` of `a.b()` as a field, then as
 * written, then as a method of `this`, and once more to list the candidates that it rejected. */
bool span_is_side_attempt(const ResolverStack *stack, const Span *span);

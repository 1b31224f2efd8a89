#include "dyno/spans.h"

#include "program/stacks/variables.h"

#include <string.h>

enum {
    LONGEST_SPAN = 4096,
    LONGEST_DETOUR = 8, /* frames between two that deal with the same call */
};

#define RESOLUTION "chpl::resolution::"

static const struct {
    const char *name;
    Role role;
} resolution_roles[] = {
    {"resolveFnCall", ROLE_FN_CALL},
    {"resolveCall", ROLE_CALL},
    {"resolvePrimCall", ROLE_CALL},
    {"resolveCallInMethod", ROLE_CALL},
    {"resolveCallInMethodReattemptIfNeeded", ROLE_CALL},
    {"Resolver::handleResolvedCall", ROLE_CALL},
    {"Resolver::handleResolvedCallPrintCandidates", ROLE_CALL},
    {"Resolver::issueErrorForFailedCallResolution", ROLE_CALL},
    {"Resolver::resolveCallInMethod", ROLE_CALL},
    {"Resolver::CallResultWrapper::issueBasicError", ROLE_CALL},
    {"Resolver::CallResultWrapper::noteResult", ROLE_CALL},
    {"Resolver::CallResultWrapper::noteResultPrintCandidates", ROLE_CALL},
    {"Resolver::CallResultWrapper::rerunCallAndPrintCandidates", ROLE_CALL},
    {"Resolver::resolveGeneratedCall", ROLE_GENERATED},
    {"Resolver::resolveGeneratedCallInMethod", ROLE_GENERATED},
    {"resolveGeneratedCall", ROLE_GENERATED},
    {"resolveGeneratedCallInMethod", ROLE_GENERATED},
    {"Resolver::handleCallExpr", ROLE_CALL_NODE},
    {"resolveModuleStmt", ROLE_STATEMENT},
    {"scopeResolveModuleStmt", ROLE_STATEMENT},
    {"resolveModule", ROLE_MODULE},
    {"scopeResolveModule", ROLE_MODULE},
};

Role role_of(const NativeFrame *frame) {
    const char *name = frame && frame->name ? frame->name : "";
    if (g_str_has_prefix(name, RESOLUTION)) {
        for (size_t i = 0; i < G_N_ELEMENTS(resolution_roles); i++) {
            if (strcmp(name + strlen(RESOLUTION), resolution_roles[i].name) == 0) {
                return resolution_roles[i].role;
            }
        }
    } else if (g_str_has_prefix(name, "chpl::uast::AstNode::traverse")) {
        return ROLE_TRAVERSE;
    }
    bool is_error_hook =
        strcmp(name, "gdbShouldBreakHere") == 0 || strcmp(name, "debuggerBreakHere") == 0;
    return is_error_hook || g_str_has_prefix(name, "chpl::") ? ROLE_PLAIN : ROLE_FOREIGN;
}

bool role_is_call(Role role) {
    return role == ROLE_FN_CALL || role == ROLE_CALL || role == ROLE_GENERATED ||
           role == ROLE_CALL_NODE;
}

bool role_is_detail(Role role) {
    return role == ROLE_BODY || role == ROLE_CANDIDATE || role == ROLE_QUERY;
}

const NativeFrame *stack_frame(const ResolverStack *stack, uint32_t frame) {
    return context_frame(stack->context, stack->thread, frame);
}

Value stack_variable(const ResolverStack *stack, uint32_t frame, const char *name) {
    Program *program = stack->reader.program;
    return program_frame_variable(program, stack->reader.arena, stack->thread, frame, name);
}

/* The macros that begin a query leave one of these variables. */
static bool is_query(const ResolverStack *stack, const NativeFrame *frame) {
    Program *program = stack->reader.program;
    static const char *const marks[] = {"BEGIN_QUERY_FUNC_NAME", "rcquery__"};
    const Function *function =
        frame->inlined ? NULL : program_function_at(program, frame->pc - !!frame->index);
    for (size_t i = 0; function && i < G_N_ELEMENTS(marks); i++) {
        if (program_local_type(program, function->start, marks[i])) {
            return true;
        }
    }
    return false;
}

static Role role_at(const ResolverStack *stack, uint32_t index) {
    const NativeFrame *frame = stack_frame(stack, index);
    Role role = role_of(frame);
    if (role != ROLE_PLAIN || !context_detail(stack->context)) {
        return role;
    }
    if (strcmp(frame->name, RESOLUTION "resolveFunctionByInfoQuery") == 0) {
        return ROLE_BODY;
    }
    if (strcmp(frame->name, RESOLUTION "instantiateSignature") == 0) {
        return ROLE_CANDIDATE;
    }
    return is_query(stack, frame) ? ROLE_QUERY : ROLE_PLAIN;
}

Value stack_context(const ResolverStack *stack, uint32_t frame) {
    Value pointer = value_member(&stack->reader, stack_variable(stack, frame, "rc"), "context_");
    return pointer.error ? stack_variable(stack, frame, "context") : pointer;
}

/* Later versions keep a call's parameters in a CallResultWrapper, whose methods report on it. */
static Value call_variable(const ResolverStack *stack, uint32_t frame, const char *name) {
    Value value = stack_variable(stack, frame, name);
    Value member = value.misuse
                       ? value_member(&stack->reader, stack_variable(stack, frame, "this"), name)
                       : value;
    return member.error ? value : member;
}

Value stack_node(const ResolverStack *stack, uint32_t frame) {
    static const char *const names[] = {"astContext", "call", "astForErr", "astForContext"};
    Value found = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Value node = call_variable(stack, frame, names[i]);
        if (value_integer(&stack->reader, node).value) {
            return node;
        }
        found = node.error || found.type ? found : node;
    }
    return found.type ? found
                      : value_failed(&stack->reader, "the call's node is optimised out or missing");
}

static Value node_at(const ResolverStack *stack, uint32_t frame) {
    return role_at(stack, frame) == ROLE_TRAVERSE ? stack_variable(stack, frame, "this")
                                                  : stack_node(stack, frame);
}

Value span_node(const ResolverStack *stack, const Span *span) {
    Value first = node_at(stack, span->anchor);
    for (uint32_t frame = span->anchor + 1; first.error && frame <= span->visit; frame++) {
        Role role = role_at(stack, frame);
        if (role_is_call(role) || role == ROLE_TRAVERSE) {
            Value node = node_at(stack, frame);
            first = node.error ? first : node;
        }
    }
    return first;
}

Value span_call_info(const ResolverStack *stack, const Span *span) {
    Value first = call_variable(stack, span->anchor, "ci");
    for (uint32_t frame = span->anchor + 1; first.error && frame <= span->last_anchor; frame++) {
        Value info = call_variable(stack, frame, "ci");
        first = info.error ? first : info;
    }
    return first;
}

bool span_is_implicit_call(const ResolverStack *stack, const Span *span) {
    for (uint32_t frame = span->anchor; frame <= span->last_anchor; frame++) {
        if (role_at(stack, frame) == ROLE_GENERATED ||
            member_integer(&stack->reader, stack_variable(stack, frame, "this"), "wasGeneratedCall")
                .value) {
            return true;
        }
    }
    if (span->role != ROLE_FN_CALL || span->last_anchor > span->anchor) {
        return false;
    }
    IntegerValue call = value_integer(&stack->reader, stack_variable(stack, span->anchor, "call"));
    return !call.error && !call.value;
}

static bool is_method_call_at(const ResolverStack *stack, uint32_t frame, bool expected) {
    IntegerValue is_method =
        member_integer(&stack->reader, stack_variable(stack, frame, "ci"), "isMethodCall_");
    return !is_method.error && is_method.value == expected;
}

bool span_is_side_attempt(const ResolverStack *stack, const Span *span) {
    for (uint32_t frame = span->anchor + 1; frame <= span->last_anchor; frame++) {
        const char *name = stack_frame(stack, frame)->name;
        if (g_str_has_suffix(name, "PrintCandidates") ||
            (g_str_has_suffix(name, "::resolveCallInMethod") &&
             is_method_call_at(stack, frame, false) &&
             is_method_call_at(stack, span->anchor, true))) {
            return true;
        }
    }
    uint32_t parent = span->visit + 1;
    return span_is_implicit_call(stack, span) && role_at(stack, parent) == ROLE_TRAVERSE &&
           node_is_callee(&stack->reader, span_node(stack, span), node_at(stack, parent));
}

static bool is_wrapper(Role role) {
    return role_is_call(role) && role != ROLE_FN_CALL;
}

static bool is_same_node(const ResolverStack *stack, const Span *span, uint32_t frame) {
    uint64_t own = value_integer(&stack->reader, span_node(stack, span)).value;
    return own && own == value_integer(&stack->reader, node_at(stack, frame)).value;
}

/* Several frames deal with one call, out to the visit of its node. */
static void extend_call(const ResolverStack *stack, Span *span) {
    while (span->visit - span->anchor < LONGEST_DETOUR &&
           role_at(stack, span->visit) != ROLE_CALL_NODE &&
           is_wrapper(role_at(stack, span->visit + 1))) {
        span->last_anchor = ++span->visit;
    }
    for (uint32_t frame = span->visit + 1;
         frame - span->visit <= LONGEST_DETOUR && frame - span->first < LONGEST_SPAN; frame++) {
        Role role = role_at(stack, frame);
        if (role == ROLE_PLAIN) {
            continue;
        }
        bool ends_visit = role == ROLE_TRAVERSE && role_at(stack, span->visit) == ROLE_CALL_NODE;
        if (!ends_visit &&
            !((is_wrapper(role) || role == ROLE_TRAVERSE) && is_same_node(stack, span, frame))) {
            return;
        }
        span->visit = frame;
        if (role == ROLE_TRAVERSE) {
            return;
        }
    }
}

static bool is_anchor(Role role, bool wants_expression) {
    return role != ROLE_FOREIGN && role != ROLE_PLAIN &&
           (role != ROLE_TRAVERSE || wants_expression);
}

/* The last of Dyno's frames from this one outward, before the next anchor. */
static uint32_t last_before_anchor(const ResolverStack *stack, uint32_t frame,
                                   bool wants_expression) {
    for (uint32_t end = frame + LONGEST_SPAN; frame < end; frame++) {
        Role next = role_at(stack, frame + 1);
        if (next == ROLE_FOREIGN || is_anchor(next, wants_expression)) {
            break;
        }
    }
    return frame;
}

static Span span_at_anchor(const ResolverStack *stack, uint32_t first, uint32_t anchor,
                           bool wants_expression) {
    Span span = {role_at(stack, anchor), first, anchor, anchor, anchor};
    if (role_is_call(span.role)) {
        extend_call(stack, &span);
    } else if (span.role == ROLE_STATEMENT && role_at(stack, anchor + 1) == ROLE_MODULE) {
        span.visit++;
    }
    span.last =
        last_before_anchor(stack, span.visit, wants_expression && role_is_detail(span.role));
    return span;
}

Span span_from(const ResolverStack *stack, uint32_t first, bool wants_expression) {
    for (uint32_t frame = first; frame - first < LONGEST_SPAN && stack_frame(stack, frame);
         frame++) {
        if (is_anchor(role_at(stack, frame), wants_expression)) {
            return span_at_anchor(stack, first, frame, wants_expression);
        }
    }
    return (Span){ROLE_PLAIN, first, .last = last_before_anchor(stack, first, wants_expression)};
}

#include "coroutine/stack/activation.h"

#include "coroutine/functions/protocol.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/stack/inlined.h"
#include "program/code/calls.h"

#include <string.h>

enum {
    INLINING_LIMIT = 256,
};

/* The native frames that share one machine frame: its inlined calls, then the function. */
typedef struct {
    uint32_t first;
    uint32_t last;
    Address pc;
    bool is_innermost;
} Group;

static Group group_around(StopContext *context, ThreadId thread, const NativeFrame *frame) {
    const NativeFrame *first = frame;
    const NativeFrame *inner = NULL;
    while (first->index > 0 && (inner = context_frame(context, thread, first->index - 1)) &&
           inner->inlined && frame->index - first->index < INLINING_LIMIT) {
        first = inner;
    }
    const NativeFrame *last = frame;
    for (const NativeFrame *outer; last->inlined && last->index - frame->index < INLINING_LIMIT &&
                                   (outer = context_frame(context, thread, last->index + 1));) {
        last = outer;
    }
    bool is_innermost = first->index == 0 ||
                        (inner && code_returns_from_signal(context_program(context), inner->pc));
    return (Group){first->index, last->index, first->pc - !is_innermost, is_innermost};
}

/* A call from there is the ramp's or the destroy function's, of the resume function. */
static bool is_added_code(const Outline *outline, Position position) {
    return outline_in_text(outline, position) && !outline_in_body(outline, position);
}

static bool is_line_stop(const Coroutine *coroutine, Address pc) {
    const Body *body = body_at(coroutine, pc);
    return body && body->infos[flow_node_at(body->flow, pc)].is_line_stop;
}

/* The coroutine that was inlined as this native frame of the group, or NULL. */
static const Coroutine *inlined_at(Catalog *catalog, Group group, uint32_t index, CodeRole *role) {
    uint32_t outward = group.last - index;
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(catalog->program, group.pc, &count);
    const Scope *scope = outward < count ? &scopes[count - 1 - outward] : NULL;
    const Coroutine *coroutine = scope ? inlined_coroutine(catalog, scope) : NULL;
    /* Clang names the wrapper of an `await_suspend` as its coroutine. */
    Dwarf_Die die = scope ? scope->die : (Dwarf_Die){0};
    if (!coroutine || (die.addr && symbol_is_await_wrapper(die_linkage_name(&die))) ||
        is_added_code(outline_of(coroutine), scope[1].position)) {
        return NULL;
    }
    bool in_body = outline_in_body(outline_of(coroutine), scope->position);
    *role = in_body && points_start_lazily(coroutine) ? ROLE_RESUME : ROLE_RAMP;
    return coroutine;
}

/* Of the group's frames from `index` on that are a coroutine's function, the one for whose line
 * ltui has stopped here, or else the innermost. */
static bool find_owner(Catalog *catalog, Group group, uint32_t index, Activation *activation,
                       uint32_t *scope_count) {
    uint32_t count = 0;
    if (group.first < group.last) {
        program_scopes_at(catalog->program, group.pc, &count);
    }
    *scope_count = MAX(count, 1);
    const CodePart *part = catalog_part_at(catalog, group.pc);
    for (uint32_t at = index; at <= group.last; at++) {
        CodeRole role = part ? part->role : ROLE_RAMP;
        const Coroutine *coroutine = at < group.last ? inlined_at(catalog, group, at, &role)
                                     : part          ? part->coroutine
                                                     : NULL;
        if (coroutine &&
            (!activation->coroutine || (group.first == 0 && is_line_stop(coroutine, group.pc)))) {
            activation->coroutine = coroutine;
            activation->role = role;
            activation->last = at;
        }
    }
    return activation->coroutine != NULL;
}

static bool read_activation(Catalog *catalog, ThreadId thread, uint32_t index,
                            Activation *activation) {
    StopContext *context = catalog->context;
    const NativeFrame *frame = context_frame(context, thread, index);
    if (!frame || frame->in_system_module) {
        return false;
    }
    Group group = group_around(context, thread, frame);
    uint32_t scope_count;
    *activation = (Activation){
        .thread = thread, .first = index, .pc = group.pc, .is_innermost = group.is_innermost};
    if (!find_owner(catalog, group, index, activation, &scope_count)) {
        return false;
    }
    if ((activation->body = body_at(activation->coroutine, group.pc))) {
        activation->node = flow_node_at(activation->body->flow, group.pc);
    }
    /* Inlined into itself, it is another instance than the one whose frame its code follows. */
    if (activation->body && !activation->body->original && activation->last != group.last) {
        activation->body = NULL;
    }
    activation->has_ramp = activation->role == ROLE_RAMP;
    activation->site = activation->body ? *body_site(activation->body, activation->node)
                                        : site_at(activation->coroutine, group.pc);
    uint32_t levels_outside = scope_count - 1 - MIN(activation->site.depth, scope_count - 1);
    return index == activation->last || index + levels_outside >= group.last ||
           (group.first == 0 && is_line_stop(activation->coroutine, group.pc));
}

bool activation_at(Catalog *catalog, ThreadId thread, uint32_t index, Activation *activation) {
    if (!read_activation(catalog, thread, index, activation)) {
        return false;
    }
    Activation caller;
    if (activation->coroutine->compiler == COMPILER_GCC && activation->role == ROLE_RESUME &&
        read_activation(catalog, thread, activation->last + 1, &caller) &&
        caller.coroutine == activation->coroutine && caller.role != ROLE_RESUME &&
        !caller.site.in_body) {
        activation->last = caller.last;
        activation->has_ramp = caller.has_ramp;
        activation->role = caller.role == ROLE_DESTROY ? ROLE_DESTROY : ROLE_RESUME;
    }
    return true;
}

bool activation_is_suspended(const Activation *activation) {
    if (activation->is_innermost || activation->role == ROLE_DESTROY) {
        return false;
    }
    Catalog *catalog = activation->coroutine->catalog;
    const NativeFrame *callee =
        context_frame(catalog->context, activation->thread, activation->first - 1);
    if (callee && (protocol_of(callee->name) == PROTOCOL_SUSPEND ||
                   symbol_is_await_wrapper(callee->function) ||
                   (!callee->inlined && symbol_is_await_wrapper(callee->symbol)))) {
        return true;
    }
    if (activation->site.depth > 0 &&
        protocol_of(activation->site.inlined.function) == PROTOCOL_SUSPEND) {
        return true;
    }
    bool is_leaving = activation->body
                          ? activation->body->infos[activation->node].phase == PHASE_LEAVING
                          : !activation->site.in_body;
    const CodePart *called =
        callee && !callee->inlined ? catalog_part_at(catalog, callee->pc) : NULL;
    return is_leaving && callee &&
           ((called && called->role == ROLE_RESUME) ||
            (callee->name && strstr(callee->name, "coroutine_handle<")));
}

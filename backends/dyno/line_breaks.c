#include "dyno/line_breaks.h"

#include "base/path.h"
#include "decode/frames.h"
#include "decode/named_file.h"
#include "dyno/rows.h"
#include "program/stacks/stack.h"

#include <string.h>

static const char *const call_resolvers[] = {"chpl::resolution::resolveFnCall",
                                             "chpl::resolution::resolvePrimCall", NULL};

static bool is_on_chapel_line(const BreakpointSpec *spec) {
    return spec->kind == BREAK_AT_LINE && g_str_has_suffix(spec->subject, ".chpl");
}

static bool resolves_calls(const NativeFrame *frame) {
    return frame && frame->name && g_strv_contains(call_resolvers, frame->name);
}

void line_break_place(StopContext *context, const BreakpointSpec *spec, GArray *addresses) {
    if (!is_on_chapel_line(spec) || addresses->len > 0) {
        return;
    }
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (const char *const *name = call_resolvers; *name; name++) {
        program_find_functions(context_program(context), *name, functions);
    }
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        g_array_append_val(addresses, function->body);
    }
}

static bool names_file(StopContext *context, const char *wanted, const char *path) {
    if (path_ends_with(path, wanted)) {
        return true;
    }
    const char *resolved = named_file_resolve(context, path);
    return path_ends_with(resolved, wanted) ||
           strcmp(resolved, named_file_resolve(context, wanted)) == 0;
}

bool line_break_accepts(const ResolverStack *stack, const BreakpointSpec *spec) {
    StopContext *context = stack->context;
    /* Optimised code may have begun an inlined call at the very first instruction. */
    const NativeFrame *frame = is_on_chapel_line(spec)
                                   ? stack_frame(stack, frames_holder(context, stack->thread, 0))
                                   : NULL;
    if (!resolves_calls(frame)) {
        return true;
    }
    /* Most hits are turned down, so spare the unwinding of callers where this frame will do. */
    Span span = {role_of(frame), frame->index, frame->index, frame->index, frame->index};
    if (span_node(stack, &span).error) {
        span = span_from(stack, frame->index, false);
    }
    Value node = span_node(stack, &span);
    if (!node.error && !value_integer(&stack->reader, node).value) {
        return false; /* a call that the compiler makes up from no place at all */
    }
    NodeId id = node_id_of(&stack->reader, node);
    const char *error = id.error ? id.error : rows_find_context(stack, frame->index).error;
    if (error) {
        context_warn(context, "the breakpoint at %s:%u passed a call whose line is unknown: %s",
                     spec->subject, spec->line, error);
        return false;
    }
    NodeLocation location = locator_find(stack->locator, &id);
    if (location.error || location.line != spec->line ||
        !names_file(context, spec->subject, location.path)) {
        return false;
    }
    span = span_from(stack, frame->index, false);
    return !span_is_side_attempt(stack, &span);
}

/* Only a source map can give a file another last name. */
static bool may_name_file(StopContext *context, const char *wanted, const char *path) {
    return *context_options(context)->source_map.pairs ||
           g_str_equal(path_base_name(wanted), path_base_name(path));
}

bool line_break_rejects(const ResolverStack *stack, const BreakpointSpec *spec) {
    const ValueReader *reader = &stack->reader;
    if (!is_on_chapel_line(spec)) {
        return false;
    }
    NativeFrame frame = {.inlined = true};
    uint32_t count = 0;
    while (frame.inlined && program_native_frame(reader->program, stack->thread, count, &frame)) {
        count++;
    }
    if (frame.inlined || !resolves_calls(&frame)) {
        return false;
    }
    Value node = stack_node(stack, frame.index);
    NodeId id = node_id_of(reader, node);
    if (id.error) {
        return false;
    }
    if (node_id_is_generated(&id)) {
        return true;
    }
    Value chpl_context = value_dereference(reader, stack_context(stack, frame.index));
    NodeLocation location = locator_find_quickly(stack->locator, reader, chpl_context, &id);
    return !location.error && (location.line != spec->line ||
                               !may_name_file(stack->context, spec->subject, location.path));
}
